// Measures excerpts on a folder of labelled logs, and times a 50 MB log. docs/show.md has the method.
import { createReadStream, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { explainLog } from "../../src/logs/excerpt.ts";

/** For each log its signals, and for each signal its ranges of lines, counted from 1. */
type Labels = Record<string, [first: number, last: number][][]>;

const MEGABYTE = 1024 * 1024;
const COMPARED = 80;
const SHORTEST = 8;
const knowledge = { redact: (text: string) => text };

function comparable(line: string): string {
  return (
    line
      .replace(/^\ufeff?\d{4}-\S+Z /, "")
      // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it removes
      .replace(/(?:\x1b|\^\[)\[[\d;]*[A-Za-z]|##\[\w+\]/g, "")
      .replace(/\s+/g, " ")
      .trim()
      .slice(0, COMPARED)
  );
}

async function measure(folder: string, isVerbose: boolean): Promise<void> {
  const labels: Labels = JSON.parse(readFileSync(join(folder, "labels.json"), "utf8"));
  const total = { recall: 0, right: 0 };
  for (const [name, ranges] of Object.entries(labels)) {
    const lines = readFileSync(join(folder, name), "utf8").split("\n");
    const signals = ranges
      .map((signal) => signal.flatMap(([first, last]) => lines.slice(first - 1, last)))
      .map((signal) => signal.map(comparable).filter(({ length }) => length >= SHORTEST))
      .filter(({ length }) => length > 0);
    const { excerpt, why } = await explainLog(createReadStream(join(folder, name)), knowledge);
    const shown = new Set(excerpt.map(comparable));
    const missed = signals.filter((signal) => !signal.some((line) => shown.has(line)));
    const isRight = signals.flat().some((line) => why?.includes(line));
    total.recall += 1 - missed.length / signals.length;
    total.right += Number(isRight);
    console.log(
      `${signals.length - missed.length}/${signals.length} ${isRight ? "✓" : "✗"} ${name}: ${why?.slice(0, 100)}`,
    );
    if (!isVerbose) continue;
    for (const line of excerpt) console.log(`    | ${line.slice(0, 140)}`);
    for (const [line] of missed) console.log(`    missed: ${line}`);
  }
  const count = Object.keys(labels).length;
  console.log(`Recall ${Math.round((100 * total.recall) / count)}%, a right why for ${total.right} of ${count}`);
}

/** A fresh buffer for each chunk, as from a socket. One line in fifty hints at trouble. */
async function* largeLog(): AsyncIterable<Buffer> {
  const stamped = (text: string) => `2027-03-01T09:00:00.1234567Z ${text}\n`;
  const line = (index: number) =>
    index % 50 === 0
      ? `Error: connection ${index} was refused, trying again`
      : `\x1b[32m✓\x1b[0m test/orders/checkout.test.ts > adds item ${index} to the basket \x1b[2m3ms\x1b[0m`;
  const chunk = Buffer.from(Array.from({ length: 550 }, (_, index) => stamped(line(index))).join(""));
  for (let size = 0; size < 50 * MEGABYTE; size += chunk.length) yield Buffer.from(chunk);
  yield Buffer.from(
    ["FAIL test/pay.test.ts > refunds", "##[error]Process completed with exit code 1."].map(stamped).join(""),
  );
}

async function timeLargeLog(): Promise<void> {
  const [memory, processor, start] = [process.memoryUsage.rss(), process.cpuUsage(), performance.now()];
  const { why } = await explainLog(largeLog(), knowledge);
  const { user, system } = process.cpuUsage(processor);
  const times = `${Math.round(performance.now() - start)} ms (${Math.round((user + system) / 1000)} ms of CPU)`;
  const grown = Math.round((process.resourceUsage().maxRSS * 1024 - memory) / MEGABYTE);
  console.log(`A 50 MB log: ${times}, ${grown} MB more memory. Why: ${why}`);
}

const { values, positionals } = parseArgs({ allowPositionals: true, options: { verbose: { type: "boolean" } } });
// First, while the peak of memory is still its own.
await timeLargeLog();
for (const folder of positionals) await measure(folder, values.verbose ?? false);
