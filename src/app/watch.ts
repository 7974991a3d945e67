import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fetchUpdates } from "../channels/telegram/updates.ts";
import { loadConfig } from "../config/load.ts";
import { SECOND } from "../system/duration.ts";
import { UserError } from "../system/errors.ts";
import { entriesFile } from "../workspace/entries.ts";
import type { BeatResult } from "./beat/beat.ts";
import { readSetup } from "./beat/setup.ts";
import { type Context, createContext } from "./context.ts";
import { runPulse } from "./pulse/pulse.ts";
import { type Runtime, withRuntime } from "./runtime.ts";

const DEFAULT_PULSE = 10 * SECOND;
const BOARD_GLANCE = SECOND / 2;

/** What became of one beat or pulse. */
export type Turn = { result: BeatResult } | { error: unknown };

/** Pulses and beats until `stop` fires. Each turn reads the config and the secrets anew, and no error ends the loop. */
export async function* watch(first: Context, stop: AbortSignal): AsyncGenerator<Turn> {
  if (!loadConfig(first.home).repos) throw new UserError("There is no config.", { mend: "Run: heartbeat init" });
  const heard = new Set<number>();
  let due = 0;
  while (!stop.aborted) {
    const context = { ...createContext(first.env, first.observer), now: first.now };
    const { config } = readSetup(context, []);
    const isLocal = performance.now() < due;
    if (!isLocal) due = performance.now() + (config.pulse ?? DEFAULT_PULSE);
    const board = boardVersion(context);
    try {
      const result = await briefly(stop, ({ signal }) =>
        runPulse(context, { every: DEFAULT_PULSE, isLocal, stop: signal }),
      );
      if (result) yield { result };
    } catch (error) {
      if (!stop.aborted) yield { error };
    }

    await briefly(stop, async (pause) => {
      const end = () => pause.abort();
      const timer = setTimeout(end, Math.max(0, Math.ceil(due - performance.now())) + 1);
      const glance = setInterval(() => boardVersion(context) !== board && end(), BOARD_GLANCE);
      const hearing = withRuntime(context, config, (run) => untilSpokenTo(run, heard), { stop: pause.signal });
      await hearing.catch(() => sleep(2 ** 31 - 1, null, { signal: pause.signal }).catch(() => {}));
      clearTimeout(timer);
      clearInterval(glance);
    });
  }
}

/** Gives `work` a signal of its own that follows `stop`. Node keeps a trace of every signal made from a lasting one. */
async function briefly<T>(stop: AbortSignal, work: (own: AbortController) => Promise<T>): Promise<T> {
  const own = new AbortController();
  const follow = () => own.abort();
  if (stop.aborted) follow();
  stop.addEventListener("abort", follow);
  try {
    return await work(own);
  } finally {
    stop.removeEventListener("abort", follow);
  }
}

function boardVersion({ home }: Context): number {
  try {
    return statSync(entriesFile(home)).size;
  } catch {
    return 0;
  }
}

/** Returns when the chat has a message that no turn has tried. Throws where it cannot listen, or is stopped. */
async function untilSpokenTo({ channel: { chat }, config }: Runtime, heard: Set<number>): Promise<void> {
  if (!chat || !config.telegram.listen) throw new Error("Nothing listens");
  for (;;) {
    const updates = await fetchUpdates(chat.bot, { waitSeconds: 8 });
    const isNew = updates.some(({ id }) => !heard.has(id));
    heard.clear();
    for (const { id } of updates) heard.add(id);
    if (isNew) return;
    if (updates.length > 0) throw new Error("A message waits until it can be saved");
  }
}
