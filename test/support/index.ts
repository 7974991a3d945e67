import { onTestFinished } from "vitest";
import { Sandbox, type SandboxOptions } from "./sandbox.ts";

export * from "../fakes/index.ts";
export { BINARY, PROJECT } from "./sandbox.ts";

/** A sandbox that is removed when the current test ends. A concurrent test must pass its context. */
export async function sandbox(options: SandboxOptions = {}, test = { onTestFinished }): Promise<Sandbox> {
  const started = await Sandbox.start(options);
  test.onTestFinished(() => started.stop());
  return started;
}

/** Starts one fake, and stops it when the current test ends. */
export async function serve<Fake extends { start(): Promise<unknown>; stop(): Promise<void> }>(fake: Fake) {
  await fake.start();
  onTestFinished(() => fake.stop());
  return fake;
}
