import { agentFolder, loadConfig } from "../config/load.ts";
import { defaultConfig } from "../config/schema.ts";
import { type AgentFile, readAgentFiles, readIdentity, tagged } from "../memory/identity.ts";
import { recentLogFiles } from "../memory/logs.ts";
import { explain } from "../system/errors.ts";
import { oneLine, printable, shorten } from "../system/text.ts";
import { localTime } from "../system/time.ts";
import { LONGEST_FOR_AGENT } from "../workspace/inbox.ts";
import { openBoard } from "./board/open.ts";
import { fillParts, fitFiles } from "./briefing/files.ts";
import { findingsSection, otherWorkspaces, ownWorkspace, ROOM, UNLIMITED } from "./briefing/sections.ts";
import type { Context } from "./context.ts";
import { snapshot } from "./snapshot.ts";

interface BriefingOptions {
  /** Leaves out the private files and memory. */
  shared?: boolean;
  /** Leaves out nothing for want of room. */
  full?: boolean;
}

/** Never throws: a part that cannot be read is named, and the rest is still given. It marks no message read. */
export function briefing(context: Context, options: BriefingOptions = {}): string {
  const { opening, files, folder } = gather(context, options);
  if (options.full) return [opening, ...files.map((file) => tagged(file))].join("\n\n");
  return fitFiles(opening, files, folder, LONGEST_FOR_AGENT);
}

/** The briefing with every file whole, in parts that each fit a hook's output. The first has all but the files. */
export function briefingParts(context: Context, { shared }: Pick<BriefingOptions, "shared"> = {}): string[] {
  const { opening, files } = gather(context, { shared });
  return fillParts(opening, files, LONGEST_FOR_AGENT);
}

function gather(context: Context, { shared = false, full = false }: BriefingOptions) {
  const { home, secrets } = context;
  const now = context.now();
  const faults: string[] = [];
  function attempt<T>(read: () => T, consequence: string): T | null {
    try {
      return read();
    } catch (error) {
      faults.push(`${explain(error)} ${consequence}`);
      return null;
    }
  }

  const config = attempt(() => loadConfig(home), "The default agent folder was used.") ?? defaultConfig();
  const folder = agentFolder(home, config);
  const today = localTime(now, config.timezone).date;
  const logs = shared ? [] : (attempt(() => recentLogFiles(folder, today), "The daily logs are left out.") ?? []);
  const excerpts = [readIdentity(folder, { private: !shared }), readAgentFiles(folder, logs)];
  faults.push(...excerpts.flatMap((excerpt) => excerpt.faults));

  const room = full ? UNLIMITED : ROOM;
  const self = attempt(() => openBoard(context), "The workspaces are left out.");
  const sections = [
    "# Briefing",
    self && attempt(() => ownWorkspace(self, room, now), "This workspace is left out."),
    attempt(() => findingsSection(snapshot(context), self, room), "The last beat is left out."),
    self && otherWorkspaces(self, room, now),
    faults.length > 0 &&
      `## Could not be read\n${shorten(secrets.redact(faults.map((fault) => `- ${oneLine(fault)}`).join("\n")), room.faults)}`,
  ];
  // Secrets go before a file is cut into parts, which could leave half of one in each.
  const redacted = ({ name, text }: AgentFile) => ({ name, text: secrets.redact(text) });
  return {
    opening: secrets.redact(printable(sections.filter(Boolean).join("\n\n"))),
    files: excerpts.flatMap(({ files }) => files.map(redacted)),
    folder,
  };
}
