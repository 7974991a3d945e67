import { symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "../../test/support/sandbox.ts";
import { type Measurement, measure, requireProgram } from "./measure.ts";

/** The rivals have a token of their own, so that they spend none of heartbeat's quota. */
const TOKEN = "ghp_rival";

export type Rival = "serial" | "parallel" | "floor";

/** Gives a function that measures one run of the `gh` loop or of the floor. */
export async function prepareRivals(box: Sandbox, repos: string[]): Promise<(rival: Rival) => Promise<Measurement>> {
  const env = await pointGhAtFake(box);
  // GitHub would refuse the parallel loop past 100 requests at once. Here it may, so that it does all its work.
  box.github.maxConcurrency = Number.POSITIVE_INFINITY;
  return async (rival) => {
    box.github.addToken(TOKEN);
    box.github.clearLog();
    const command =
      rival === "floor"
        ? ["node", join(import.meta.dirname, "floor.js")]
        : ["sh", join(import.meta.dirname, "loop.sh"), rival, ...repos];
    const measured = await measure(box, command, { env });
    if (measured.result.stderr) throw new Error(`The ${rival} run failed:\n${measured.result.stderr}`);
    return measured;
  };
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
    GH_TOKEN: TOKEN,
    GH_NO_UPDATE_NOTIFIER: "1",
    GH_TELEMETRY: "false",
    DO_NOT_TRACK: "1",
  };
}
