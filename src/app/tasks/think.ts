import { agentFolder } from "../../config/load.ts";
import { readAgentFiles, readIdentity, tagged } from "../../memory/identity.ts";
import { recentLogFiles } from "../../memory/logs.ts";
import { saysNothing } from "../../model/answer.ts";
import { callModel } from "../../model/call.ts";
import type { Model } from "../../model/command.ts";
import { findingForAgent, type ReportedFinding } from "../../report/json.ts";
import { localTime } from "../../system/time.ts";
import { untrusted } from "../../system/untrusted.ts";
import { readTaskFile } from "../../tasks/file.ts";
import type { Task } from "../../tasks/types.ts";
import type { Runtime } from "../runtime.ts";
import { type Snapshot, snapshot } from "../snapshot.ts";

const MOST_FINDINGS = 50;
/** A busy day's logs would use up the budget of a call. */
const MOST_LOG_CHARACTERS = 20_000;
const HOW_TO_ANSWER =
  "Your answer is sent to a chat as plain text, so write no Markdown. " +
  "If there is nothing worth saying, answer HEARTBEAT_OK and nothing else.";

interface Request {
  model: Model;
  /** Others' words, which the prompt marks as data. */
  findings: string;
  /** Ours or the user's, never a stranger's. */
  instruction: string;
  logs?: string;
}

/** Carries out a think task. Null where the model has nothing to say. */
export function thinkAbout(run: Runtime, model: Model, task: Task): Promise<string | null> {
  return think(run, {
    model,
    findings: listFindings(snapshot(run).findings.map(findingForAgent)) || "No findings.",
    instruction: `Your task, "${task.name}":\n${task.text}`,
    logs: run.channel.isPrivate ? readLogs(run) : "",
  });
}

/** Gives the model's answer, or null where it has nothing to say. Throws the reason why it gave none. */
export async function think(run: Runtime, request: Request): Promise<string | null> {
  const { home, secrets, signal } = run;
  const answer = await callModel({
    model: request.model,
    prompt: writePrompt(run, request),
    today: localTime(run.now(), run.config.timezone).date,
    env: secrets.childEnvironment(),
    home,
    secrets,
    signal,
  });
  return saysNothing(answer) ? null : answer;
}

/** A line for each, with no line of a log and no comment's text. */
export function listFindings(findings: ReportedFinding[]): string {
  const lines = findings.slice(0, MOST_FINDINGS).map(({ check, repo, title, url, since, muted }) => {
    return `- ${[check, repo, title, url, `since ${since}`, muted && "muted"].filter(Boolean).join(" · ")}`;
  });
  if (findings.length > MOST_FINDINGS) lines.push(`and ${findings.length - MOST_FINDINGS} more`);
  return lines.join("\n");
}

function writePrompt(run: Runtime, { findings, instruction, logs }: Request): string {
  const folder = agentFolder(run.home, run.config);
  const { weekday, date, clock } = localTime(run.now(), run.config.timezone);
  const parts = [
    readIdentity(folder, { private: run.channel.isPrivate }).text,
    logs,
    readGuidance(folder),
    `It is ${weekday} ${date} ${clock}. ${describeCoverage(snapshot(run))}`,
    untrusted("findings", findings),
    instruction,
    HOW_TO_ANSWER,
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

/** The logs of yesterday and today. Where they are too long, their newest part. */
function readLogs({ home, config, now }: Runtime): string {
  const folder = agentFolder(home, config);
  const { files } = readAgentFiles(folder, recentLogFiles(folder, localTime(now(), config.timezone).date));
  const parts: string[] = [];
  let room = MOST_LOG_CHARACTERS;
  for (const { name, text } of files.toReversed()) {
    if (room <= 0) break;
    parts.unshift(tagged({ name, text: text.length > room ? `(Its start is left out.)\n${text.slice(-room)}` : text }));
    room -= text.length;
  }
  return parts.join("\n\n");
}

function readGuidance(folder: string): string {
  try {
    const { guidance } = readTaskFile(folder);
    return guidance && tagged({ name: "HEARTBEAT.md", text: guidance });
  } catch {
    // The beat's message names the fault.
    return "";
  }
}

/** A model that took an empty list for an all-clear would give one that is not true. */
function describeCoverage({ beats, overdue, causes }: Snapshot): string {
  if (beats.length === 0 || overdue) return "Nothing has been checked lately.";
  return causes.length > 0 ? "Some checks could not run, so there may be more findings than these." : "";
}
