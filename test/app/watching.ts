import { runBeat } from "../../src/app/beat/beat.ts";
import { createContext } from "../../src/app/context.ts";
import { runPulse } from "../../src/app/pulse/pulse.ts";
import { MINUTE, sandbox } from "../support/index.ts";

export const ALL_CLEAR = "Heartbeat: all clear (CI ok, 0 PR comments, 0 blockers)";

/** For calling an operation in this process, which is many times quicker than starting the command. */
export function contextOf(box, env = {}) {
  return { ...createContext({ ...box.env, ...env }), cwd: box.userHome, now: box.clock.now };
}

/**
 * A sandbox that watches one green repository, from a Monday at 09:00. `next` runs the command for the beat after the
 * last. `beat` and `pulse` run in this process, and give the JSON report with the messages that were sent.
 */
export async function watching(config = {}, env = {}) {
  const box = await sandbox({ config: { repos: ["acme/app"], ...config }, env, now: "2027-03-01T09:00Z" });
  const { telegram } = box;
  const app = box.github.repo("acme/app");
  app.run("success");
  const next = (after = 30 * MINUTE) => {
    box.clock.advance(after);
    return box.check();
  };
  const inProcess = (operation, usually) => {
    return async (after = usually, variables = {}) => {
      box.clock.advance(after);
      box.github.clearLog();
      const earlier = telegram.messages.length;
      const result = await operation(contextOf(box, variables));
      const sent = telegram.messages.slice(earlier);
      return { ...result?.json, sent, sounded: sent.some(({ silent }) => !silent) };
    };
  };
  const beat = inProcess((context) => runBeat(context, { repos: [], dryRun: false }), 30 * MINUTE);
  const pulse = inProcess(runPulse, MINUTE);
  const configure = (changes) => box.writeConfig({ repos: ["acme/app"], ...config, ...changes });
  return { box, app, next, beat, pulse, configure, telegram };
}

/** For each of `count` turns, whether it rang the phone. */
export async function sounds(count, turn) {
  const rang = [];
  for (let index = 0; index < count; index++) rang.push((await turn(index)).sounded);
  return rang;
}
