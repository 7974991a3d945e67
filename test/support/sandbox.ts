import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { stringify } from "yaml";
import { Clock, FakeGitHub, FakeHealthchecks, FakeTelegram } from "../fakes/index.ts";
import { type Result, type Running, startProcess } from "./process.ts";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));
export const BINARY = join(PROJECT, "bin/heartbeat.js");
/** CommonJS, like the binary: one ES module would make every process start Node's slower loader. */
const PRELOADS = join(PROJECT, "test/support/preloads");

/** All that is on the sandbox's PATH besides Node: never gh, crontab, systemctl, launchctl or claude. */
const TOOLS = "sh bash env git cat cp rm mv mkdir touch ls sleep printf echo true false head tail grep sed tr yes ps id"
  .concat(" dirname basename readlink uname")
  .split(" ");

export interface SandboxOptions {
  /** Written to config.yaml: an object, or the file's text. Without it there is no such file. */
  config?: object | string;
  /** Laid over the sandbox's environment; `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
  /** Where the clock starts; by default, at the real time. */
  now?: string | number | Date;
  latency?: boolean;
}

export interface RunOptions {
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  input?: string;
  disk?: "ENOSPC" | "EROFS";
  /** SIGKILL at this step, counted from 1. A run with fewer steps ends with `signal: null`. */
  killAtStep?: number;
  /** How many milliseconds this machine's clock is ahead of the services'. */
  skew?: number;
  /** For tests of time limits, which must outlast a collection. */
  collectGarbage?: boolean;
}

/** A throwaway home folder, the fake services, and the built binary pointed at them. */
export class Sandbox {
  readonly clock = new Clock();
  readonly github = new FakeGitHub({ clock: this.clock });
  readonly telegram = new FakeTelegram({ clock: this.clock });
  readonly healthchecks = new FakeHealthchecks({ clock: this.clock });
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "heartbeat-")));
  /** HOME, and the folder that commands run in. */
  readonly userHome = join(this.root, "home");
  /** HEARTBEAT_HOME. */
  readonly home = join(this.userHome, ".heartbeat");
  /** The only folder on PATH. */
  readonly bin = join(this.root, "bin");
  env: NodeJS.ProcessEnv = {};
  private readonly servers = [this.github, this.telegram, this.healthchecks];
  private readonly started: Running[] = [];

  static async start({ config, env, now, latency = false }: SandboxOptions = {}): Promise<Sandbox> {
    const sandbox = new Sandbox();
    if (now !== undefined) sandbox.clock.set(now);
    for (const server of sandbox.servers) server.latency = latency;
    await Promise.all(sandbox.servers.map((server) => server.start()));
    sandbox.makeFolders();
    sandbox.env = { ...sandbox.baseEnvironment(), ...env };
    if (config !== undefined) sandbox.writeConfig(config);
    return sandbox;
  }

  /** Runs `heartbeat` with these arguments. */
  run(parameters: string[], options: RunOptions = {}): Running {
    return this.exec(process.execPath, [BINARY, ...parameters], options);
  }

  /** Runs `heartbeat check --json`. */
  check(parameters: string[] = [], options: RunOptions = {}): Promise<Result> {
    return this.run(["check", "--json", ...parameters], options);
  }

  /** Runs any program in the sandbox. Node processes below it get the guard and the clock too. */
  exec(
    command: string,
    parameters: string[],
    { env, cwd = this.userHome, input, ...faults }: RunOptions = {},
  ): Running {
    const environment = { ...this.env, ...this.preloadEnvironment(faults), ...env };
    const running = startProcess(command, parameters, { cwd, input, env: environment });
    this.started.push(running);
    return running;
  }

  /** Paths here and below are relative to HEARTBEAT_HOME, unless absolute. */
  path(...parts: string[]): string {
    return resolve(this.home, ...parts);
  }

  read(file: string): string {
    return readFileSync(this.path(file), "utf8");
  }

  exists(file: string): boolean {
    return existsSync(this.path(file));
  }

  write(file: string, content: string | Uint8Array, mode = 0o600): string {
    const path = this.path(file);
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, content, { mode });
    return path;
  }

  writeConfig(config: object | string): void {
    this.write("config.yaml", typeof config === "string" ? config : stringify(config));
  }

  /** Every file below a folder, relative to HEARTBEAT_HOME. */
  files(folder = "."): string[] {
    if (!this.exists(folder)) return [];
    return readdirSync(this.path(folder), { recursive: true, encoding: "utf8" })
      .map((name) => join(folder, name))
      .filter((file) => statSync(this.path(file)).isFile())
      .sort();
  }

  /** Puts a stand-in on PATH. A script without a `#!` line is run by sh. */
  program(name: string, script: string): string {
    const path = join(this.bin, name);
    // Writing through a link would overwrite the real tool.
    rmSync(path, { force: true });
    return this.write(path, script.startsWith("#!") ? script : `#!/bin/sh\n${script}\n`, 0o755);
  }

  /** Makes a git clone in HOME, as an agent's workspace is, and gives its path. */
  async clone(name: string, remote?: string): Promise<string> {
    const path = join(this.userHome, name);
    await this.exec("git", ["init", "--quiet", path]);
    if (remote) await this.exec("git", ["remote", "add", "origin", remote], { cwd: path });
    return path;
  }

  async stop(): Promise<void> {
    for (const { child } of this.started) child.kill("SIGKILL");
    await Promise.all(this.servers.map((server) => server.stop()));
    rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
  }

  private makeFolders(): void {
    for (const folder of [this.userHome, this.bin, join(this.root, "tmp")]) mkdirSync(folder);
    symlinkSync(process.execPath, join(this.bin, "node"));
    for (const tool of TOOLS) {
      const path = findProgram(tool);
      if (path) symlinkSync(path, join(this.bin, tool));
    }
  }

  private baseEnvironment(): NodeJS.ProcessEnv {
    return {
      PATH: this.bin,
      HOME: this.userHome,
      TMPDIR: join(this.root, "tmp"),
      TZ: "UTC",
      HEARTBEAT_HOME: this.home,
      GH_TOKEN: this.github.token,
      GITHUB_API_URL: this.github.url,
      TELEGRAM_BOT_TOKEN: this.telegram.token,
      TELEGRAM_CHAT_ID: String(this.telegram.chat.id),
      TELEGRAM_API_URL: this.telegram.url,
    };
  }

  private preloadEnvironment({ disk, killAtStep, collectGarbage, skew = 0 }: RunOptions): NodeJS.ProcessEnv {
    const offset = this.clock.offset + skew;
    const preloads = ["guard", offset && "clock", disk && "disk", killAtStep && "kill", collectGarbage && "gc"];
    return {
      NODE_OPTIONS: preloads
        .filter(Boolean)
        .map((name) => `--require=${JSON.stringify(join(PRELOADS, `${name}.js`))}`)
        .join(" "),
      SANDBOX_CLOCK_OFFSET: String(offset),
      SANDBOX_DISK: disk,
      SANDBOX_KILL_AT_STEP: killAtStep?.toString(),
    };
  }
}

/** Where a program is on the real PATH. */
export function findProgram(name: string): string | undefined {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));
}
