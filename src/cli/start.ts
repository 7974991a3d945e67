/** The bundle's entry. An agent waits for its hooks, so they load nothing of the command line. */
export async function main(args: string[]): Promise<void> {
  await (await import("./main.ts")).main(args);
}
