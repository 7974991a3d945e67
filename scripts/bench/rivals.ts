import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { PROJECT, type Sandbox } from "../../test/support/sandbox.ts";
import { type Measurement, measure, requireProgram } from "./measure.ts";

/** The rivals have a token of their own, so that they spend none of heartbeat's quota. */
const TOKEN = "ghp_rival";

const FIRST_RELEASE = "7c8f6d9";

/** Gives a function that measures one run of the `gh` loop. */
export async function prepareLoop(box: Sandbox, repos: string[]) {
  const env = await pointGhAtFake(box);
  // GitHub would refuse the parallel loop past 100 requests at once. Here it may, so that it does all its work.
  box.github.maxConcurrency = Number.POSITIVE_INFINITY;
  return (mode: "serial" | "parallel") =>
    measureRival(box, ["sh", join(import.meta.dirname, "loop.sh"), mode, ...repos], env);
}

export function measureFloor(box: Sandbox, env: NodeJS.ProcessEnv = {}): Promise<Measurement> {
  return measureRival(box, ["node", join(import.meta.dirname, "floor.js")], env);
}

/** Builds 0.1.0 from git's history with today's packages, and gives it a home of its own with the same config. */
export async function prepareFirstRelease(box: Sandbox): Promise<{ binary: string; env: NodeJS.ProcessEnv }> {
  const root = join(box.root, "first-release");
  mkdirSync(root);
  await execa({ cwd: PROJECT })`git archive ${FIRST_RELEASE}`.pipe`tar -x -C ${root}`;
  symlinkSync(join(PROJECT, "node_modules"), join(root, "node_modules"));
  await (await import(join(root, "scripts/build.js"))).bundle(root);
  box.write(join(root, "home/config.yaml"), box.read("config.yaml"));
  return { binary: join(root, "bin/heartbeat.js"), env: { HEARTBEAT_HOME: join(root, "home") } };
}

async function measureRival(box: Sandbox, command: string[], env: NodeJS.ProcessEnv): Promise<Measurement> {
  box.github.addToken(TOKEN);
  box.github.clearLog();
  const measured = await measure(box, command, { env: { ...env, GH_TOKEN: TOKEN } });
  if (measured.result.stderr) throw new Error(`${command.join(" ")} failed:\n${measured.result.stderr}`);
  return measured;
}

async function pointGhAtFake(box: Sandbox): Promise<NodeJS.ProcessEnv> {
  for (const name of ["gh", "curl"]) symlinkSync(requireProgram(name), join(box.bin, name));
  const socket = join(box.root, "github.sock");
  await box.github.listenOnSocket(socket);
  box.write(join(box.root, "gh/config.yml"), `version: "1"\nhttp_unix_socket: ${socket}\n`);
  return {
    GH_CONFIG_DIR: join(box.root, "gh"),
    // gh's own name for a local GitHub, which it speaks to without TLS.
    GH_HOST: "github.localhost",
    GH_NO_UPDATE_NOTIFIER: "1",
    GH_TELEMETRY: "false",
    DO_NOT_TRACK: "1",
  };
}
