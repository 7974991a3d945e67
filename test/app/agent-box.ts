import { utimesSync } from "node:fs";
import { runBeat } from "../../src/app/beat/beat.ts";
import { block as postBlocker } from "../../src/app/board/blockers.ts";
import { sandbox } from "../support/index.ts";
import { contextOf } from "./watching.ts";

export const REFLECTION = "## Evening reflection\nwhen: daily at 19:00\ndo: ask\n\nWhat went well?\n";

/** A sandbox that watches no repository and listens, with `tasks` as its HEARTBEAT.md. */
export async function agentBox({
  tasks = "",
  config = {},
  now = "2027-03-01T18:00:05Z",
  env = {},
  context = undefined,
} = {}) {
  const box = await sandbox(
    {
      now,
      env: { HEARTBEAT_WORKSPACE: "app-2", ...env },
      config: { repos: [], telegram: { listen: true }, ...config },
    },
    context,
  );
  if (tasks) writeTasks(box, tasks);
  return box;
}

/** The file's time is the sandbox's, since it tells how old a task is. */
export function writeTasks(box, markdown) {
  const edited = new Date(box.clock.now());
  utimesSync(box.write("agent/HEARTBEAT.md", markdown), edited, edited);
}

/**
 * Runs a beat, at `time` if given, and gives the messages that it sent besides its own. It runs in this process,
 * unless `options` asks for a fault that only a process of its own can have.
 */
export async function beat(box, time = undefined, options = undefined) {
  if (time) box.clock.set(`2027-${time}:05Z`);
  const before = box.telegram.messages.length;
  await (options ? box.check([], options) : runBeat(contextOf(box), { repos: [], dryRun: false }));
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
export async function block(box, reason = "needs the staging key") {
  return postBlocker(contextOf(box), reason);
}
