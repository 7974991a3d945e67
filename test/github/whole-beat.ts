import { runBeat } from "../../src/app/beat/beat.ts";
import { createContext } from "../../src/app/context.ts";
import { MINUTE } from "../support/index.ts";

/** The next scheduled beat, delivery included, in this process. `sent` holds the messages that it added. */
export async function wholeBeat(box) {
  box.clock.advance(30 * MINUTE);
  const earlier = box.telegram.messages.length;
  const { json } = await runBeat({ ...createContext(box.env), now: box.clock.now }, { repos: [], dryRun: false });
  return { json, sent: box.telegram.messages.slice(earlier) };
}
