import { basename } from "node:path";
import { join, split } from "shlex";
import { UserError } from "../system/errors.ts";
import { clockStep } from "./clock.ts";
import { mustRun, runTool, toolFailure } from "./tool.ts";
import type { Entry, Job, Scheduler, Site, Trouble } from "./types.ts";

const LONGEST_LINE_BYTES = 990;
/** cron mails whatever a job prints, and that mailbox grows for ever. */
const DISCARD_OUTPUT = ">/dev/null 2>&1";
const MARK = "# heartbeat install:";

export class Cron implements Scheduler {
  readonly name = "cron";
  readonly place = "your crontab";
  private readonly mark: string;

  constructor(private readonly site: Site) {
    this.mark = `${MARK} ${site.name}`;
  }

  render({ command, every }: Job): string {
    const line = `${timeFields(every)} ${escapeForCron(join(command))} ${DISCARD_OUTPUT} ${this.mark}`;
    if (Buffer.byteLength(line) <= LONGEST_LINE_BYTES) return line;
    throw new UserError(`The cron line would be over the limit of ${LONGEST_LINE_BYTES} bytes.`, {
      mend: "Move heartbeat or HEARTBEAT_HOME to a shorter path.",
    });
  }

  async install(job: Job): Promise<string[]> {
    await this.replaceLine([this.render(job)]);
    return [];
  }

  async find(): Promise<Entry | null> {
    const text = (await this.readTable()).find((line) => this.isOurs(line));
    return text ? { text, command: readCommand(text) } : null;
  }

  async hasHandWrittenLine(): Promise<boolean> {
    const lines = await this.readTable().catch(() => []);
    return lines.some((line) => /^[^#]*heartbeat(\.js|\.sh)?['"]? +check\b/.test(line) && !line.includes(MARK));
  }

  async trouble(): Promise<Trouble | null> {
    // macOS starts its daemon on demand.
    if (process.platform === "darwin") return null;
    const { exitCode, stdout } = await runTool(this.site, ["ps", "-A", "-o", "comm="]);
    if (exitCode !== 0 || stdout.split("\n").some((name) => /^crond?$/.test(basename(name.trim())))) return null;
    return {
      problem: "No cron daemon seems to be running, and without one no beat starts.",
      mend: "Run: sudo service cron start",
      certain: false,
    };
  }

  remove(): Promise<void> {
    return this.replaceLine([]);
  }

  private isOurs(line: string): boolean {
    return line.trimEnd().endsWith(this.mark);
  }

  private async replaceLine(replacement: string[]): Promise<void> {
    const others = (await this.readTable()).filter((line) => !this.isOurs(line));
    if (others.some((line) => line.includes("\ufffd"))) {
      throw new UserError("Your crontab is not UTF-8 text, so rewriting it would damage other entries.", {
        mend: "Edit it yourself with crontab -e. The line is given by: heartbeat install --scheduler cron --print",
        exitCode: 1,
      });
    }
    const input = [...others, ...replacement].map((line) => `${line}\n`).join("");
    await mustRun(this.site, ["crontab", "-"], {
      input,
      mend: "Check that cron is installed and that you may use it.",
    });
  }

  /** A table that could not be read is never taken for an empty one: writing that back would wipe it. */
  private async readTable(): Promise<string[]> {
    const command = ["crontab", "-l"];
    const result = await runTool(this.site, command);
    if (result.outcome === "not-started" || /no crontab for/.test(result.stderr)) return [];
    if (result.exitCode !== 0) throw toolFailure(command, result, "Your crontab was left as it is.");
    return result.stdout === "" ? [] : result.stdout.replace(/\n$/, "").split("\n");
  }
}

function timeFields(every: number): string {
  const { field, step } = clockStep(every);
  if (step === 24) return "0 0 * * *";
  const steps = step === 1 ? "*" : `*/${step}`;
  return field === "minute" ? `${steps} * * * *` : `0 ${steps} * * *`;
}

/**
 * cron ends the command at a bare `%`, even in quotes. Some crons also halve a doubled backslash and others do not,
 * so each one, which is always inside single quotes here, is followed by an empty pair of quotes.
 */
function escapeForCron(shell: string): string {
  return shell.replaceAll("\\", "\\''").replaceAll("%", "\\%");
}

function readCommand(line: string): string[] {
  const escaped = /^(?:[^#\s]+ ){5}(.*)$/.exec(line.slice(0, line.lastIndexOf(DISCARD_OUTPUT)))?.[1] ?? "";
  try {
    return split(escaped.replaceAll("\\%", "%"));
  } catch {
    return [];
  }
}
