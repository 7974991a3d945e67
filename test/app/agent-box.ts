import { utimesSync } from "node:fs";
import { runBeat } from "../../src/app/beat/beat.ts";
import { createContext } from "../../src/app/context.ts";
import { sandbox } from "../support/index.ts";

// As in the sandbox, for beats that run in this process.
process.env.TZ = "UTC";

export const REFLECTION = "## Evening reflection\nwhen: daily at 19:00\ndo: ask\n\nWhat went well?\n";

/** A sandbox that watches no repository and listens, with `tasks` as its HEARTBEAT.md. */
export async function agentBox({ tasks = "", config = {}, now = "2027-03-01T18:00:05Z", env = {} } = {}) {
  const box = await sandbox({
    now,
    env: { HEARTBEAT_WORKSPACE: "app-2", ...env },
    config: { repos: [], telegram: { listen: true }, ...config },
  });
  if (tasks) writeTasks(box, tasks);
  return box;
}

/** The file's time is the sandbox's, since it tells how old a task is. */
export function writeTasks(box, markdown) {
  const edited = new Date(box.clock.now());
  utimesSync(box.write("agent/HEARTBEAT.md", markdown), edited, edited);
}

/** Runs a beat, at `time` if given, and gives the messages that it sent besides its own. */
export function beat(box, time = undefined, options = {}) {
  return sentBy(box, time, () => box.check([], options));
}

/** The same in this process, unless `options` asks for a fault that only a process of its own can have. */
export function quickBeat(box, time = undefined, options = undefined) {
  if (options) return beat(box, time, options);
  const context = { ...createContext(box.env), now: () => box.clock.now() };
  return sentBy(box, time, () => runBeat(context, { repos: [], dryRun: false }));
}

async function sentBy(box, time, run) {
  if (time) box.clock.set(`2027-${time}:05Z`);
  const before = box.telegram.messages.length;
  await run();
  return box.telegram.messages.slice(before).filter(({ text }) => !text.startsWith("Heartbeat"));
}

export async function texts(sending) {
  return (await sending).map(({ text }) => text);
}

export function lastReport(box) {
  return box.telegram.messages.findLast(({ text }) => text.startsWith("Heartbeat")).text;
}

/** Makes a new group the configured chat. */
export function useGroup(box) {
  box.env.TELEGRAM_CHAT_ID = "-500";
  return box.telegram.addChat({ id: -500 });
}

/** Gives the next beat a new finding. */
export function block(box, reason = "needs the staging key") {
  return box.run(["workspace", "block", reason]);
}
