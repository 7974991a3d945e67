import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { explainLog } from "../../src/logs/excerpt.ts";
import { seededRandom } from "../fakes/faults.ts";
import { EXIT_1, failedLog, filler, jobLog, step } from "./write.ts";

const WHY = "src/cart.ts(4,7): error TS2304: Cannot find name 'totl'.";

function explain(log, { size = 65536, redact = (text) => text, step } = {}) {
  const bytes = Buffer.from(log);
  async function* chunks() {
    for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
  }
  return explainLog(chunks(), { redact, step });
}

describe("what a tool prints", () => {
  // Output of work that went well, in words that could mislead.
  const harmless = [
    "Error: connect ECONNREFUSED 127.0.0.1:6379",
    "Failed to read the optional cache, going on without it",
    filler(150),
    filler(150, (index) => `Bundled chunk ${index} of the shop`),
  ].join("\n");
  const samples = readFileSync(new URL("tools.txt", import.meta.url), "utf8")
    .split(/^%% /m)
    .slice(1)
    .map((sample) => sample.trimEnd().split("\n"));

  test.each(samples)("%s", async (command, ...lines) => {
    const output = lines.map((line) => (line === "..." ? filler(300) : line.replace(/^(WHY|SEE) /, "")));
    const marked = (mark) =>
      lines.filter((line) => mark.test(line)).map((line) => line.slice(4).replace("##[error]", ""));
    const { excerpt, why } = await explain(failedLog([harmless, ...output].join("\n"), command));
    expect(why).toBe(marked(/^WHY /)[0].trim().replace(/\s+/g, " "));
    expect(marked(/^(WHY|SEE) /).filter((line) => !excerpt.includes(line))).toEqual([]);
    expect(excerpt.length).toBeLessThanOrEqual(30);
  });
});

describe("a job's steps", () => {
  test("the excerpt has the command and its output, and nothing of the steps around it", async () => {
    const log = jobLog(
      step("npm ci", "error: an optional package was skipped"),
      step("npx tsc", `\x1b[31m${WHY}\x1b[0m\n${EXIT_1}`),
      step("./upload-report", "Error: no report, and no matter"),
    );
    const expected = { why: WHY, excerpt: ["Run npx tsc", WHY, "Process completed with exit code 1."] };
    expect(await explain(log)).toEqual(expected);
    expect(await explain(log.replaceAll("\n", "\r\n"), { size: 7 })).toEqual(expected);
  });

  test("the step that GitHub names counts most, and else the first that failed", async () => {
    const log = jobLog(
      step("./optional", `Error: no cache here\n${EXIT_1}`),
      step("./build", `Error: no such target\n${EXIT_1}`),
    );
    expect((await explain(log)).why).toBe("Error: no cache here");
    expect((await explain(log, { step: "Run ./build" })).why).toBe("Error: no such target");
  });

  test("an error mark in a step that passed does not hide the step that failed", async () => {
    const log = jobLog(step("./advise", `##[error]${WHY}`), step("./ship", `fatal: no such remote\n${EXIT_1}`));
    expect((await explain(log)).why).toBe("fatal: no such remote");
  });

  test("a group whose name starts with Run is no step", async () => {
    expect((await explain(failedLog(`##[group]Run the checks\n${WHY}\n##[endgroup]`))).why).toBe(WHY);
  });

  test.each([
    "Input required and not supplied: path",
    "The action 'Run the suite' has timed out after 10 minutes.",
    "The operation was canceled.",
    "Path does not exist: dist",
    "Downloading the toolchain took too long",
    "Process completed with exit code 137.",
  ])("the runner's own word is the why: %s", async (message) => {
    expect((await explain(jobLog(step("./work", `${filler(50)}\n##[error]${message}`)))).why).toBe(message);
  });

  test("where no line has a known form, the last one is the why", async () => {
    expect((await explain(failedLog("Read 212 packages\nshop-kit is under the SSPL"))).why).toBe(
      "shop-kit is under the SSPL",
    );
  });

  test("an exit code is never the why, but a script's own condition is", async () => {
    expect((await explain(failedLog(filler(5)))).why).toBeNull();
    const gate = await explain(failedLog("", 'if [ "failure" != success ]; then\n  exit 1\nfi'));
    expect(gate.why).toBe('Run if [ "failure" != success ]; then');
    expect(gate.excerpt).toContain("  exit 1");
  });

  test("the first of 20,000 errors and their count both survive, in the log's order", async () => {
    const error = (index) => `src/file${index}.ts(1,1): error TS2304: Cannot find name 'name${index}'.`;
    const { why, excerpt } = await explain(failedLog(`${filler(20_000, error)}\nFound 20000 errors.`));
    expect([why, excerpt[1], excerpt.at(-2)]).toEqual([error(0), error(0), "Found 20000 errors."]);
  });

  test("a progress bar leaves its last state, and a long line is cut", async () => {
    const { excerpt } = await explain(failedLog(`10%\r50%\rfetched all\nError: ${"word ".repeat(900)}`));
    expect([excerpt[1], excerpt[2].length <= 300, excerpt[2].at(-1)]).toEqual(["fetched all", true, "…"]);
  });
});

describe("bad input gives no why", () => {
  const random = seededRandom(1);
  const whole = failedLog(`Error: a test logged this\n${filler(20)}`);
  test.each([
    ["empty", ""],
    ["binary", Buffer.from(Array.from({ length: 20_000 }, () => random() * 256))],
    ["one huge line", `Error: ${"no end ".repeat(500_000)}`],
    ["a huge line in a step", failedLog(`Error: ${"no end ".repeat(50_000)}`)],
    ["cut", whole.slice(0, whole.indexOf("ok 10"))],
    ["full of escapes", failedLog(filler(500, () => "\x1b[2K\x1b[1A\x1b]0;error: title\x07\x1b[31m".repeat(70)))],
    ["a web page", "<!doctype html><title>Error</title><p>Sign in failed</p>"],
  ])("%s", async (_, log) => {
    const { why, excerpt } = await explain(log);
    expect(why).toBeNull();
    expect(excerpt.filter((line) => /[^\P{Cc}\t]/u.test(line) || line.length > 300)).toEqual([]);
  });
});

describe("secrets", () => {
  test("are hidden before a line is cut, also among escapes", async () => {
    const redact = (text) => text.replaceAll("plain-words-here", "[secret]");
    const lines = [`Error: ${"a ".repeat(142)}plain-words-here and more`, "Error: password=\x1b[1mhunter2\x1b[0m"];
    const result = await explain(failedLog(lines.join("\n")), { redact });
    expect(JSON.stringify(result)).not.toMatch(/plain|hunter/);
    expect(result.excerpt).toContain("Error: password=[secret]");
  });

  test("no line of a private key is kept", async () => {
    const key = [
      "-----BEGIN OPENSSH PRIVATE KEY-----",
      "AAAAAAAAbodyAAAA",
      "AAAAbody==",
      "-----END OPENSSH PRIVATE KEY-----",
    ];
    const { excerpt } = await explain(failedLog([...key, "Error: the key was refused"].join("\n")));
    expect(excerpt.join()).not.toContain("body");
    expect(excerpt).toContain("Error: the key was refused");
  });
});
