import { rmSync } from "node:fs";
import { join } from "node:path";
import { MINUTE, SECOND } from "../system/duration.ts";
import { readText, writeAtomically } from "../system/files.ts";
import { clockStep } from "./clock.ts";
import { mustRun, runTool } from "./tool.ts";
import type { Entry, Job, Scheduler, Site, Trouble } from "./types.ts";

/** A beat keeps its own deadline. systemd's is for one that is stuck all the same, and would block all later ones. */
const TIMEOUT_MARGIN = 15 * MINUTE;

export class Systemd implements Scheduler {
  readonly name = "systemd";
  /** The timer's file. */
  readonly place: string;
  private readonly servicePath: string;
  /** When the timer last fired. Left behind, it would fire a later install at once. */
  private readonly stampPath: string;
  private readonly timer: string;
  private readonly user = String(process.getuid?.());

  constructor(private readonly site: Site) {
    const folder = join(site.env.XDG_CONFIG_HOME || join(site.userHome, ".config"), "systemd", "user");
    this.timer = `${site.name}.timer`;
    this.place = join(folder, this.timer);
    this.servicePath = join(folder, `${site.name}.service`);
    const data = site.env.XDG_DATA_HOME || join(site.userHome, ".local", "share");
    this.stampPath = join(data, "systemd", "timers", `stamp-${this.timer}`);
  }

  /** Containers and some WSL set-ups have systemctl, but no user manager behind it. */
  isRunning(): Promise<boolean> {
    return this.succeeds("show-environment");
  }

  render(job: Job): string {
    return this.bothUnits(serviceUnit(job), timerUnit(job));
  }

  async install(job: Job): Promise<string[]> {
    await this.systemctl("show-environment");
    writeAtomically(this.servicePath, serviceUnit(job));
    writeAtomically(this.place, timerUnit(job));
    await this.systemctl("daemon-reload");
    await this.systemctl("enable", this.timer);
    await this.systemctl("restart", this.timer);
    if (await this.lingers()) return [];
    const { exitCode } = await runTool(this.site, ["loginctl", "--no-ask-password", "enable-linger", this.user]);
    return exitCode === 0 ? ["Turned on lingering for your user, so that beats go on after you log out."] : [];
  }

  async find(): Promise<Entry | null> {
    const service = readText(this.servicePath);
    const timer = readText(this.place);
    if (service === null && timer === null) return null;
    return { text: this.bothUnits(service ?? "", timer ?? ""), command: readCommand(service ?? "") };
  }

  async trouble(): Promise<Trouble | null> {
    if (!(await this.succeeds("is-active", this.timer)) || !(await this.succeeds("is-enabled", this.timer))) {
      return { problem: `${this.timer} is stopped or disabled.`, mend: "Run: heartbeat install", certain: true };
    }
    if (await this.lingers()) return null;
    return {
      problem: "Beats stop when you log out.",
      mend: `Run: sudo loginctl enable-linger ${this.user}`,
      certain: false,
    };
  }

  async remove(): Promise<void> {
    // Without a manager nothing is running, and the files can still go.
    const running = await this.isRunning();
    if (running && readText(this.place) !== null) await this.systemctl("disable", "--now", this.timer);
    for (const path of [this.place, this.servicePath, this.stampPath]) rmSync(path, { force: true });
    if (running) await this.systemctl("daemon-reload");
  }

  private bothUnits(service: string, timer: string): string {
    return `# ${this.site.name}.service\n${service}\n# ${this.timer}\n${timer}`.trimEnd();
  }

  private async lingers(): Promise<boolean> {
    const { stdout } = await runTool(this.site, ["loginctl", "show-user", this.user, "--property=Linger"]);
    return stdout.trim() === "Linger=yes";
  }

  private async succeeds(...parameters: string[]): Promise<boolean> {
    return (await runTool(this.site, ["systemctl", "--user", ...parameters])).exitCode === 0;
  }

  private systemctl(...parameters: string[]): Promise<void> {
    const mend = "Where systemd runs no user services, run: heartbeat install --scheduler cron";
    return mustRun(this.site, ["systemctl", "--user", ...parameters], { mend });
  }
}

/** A start each minute is far below the default limit of five in ten seconds, and none is made while a run goes on. */
function serviceUnit({ command, timeout }: Job): string {
  return `[Unit]
Description=One beat of heartbeat

[Service]
Type=oneshot
ExecStart=${command.map(quote).join(" ")}
TimeoutStartSec=${Math.ceil((timeout + TIMEOUT_MARGIN) / SECOND)}
`;
}

/** The default accuracy, a minute, could be a whole pulse. */
function timerUnit({ every }: Job): string {
  return `[Unit]
Description=The schedule of heartbeat

[Timer]
OnCalendar=*-*-* ${timeOfDay(every)}
AccuracySec=1s
Persistent=true

[Install]
WantedBy=timers.target
`;
}

function timeOfDay(every: number): string {
  const { field, step } = clockStep(every);
  if (field === "minute") return `*:00/${step}:00`;
  return step === 24 ? "00:00:00" : `00/${step}:00:00`;
}

/** systemd expands `%` and `$` even in quotes. */
function quote(word: string): string {
  return `"${word.replace(/["\\]/g, "\\$&").replace(/[%$]/g, "$&$&")}"`;
}

function readCommand(service: string): string[] {
  const line = /^ExecStart=(.*)$/m.exec(service)?.[1] ?? "";
  return [...line.matchAll(/"((?:\\.|[^"\\])*)"/g)].map(([, word = ""]) => word.replace(/\\(.)|([%$])\2/g, "$1$2"));
}
