import { diagnose } from "../../setup/doctor/doctor.ts";
import type { Verdict } from "../../setup/doctor/verdict.ts";
import { counted, oneLine } from "../../system/text.ts";
import type { Shell } from "../shell.ts";
import type { Terminal } from "../terminal.ts";

const TOPIC_WIDTH = 10;
const SIGNS = { ok: ["green", "✓"], warning: ["yellow", "!"], fault: ["red", "✗"] } as const;

/** `heartbeat doctor`: prints each verdict as it is reached, and gives the exit code. */
export async function presentDoctor(shell: Shell): Promise<number> {
  const { terminal } = shell;
  let faults = 0;
  for await (const { topic, verdict } of diagnose(shell)) {
    terminal.print(describe(topic, verdict, terminal));
    if (verdict.level === "fault") faults++;
  }
  terminal.print(`\n${faults === 0 ? "No faults" : counted(faults, "fault")}.`);
  return faults === 0 ? 0 : 1;
}

function describe(topic: string, { level, text, mend }: Verdict, terminal: Terminal): string {
  const [colour, sign] = SIGNS[level];
  const line = `${terminal.style(colour, sign)} ${topic.padEnd(TOPIC_WIDTH)} ${oneLine(text)}`;
  return mend ? `${line}\n${" ".repeat(TOPIC_WIDTH + 3)}${terminal.style("bold", oneLine(mend))}` : line;
}
