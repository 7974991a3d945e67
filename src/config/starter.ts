import { join } from "node:path";
import { writeAtomically } from "../system/files.ts";
import type { Hours } from "../system/time.ts";
import type { Home } from "./home.ts";
import { type Config, configJsonSchema } from "./schema.ts";

const SCHEMA_FILE = "config.schema.json";

export interface Choices {
  repos: string[];
  /** Null follows the machine. */
  timezone: string | null;
  activeHours: Hours | null;
  pulse: string | null;
  channel: Config["channel"];
  /** Null for any other channel. */
  telegram: { listen: boolean; topic: number | null } | null;
}

/** Beside the config, editors find the schema offline and wherever heartbeat itself is installed. */
export function writeSchema(home: Home): void {
  writeAtomically(join(home.root, SCHEMA_FILE), `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
}

/** A first config.yaml. */
export function starterConfig({ repos, timezone, activeHours, pulse, channel, telegram }: Choices): string {
  const hours = activeHours && `"${clock(activeHours.start)}-${clock(activeHours.end)}"`;
  return `# yaml-language-server: $schema=./${SCHEMA_FILE}

# Names, GitHub URLs and globs such as "acme/*". "!acme/old" leaves one out.
repos:${repos.map((repo) => `\n  - ${JSON.stringify(repo)}`).join("") || " []"}

# A beat checks everything and reports. A pulse, between beats, sends only what makes a sound.
# After changing either, run: heartbeat install
every: 30m
${pulse ? `pulse: ${pulse}` : "# pulse: 1m"}

# Without a time zone, the machine's is used. Outside the active hours nothing is sent.
${timezone ? `timezone: "${timezone}"` : "# timezone: Europe/Oslo"}
${hours ? `activeHours: ${hours}` : '# activeHours: "08:00-22:00"'}

${telegram ? telegramSection(telegram) : `# Its address is in secrets.env.\nchannel: ${channel}\n`}`;
}

function telegramSection({ listen, topic }: NonNullable<Choices["telegram"]>): string {
  return `telegram:
  # A beat without news is silent: always sends it, edit rewrites the last one, news skips it.
  report: always
  # Reads replies and commands such as /mute. Needs a bot that no other program uses.
  listen: ${listen}
${topic ? `  topic: ${topic}\n` : ""}`;
}

function clock(minutes: number): string {
  return [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, "0")).join(":");
}
