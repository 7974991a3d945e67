import { chmodSync, existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { build, parse } from "plist";
import * as z from "zod";
import { readText, writeAtomically } from "../system/files.ts";
import { clockStep } from "./clock.ts";
import { runTool, toolFailure } from "./tool.ts";
import type { Entry, Job, Scheduler, Site, Trouble } from "./types.ts";

// launchctl's exit codes.
const STILL_UNLOADING = [5, 37];
const NOT_LOADED = [3, 113];
const NO_DESKTOP_LOGIN = [112, 125];
/** `bootout` gives 36 while the job it stopped is still ending. */
const GONE = [0, 36, ...NOT_LOADED, ...NO_DESKTOP_LOGIN];

const BOOTSTRAP_PAUSES = [250, 500, 1000, 2000, 3000];

const LAUNCHER = '#!/bin/sh\nexec "$@"\n';

const agent = z.object({ ProgramArguments: z.array(z.string()) });

export class Launchd implements Scheduler {
  readonly name = "launchd";
  readonly place: string;
  /** macOS lists a background job by the name of its first program, so that one is called heartbeat. */
  private readonly launcher: string;
  private readonly label: string;
  private readonly domain = `gui/${process.getuid?.()}`;
  private readonly service: string;

  constructor(private readonly site: Site) {
    this.label = `local.${site.name}`;
    this.service = `${this.domain}/${this.label}`;
    this.place = join(site.userHome, "Library", "LaunchAgents", `${this.label}.plist`);
    this.launcher = join(site.userHome, "Library", "Application Support", this.label, "heartbeat");
  }

  /** No StandardOutPath: launchd would add to that file for ever. */
  render({ command, every }: Job): string {
    return build({
      Label: this.label,
      ProgramArguments: [this.launcher, ...command],
      // Unlike StartInterval, this falls on the clock, and fires once on waking.
      StartCalendarInterval: calendar(every),
      RunAtLoad: true,
    });
  }

  async install(job: Job): Promise<string[]> {
    const previous = readText(this.place);
    writeAtomically(this.launcher, LAUNCHER);
    chmodSync(this.launcher, 0o700);
    try {
      await this.load(`${this.render(job)}\n`);
    } catch (error) {
      // A plist that failed to load would still be loaded at the next login.
      if (previous === null) this.removeFiles();
      else await this.load(previous).catch(() => {});
      throw error;
    }
    return ["Nothing runs while this Mac sleeps. A beat follows when it wakes, and names the gap."];
  }

  async find(): Promise<Entry | null> {
    const text = readText(this.place);
    if (text === null) return null;
    return { text: text.trimEnd(), command: readCommand(text).filter((word) => word !== this.launcher) };
  }

  async trouble(): Promise<Trouble | null> {
    if (!existsSync(this.launcher)) {
      return { problem: `${this.launcher} is missing.`, mend: "Run: heartbeat install", certain: true };
    }
    const { exitCode } = await runTool(this.site, ["launchctl", "print", this.service]);
    if (exitCode === 0) return null;
    return {
      problem: `launchd has not loaded ${this.label}.`,
      mend: "Allow it under Login Items in System Settings, log in at the desktop, and run: heartbeat install",
      certain: true,
    };
  }

  async remove(): Promise<void> {
    await this.launchctl(["bootout", this.service], GONE);
    this.removeFiles();
  }

  private removeFiles(): void {
    rmSync(this.place, { force: true });
    rmSync(dirname(this.launcher), { recursive: true, force: true });
  }

  private async load(plist: string): Promise<void> {
    writeAtomically(this.place, plist);
    await this.launchctl(["bootout", this.service], [...GONE, ...STILL_UNLOADING]);
    await this.launchctl(["enable", this.service], [0]);
    const parameters = ["bootstrap", this.domain, this.place];
    for (const pause of BOOTSTRAP_PAUSES) {
      if ((await this.launchctl(parameters, [0, ...STILL_UNLOADING])) === 0) return;
      await sleep(pause);
    }
    await this.launchctl(parameters, [0]);
  }

  private async launchctl(parameters: string[], expected: number[]): Promise<number> {
    const command = ["launchctl", ...parameters];
    const result = await runTool(this.site, command);
    const code = result.exitCode ?? -1;
    if (expected.includes(code)) return code;
    const mend = NO_DESKTOP_LOGIN.includes(code)
      ? "A LaunchAgent needs a desktop login. Log in there, or run: heartbeat install --scheduler cron"
      : undefined;
    throw toolFailure(command, result, mend);
  }
}

/** A field that is left out matches every value. */
function calendar(every: number): Record<string, number>[] {
  const { field, step } = clockStep(every);
  const multiplesBelow = (limit: number) => Array.from({ length: limit / step }, (_, index) => index * step);
  if (field === "minute") return multiplesBelow(60).map((Minute) => ({ Minute }));
  return step === 1 ? [{ Minute: 0 }] : multiplesBelow(24).map((Hour) => ({ Hour, Minute: 0 }));
}

function readCommand(text: string): string[] {
  try {
    return agent.parse(parse(text)).ProgramArguments;
  } catch {
    return [];
  }
}
