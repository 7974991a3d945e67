/** The bundle's entry. An agent waits for its hooks, so they load nothing of the command line. */
export async function main(args: string[]): Promise<void> {
  if (args[0] === "hook") await (await import("../hooks/main.ts")).runHook(args.slice(1));
  else await (await import("./main.ts")).main(args);
}
