import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { PROJECT } from "./support/index.ts";

/** Top to bottom, as docs/architecture.md draws them. */
const ROWS = [
  ["cli"],
  ["mcp", "hooks"],
  ["setup"],
  ["app"],
  ["checks", "channels"],
  ["report"],
  ["github", "workspace", "agents", "memory", "tasks", "model", "schedule", "logs"],
  ["ledger", "config"],
  ["system"],
];

const rowOf = (folder) => ROWS.findIndex((row) => row.includes(folder));
const folderOf = (file) => file.split("/")[0];
const files = readdirSync(join(PROJECT, "src"), { recursive: true }).filter((file) => file.endsWith(".ts"));
const sourceOf = (file) => readFileSync(join(PROJECT, "src", file), "utf8");

function importsOf(file) {
  return [...sourceOf(file).matchAll(/(?:from |import\()"(\.[^"]+\.ts)"/g)].map(([, path]) =>
    join(dirname(file), path),
  );
}

test("a folder imports only from the rows below it", () => {
  const imports = files.flatMap((file) => importsOf(file).map((target) => [file, target]));
  const crossing = imports.filter(([file, target]) => folderOf(file) !== folderOf(target));
  expect(files.filter((file) => rowOf(folderOf(file)) === -1)).toEqual([]);
  expect(crossing.length).toBeGreaterThan(100);
  expect(crossing.filter(([file, target]) => rowOf(folderOf(target)) <= rowOf(folderOf(file)))).toEqual([]);
});

test("every source file is reached from the command line", () => {
  const reached = new Set(["cli/start.ts"]);
  for (const file of reached) for (const target of importsOf(file)) reached.add(target);
  expect(files.filter((file) => !reached.has(file))).toEqual([]);
});

test("only the adapters print, prompt or set an exit code", () => {
  const printing =
    /console\.|std(out|err)\.write|process\.(stdout|stderr|exit\(|exitCode)|writeSync\([12],|terminal\.(print|warn|json)|@clack/;
  const printers = files.filter((file) => printing.test(sourceOf(file)));
  expect(printers).toContain("cli/main.ts");
  expect(printers.filter((file) => !["cli", "mcp", "hooks"].includes(folderOf(file)))).toEqual([]);
});

test("signals are combined only where their sources are kept alive", () => {
  expect(files.filter((file) => sourceOf(file).includes("AbortSignal.any"))).toEqual(["system/signals.ts"]);
});
