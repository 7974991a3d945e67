import { agentFolder } from "../../config/load.ts";
import type { Config } from "../../config/schema.ts";
import { hasGap } from "../../ledger/history.ts";
import { isOpen } from "../../ledger/ledger.ts";
import { loadLedger } from "../../ledger/store.ts";
import { readIdentity } from "../../memory/identity.ts";
import { callModel } from "../../model/call.ts";
import type { ReportedFinding } from "../../report/json.ts";
import { localTime } from "../../system/time.ts";
import { untrusted } from "../../system/untrusted.ts";
import { readTaskFile } from "../../tasks/file.ts";
import type { Runtime } from "../runtime.ts";

const MOST_FINDINGS = 50;
const NOTHING_TO_SAY = /^[\s*_`"'.!]*HEARTBEAT_OK[\s*_`"'.!]*$/i;
const HOW_TO_ANSWER =
  "Your answer is sent to a Telegram chat as plain text, so write no Markdown. " +
  "If there is nothing worth saying, answer HEARTBEAT_OK and nothing else.";

export interface Request {
  model: NonNullable<Config["model"]>;
  findings: ReportedFinding[];
  /** Ours or the user's, never a stranger's. */
  instruction: string;
}

/** Gives the model's answer, or null where it has nothing to say. Throws the reason why it gave none. */
export async function think(run: Runtime, request: Request): Promise<string | null> {
  const answer = await callModel({
    model: request.model,
    prompt: writePrompt(run, request),
    home: run.home,
    today: localTime(run.now(), run.config.timezone).date,
    env: run.secrets.childEnvironment(),
    redact: run.secrets.redact,
    signal: run.signal,
  });
  return NOTHING_TO_SAY.test(answer) ? null : answer;
}

function writePrompt(run: Runtime, { findings, instruction }: Request): string {
  const folder = agentFolder(run.home, run.config);
  const { weekday, date, clock } = localTime(run.now(), run.config.timezone);
  const parts = [
    readIdentity(folder, { private: run.channel.isPrivate }).text,
    readGuidance(folder),
    `It is ${weekday} ${date} ${clock}. ${describeCoverage(run)}`,
    untrusted("findings", listFindings(findings)),
    instruction,
    HOW_TO_ANSWER,
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

function readGuidance(folder: string): string {
  try {
    const { guidance } = readTaskFile(folder);
    return guidance && `<file name="HEARTBEAT.md">\n${guidance}\n</file>`;
  } catch {
    // The beat's message names the fault.
    return "";
  }
}

/** A model that took an empty list for an all-clear would give one that is not true. */
function describeCoverage({ home, config, now }: Runtime): string {
  const ledger = loadLedger(home);
  if (ledger.beats.length === 0 || hasGap(ledger, config.every, now())) return "Nothing has been checked lately.";
  return ledger.causes.some(isOpen) ? "Some checks could not run, so there may be more findings than these." : "";
}

function listFindings(findings: ReportedFinding[]): string {
  const lines = findings.slice(0, MOST_FINDINGS).map(({ check, repo, title, url, since, muted }) => {
    return `- ${[check, repo, title, url, `since ${since}`, muted && "muted"].filter(Boolean).join(" · ")}`;
  });
  if (findings.length > MOST_FINDINGS) lines.push(`and ${findings.length - MOST_FINDINGS} more`);
  // Claude Code attaches the file that an `@path` in its prompt names, without calling a tool.
  return lines.join("\n").replaceAll("@", "＠") || "No findings.";
}
