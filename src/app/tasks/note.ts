import { inertText } from "../../channels/telegram/text.ts";
import type { ReportedFinding } from "../../report/json.ts";
import { explain } from "../../system/errors.ts";
import { writeLog } from "../../system/log.ts";
import { shorten } from "../../system/text.ts";
import type { Connected } from "../runtime.ts";
import { think } from "./think.ts";

const MAX_NOTE_LENGTH = 1000;
const INSTRUCTION =
  "These findings are new, and the alert that lists them has just been delivered. " +
  "Add a note of three sentences at most: what to look at first, and why. Do not repeat the list.";

/** Follows a delivered alert with the model's note. Whatever goes wrong costs the note and a line in the log. */
export async function addNote(run: Connected, news: ReportedFinding[], replyTo: number): Promise<void> {
  const { chat, config } = run;
  if (!chat || !config.model || run.deadline.aborted) return;
  try {
    const note = await think(run, { model: config.model, findings: news, instruction: INSTRUCTION });
    // The sign keeps a model's words from passing for a beat's.
    if (note) await chat.send(inertText(`💭 ${shorten(note, MAX_NOTE_LENGTH)}`), { silent: true, replyTo });
  } catch (error) {
    writeLog(run.home.log, run.now(), run.secrets.redact(`No note: ${explain(error)}`));
  }
}
