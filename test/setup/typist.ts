import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { expect, onTestFinished, vi } from "vitest";
import { BINARY, PROJECT } from "../support/index.ts";

export const [ENTER, TAB, DOWN, CTRL_C] = ["\r", "\t", "\x1b[B", "\x03"];

/** Node has no portable pseudo-terminal, but prompts work on pipes that claim to be one. */
const AS_TERMINAL = `process.stdin.isTTY = true; process.stdin.setRawMode = () => {};
  Object.assign(process.stdout, { isTTY: true, columns: 200, rows: 50 });`;

/** Runs heartbeat for someone who reads the screen and types. */
export function typist(box, parameters: string[]) {
  const preloads = [
    join(PROJECT, "test/support/preloads/guard.js"),
    box.write(join(box.root, "terminal.cjs"), AS_TERMINAL),
  ];
  const child = spawn(process.execPath, [...preloads.map((path) => `--require=${path}`), BINARY, ...parameters], {
    env: box.env,
    cwd: box.userHome,
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const closed = once(child, "close");
  let output = "";
  let alreadyRead = 0;
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (chunk) => {
      output += chunk;
    });
  }
  const screen = () => stripVTControlCharacters(output);

  /** Waits for text that has not been read yet. */
  async function see(text: string): Promise<string> {
    const unread = () => screen().slice(alreadyRead);
    await vi.waitUntil(() => unread().includes(text) || child.stdout.closed, { timeout: 30_000, interval: 20 });
    expect(unread()).toContain(text);
    alreadyRead = screen().indexOf(text, alreadyRead) + text.length;
    return screen();
  }

  async function answer(question: string, ...keys: string[]): Promise<void> {
    await see(question);
    child.stdin.write(keys.join(""));
  }

  async function end() {
    // Unlike a terminal, an open pipe would keep the process alive.
    child.stdin.end();
    const [code, signal] = await closed;
    return { code, signal, screen: screen() };
  }

  return { see, answer, end, child };
}
