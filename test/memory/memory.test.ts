import { utimesSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { searchMemory } from "../../src/memory/search.ts";
import { sandbox } from "../support/index.ts";

const TODAY = "2027-03-31";

async function memory(files) {
  const box = await sandbox();
  for (const [file, content] of Object.entries(files)) box.write(`agent/${file}`, content);
  const search = (query) => searchMemory(box.path("agent"), query, TODAY).matches;
  return { box, search, texts: (query) => search(query).map(({ text }) => text) };
}

describe("search", () => {
  test("relevance halves every 30 days, and never in MEMORY.md", async () => {
    const names = ["2027-03-31", "2027-03-01", "2027-01-30-release", "2028-01-01", "undated"];
    const files = ["MEMORY.md", ...names.map((name) => `memory/${name}.md`)];
    const { box, search } = await memory(Object.fromEntries(files.map((file) => [file, "- staging is slow\n"])));
    for (const file of ["MEMORY.md", "memory/undated.md"]) {
      utimesSync(box.path("agent", file), new Date("2026-12-31"), new Date("2026-12-31"));
    }
    const matches = search("staging");
    const shares = files.map((file) => matches.find((match) => match.file === file).score / matches[0].score);
    expect(shares).toEqual([1, 1, 0.5, 0.25, 1, 0.125]);
  });

  test("more of the words rank higher, and filler words find nothing", async () => {
    const { texts } = await memory({
      "memory/2027-03-31.md": "- the staging key\n- the staging database\n- the weather\n",
      "memory/2022-03-31.md": "- database backups\n",
    });
    expect(texts("the staging database")).toEqual(["the staging database", "the staging key", "database backups"]);
  });

  const TYPED = [
    "# Notes\n<!-- a template's hint -->\n",
    "## Postgres\nWe pinned version 15,\nfor the extension.\n",
    "## Odds and ends\n* Café opens at nine\n  - and closes early\n* [x] Deployed the worker\n",
    "1. `retry_count` is ignored\n2. 数据库很慢\n",
    "```sh\n# rotate\nvault renew\n```\n",
    "## Ask about invoices",
  ].join("\n");

  describe.each([
    ["clean", TYPED],
    ["with a byte-order mark and CRLF", `\ufeff${TYPED.replaceAll("\n", "\r\n")}`],
    ["with trailing spaces", TYPED.replaceAll("\n", "  \n")],
  ])("a file typed by hand, %s", (_, content) => {
    test("gives each entry whole", async () => {
      const { texts } = await memory({ "MEMORY.md": content });
      expect(texts("POSTGRES")).toEqual(["We pinned version 15,\nfor the extension."]);
      expect(texts("cafe")).toEqual(["Café opens at nine\n- and closes early"]);
      expect(texts("deploy")).toEqual([expect.stringMatching(/Deployed the worker$/)]);
      expect(texts("retry_count")).toEqual(["`retry_count` is ignored"]);
      expect(texts("数据库")).toEqual(["数据库很慢"]);
      expect(texts("rotate")).toEqual(["```sh\n# rotate\nvault renew\n```"]);
      expect(texts("invoices")).toEqual(["Ask about invoices"]);
      expect(texts("hint (.*")).toEqual([]);
    });
  });

  test("a file that cannot be read is named, and the others are still searched", async () => {
    const { box } = await memory({
      "MEMORY.md": "- staging is slow\n",
      "memory/2027-03-01.md": Buffer.from("\ufeff- staging", "utf16le"),
    });
    const result = await box.run(["memory", "search", "staging", "--json"]);
    expect(result.json).toEqual([{ text: "staging is slow", file: "MEMORY.md", score: expect.any(Number) }]);
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining("2027-03-01.md is not UTF-8") });
  });
});

describe("add", () => {
  test("appends one entry to the log of the user's own day, without secrets", async () => {
    const config = { repos: [], timezone: "Asia/Tokyo", agentDir: "~/mine" };
    const box = await sandbox({ config, now: "2027-03-01T16:30Z" });
    const log = box.write(`${box.userHome}/mine/memory/2027-03-02.md`, "Typed by hand");
    await box.run(["memory", "add", `Rotated ${box.github.token}\n\n# not a heading`, "--kind", "error"]);
    expect(box.read(log)).toBe("Typed by hand\n- 01:30 [error] Rotated [secret]\n\n  # not a heading\n");
    expect((await box.run(["memory", "search", "rotated"])).stdout).toBe(
      "memory/2027-03-02.md: 01:30 [error] Rotated [secret]\n    # not a heading\n",
    );
  });

  test("--permanent appends to MEMORY.md, whose template finds nothing", async () => {
    const box = await sandbox({ now: "2027-03-01T09:00Z" });
    await box.run(["agent", "init"]);
    await box.run(["memory", "add", "Keep", "it", "short", "--permanent"]);
    const { json } = await box.run(["memory", "search", "short", "--json"]);
    expect(json).toMatchObject([{ text: "2027-03-01 Keep it short", file: "MEMORY.md" }]);
  });

  test.each([
    { parameters: ["a", "--kind", "mood"], config: "repos: []", says: "decision, learning, error" },
    { parameters: [" "], config: "repos: []", says: "The entry is empty." },
    { parameters: ["a"], config: "repos: []\nagentDirr: ~/mine", says: "Did you mean agentDir?" },
  ])("refuses, and writes nothing: $says", async ({ parameters, config, says }) => {
    const box = await sandbox({ config });
    const result = await box.run(["memory", "add", ...parameters]);
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(says) });
    expect(box.files()).toEqual(["config.yaml"]);
  });
});

test.each(["<!-- todo\n", "<details>\nOld notes\n</details>\n"])(
  "an entry added after %j is found by itself",
  async (before) => {
    const { box, texts } = await memory({ "MEMORY.md": before });
    await box.run(["memory", "add", "zebra", "--permanent"]);
    expect(texts("zebra")).toEqual([expect.stringMatching(/^[\d-]+ zebra$/)]);
  },
);
