import { agentFolder, loadConfig } from "../config/load.ts";
import { type Config, defaultConfig } from "../config/schema.ts";
import { type Excerpt, readAgentFiles, readIdentity } from "../memory/identity.ts";
import { recentLogs } from "../memory/logs.ts";
import { describeCauses } from "../report/causes.ts";
import { findingForAgent, type ReportedFinding } from "../report/json.ts";
import { DAY, formatDuration } from "../system/duration.ts";
import { explain } from "../system/errors.ts";
import { counted, oneLine, printable, shorten } from "../system/text.ts";
import { localTime } from "../system/time.ts";
import { untrusted } from "../system/untrusted.ts";
import { Board } from "../workspace/board.ts";
import { describeWorkspace } from "../workspace/describe.ts";
import type { Context } from "./context.ts";
import { snapshot } from "./snapshot.ts";

/** An agent's context is dear, so long lists are cut, with the command that shows the rest. */
const MOST_LISTED = 30;
const LONGEST_TITLE = 300;
const IDLE_AFTER = 7 * DAY;

/** Never throws: a part that cannot be read is named, and the rest is still given. */
export function briefing(context: Context, { shared = false }: { shared?: boolean }): string {
  const faults: string[] = [];
  function attempt<T>(read: () => T, consequence: string): T | null {
    try {
      return read();
    } catch (error) {
      faults.push(`${explain(error)} ${consequence}`);
      return null;
    }
  }

  const config = attempt(() => loadConfig(context.home), "The default agent folder was used.") ?? defaultConfig();
  const files = agentFiles(context, config, shared);
  faults.push(...files.flatMap((excerpt) => excerpt.faults));
  const parts = [
    "# Briefing",
    ...files.map(({ text }) => text),
    attempt(() => `## Last beat\n${lastBeat(context)}`, "The last beat is left out."),
    attempt(() => `## Workspaces\n${workspaces(context)}`, "The workspaces are left out."),
    faults.length > 0 && `## Could not be read\n${faults.map((fault) => `- ${oneLine(fault)}`).join("\n")}`,
  ];
  return printable(parts.filter(Boolean).join("\n\n"));
}

function agentFiles({ home, now }: Context, config: Config, shared: boolean): Excerpt[] {
  const folder = agentFolder(home, config);
  if (shared) return [readIdentity(folder, { private: false })];
  const today = localTime(now(), config.timezone).date;
  return [readIdentity(folder, { private: true }), readAgentFiles(folder, recentLogs(today))];
}

function lastBeat(context: Context): string {
  const open = snapshot(context);
  const last = open.beats.at(-1);
  if (!last) return "No beat is on record, so nothing is known about CI, reviews or blockers.";
  const findings = open.findings.map(findingForAgent);
  const causes = describeCauses(open.causes, context.now()).map((text) => `- Not checked: ${text}`);
  const items = [...causes, ...findings.map(findingLine)];
  const verdict = open.status === "clear" ? "all clear" : `${open.status}, ${counted(findings.length, "open finding")}`;
  const lines = [
    `${formatDuration(context.now() - last.at)} ago: ${verdict}.`,
    open.overdue && "Beats are overdue, so this may be out of date.",
    items.length > 0 && listed("findings", items, "heartbeat status"),
  ];
  return lines.filter(Boolean).join("\n");
}

function findingLine({ id, check, repo, title, url, muted }: ReportedFinding): string {
  const words = [`- [${id}] ${check}:`, repo, shorten(title, LONGEST_TITLE), muted && "(muted)", url];
  return oneLine(words.filter(Boolean).join(" "));
}

function workspaces({ home, now }: Context): string {
  const active = new Board(home)
    .workspaces()
    .filter(({ blocker, claims, lastSeen }) => blocker || claims.length > 0 || now() - lastSeen < IDLE_AFTER);
  if (active.length === 0) return "None is active.";
  const items = active.map((workspace) => describeWorkspace(workspace, now()));
  return `${listed("workspaces", items, "heartbeat workspace list")}\nFor your messages, run: heartbeat workspace inbox`;
}

function listed(source: string, items: string[], command: string): string {
  const data = untrusted(source, items.slice(0, MOST_LISTED).join("\n"));
  return items.length > MOST_LISTED ? `${data}\nFor ${items.length - MOST_LISTED} more, run: ${command}` : data;
}
