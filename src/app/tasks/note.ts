import type { ReportedFinding } from "../../report/json.ts";
import { explain } from "../../system/errors.ts";
import { shorten } from "../../system/text.ts";
import { allowsDetails } from "../beat/deliver.ts";
import type { Runtime } from "../runtime.ts";
import { describeForAgent } from "../show/show.ts";
import { listFindings, think } from "./think.ts";

const MAX_NOTE_LENGTH = 1000;
/** Each view may be thousands of characters, and a call has a budget. */
const MOST_VIEWS = 5;
const INSTRUCTION =
  "These findings are new, and the alert that lists them has just been delivered. " +
  "Add a note of three sentences at most: what to look at first, and why. Do not repeat the list.";

/** Follows a delivered alert with the model's note. Whatever goes wrong costs the note and a line in the log. */
export async function addNote(run: Runtime, news: ReportedFinding[], replyTo?: number): Promise<void> {
  const { channel, config } = run;
  if (!config.model || run.signal.aborted) return;
  try {
    const findings = await describeNews(run, news);
    const note = await think(run, { model: config.model, findings, instruction: INSTRUCTION });
    // The sign keeps a model's words from passing for a beat's.
    if (note)
      await channel.say({ text: `💭 ${shorten(note, MAX_NOTE_LENGTH)}`, sound: false, isTrusted: false, replyTo });
  } catch (error) {
    run.log(`No note: ${explain(error)}`);
  }
}

/** The note may quote what the model read, so it reads log lines and comments only where the chat may have them. */
async function describeNews(run: Runtime, news: ReportedFinding[]): Promise<string> {
  const viewed = allowsDetails(run) ? news.slice(0, MOST_VIEWS) : [];
  // A finding has no view where the ledger could not be saved.
  const views = viewed.map((finding) => describeForAgent(run, finding.id).catch(() => listFindings([finding])));
  return [...(await Promise.all(views)), listFindings(news.slice(viewed.length))].join("\n\n").trim();
}
