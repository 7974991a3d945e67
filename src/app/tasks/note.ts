import type { ReportedFinding } from "../../report/json.ts";
import { explain } from "../../system/errors.ts";
import { shorten } from "../../system/text.ts";
import type { Runtime } from "../runtime.ts";
import { think } from "./think.ts";

const MAX_NOTE_LENGTH = 1000;
const INSTRUCTION =
  "These findings are new, and the alert that lists them has just been delivered. " +
  "Add a note of three sentences at most: what to look at first, and why. Do not repeat the list.";

/** Follows a delivered alert with the model's note. Whatever goes wrong costs the note and a line in the log. */
export async function addNote(run: Runtime, news: ReportedFinding[], replyTo?: number): Promise<void> {
  const { channel, config } = run;
  if (!config.model || run.signal.aborted) return;
  try {
    const note = await think(run, { model: config.model, findings: news, instruction: INSTRUCTION });
    // The sign keeps a model's words from passing for a beat's.
    if (note)
      await channel.say({ text: `💭 ${shorten(note, MAX_NOTE_LENGTH)}`, sound: false, isTrusted: false, replyTo });
  } catch (error) {
    run.log(`No note: ${explain(error)}`);
  }
}
