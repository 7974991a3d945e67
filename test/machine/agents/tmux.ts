import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { findProgram, type Sandbox } from "../../support/sandbox.ts";

/** Retries until `attempt` stops throwing. The limit is for a loaded machine. */
export function eventually<T>(attempt: () => T | Promise<T>): Promise<T> {
  return vi.waitFor(attempt, { timeout: 90_000, interval: 250 });
}

/** An interactive program in a tmux server of its own, which has only the sandbox's environment. */
export class Window {
  readonly pid: number;
  private readonly socket: string;

  constructor(
    private readonly box: Sandbox,
    command: string[],
    cwd: string,
  ) {
    this.socket = join(box.root, `tmux-${randomUUID().slice(0, 8)}`);
    const size = ["-x", "200", "-y", "60"];
    const session = ["new-session", "-d", "-P", "-F", "#{pane_pid}", ...size, "-c", cwd, "env", ...command];
    this.pid = Number(this.tmux(...session, ";", "set-option", "remain-on-exit", "on"));
    onTestFinished(() => this.close());
  }

  screen(): string {
    return this.tmux("capture-pane", "-p", "-J");
  }

  async shows(text: string | RegExp): Promise<void> {
    await eventually(() => expect(this.screen()).toMatch(text));
  }

  /** Keys by tmux's names: `Enter`, `Escape`, `1`. */
  press(...keys: string[]): void {
    this.tmux("send-keys", ...keys);
  }

  /** Types a line and sends it. An Enter that comes too soon is taken for part of a paste, and so is repeated. */
  async enter(line: string): Promise<void> {
    const typed = () => this.tmux("capture-pane", "-p").split("\n")[Number(this.tmux("display", "-p", "#{cursor_y}"))];
    this.press("-l", line);
    await eventually(() => expect(typed(), this.screen()).toContain(line));
    await eventually(() => {
      if (!typed().includes(line)) return;
      this.press("Enter");
      throw new Error(`Still not sent:\n${this.screen()}`);
    });
  }

  /** A program that was asked to end would go on writing while its folder is being removed. */
  private close(): void {
    if (this.tmux("display", "-p", "#{pane_dead}").trim() === "0") process.kill(-this.pid, "SIGKILL");
    this.tmux("kill-server");
  }

  private tmux(...parameters: string[]): string {
    const env = { ...this.box.env, LANG: "C.UTF-8", SHELL: "/bin/bash" };
    const options = ["-f", "/dev/null", "-S", this.socket];
    return execFileSync(findProgram("tmux") ?? "tmux", [...options, ...parameters], { env, encoding: "utf8" });
  }
}
