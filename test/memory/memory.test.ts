import { execFileSync } from "node:child_process";
import { statSync, symlinkSync, utimesSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { addEntry, recentLogFiles } from "../../src/memory/logs.ts";
import { searchMemory } from "../../src/memory/search.ts";
import { sandbox } from "../support/index.ts";

const TODAY = "2027-03-31";

const list = (...items) => items.map((item) => `- ${item}\n`).join("");

async function memory(files) {
  const box = await sandbox();
  for (const [file, content] of Object.entries(files)) box.write(`agent/${file}`, content);
  const search = (query) => searchMemory(box.path("agent"), { query, today: TODAY }).matches;
  return { box, search, texts: (query) => search(query).map(({ text }) => text) };
}

describe("search", () => {
  test("of equal matches the permanent one comes first, then the newest, and age costs little", async () => {
    const names = ["2027-03-31", "2027-03-01", "old/2027-01-30-release", "undated", "2017-01-02", "2017-01-01"];
    const files = ["MEMORY.md", ...names.map((name) => `memory/${name}.md`)];
    const { box, search } = await memory(Object.fromEntries(files.map((file) => [file, "- 09:30 staging is slow\n"])));
    box.write("agent/MEMORY.md", "- 2020-01-01 [learning] staging is slow\n");
    utimesSync(box.path("agent/memory/undated.md"), new Date("2026-12-31"), new Date("2026-12-31"));
    const matches = search("staging");
    expect(matches.map(({ file }) => file)).toEqual(files);
    expect(matches.at(-1).score / matches[0].score).toBeGreaterThan(0.88);
  });

  test("of equal matches in one log the later comes first", async () => {
    const { texts } = await memory({ "memory/2027-03-31.md": "- 09:00 staging is down\n- 10:00 staging is up\n" });
    expect(texts("staging")).toEqual(["10:00 staging is up", "09:00 staging is down"]);
  });

  test("an old entry with all the words beats fresh ones with some", async () => {
    const old = `To rotate the staging key, ${"first ask the vault and then wait for it, ".repeat(5)}and restart`;
    const { texts } = await memory({
      "memory/2026-09-30.md": list(old),
      "memory/2027-03-31.md": list(...Array.from({ length: 25 }, (_, n) => `staging staging ${n}`), "a key", "rotate"),
    });
    expect(texts("rotate staging key")[0]).toBe(old);
  });

  test.each([
    ["subscriptions", "The subscription lapsed", "The subject lapsed"],
    ["deploying", "We deploy at noon", "We depend on it"],
    ["deployment", "It deployed", "It deprecated"],
    ["tried", "We try again", "A triangle"],
    ["buy", "Bought a domain", "Built a domain"],
    ["wrote", "Writing the docs", "Wrong docs"],
    ["postgres", "PostgreSQL is pinned", "The post is pinned"],
    ["art", "Art matters", "Start here"],
    ["yaml", "See config.yaml", "See config.json"],
    ["Ｄｏｃｋｅｒ", "使用Docker部署", "使用虚拟机部署"],
    ["トークン", "アクセストークンを更新した", "トーストとクーポンを表示する"],
    ["ﾄｰｸﾝ", "トークンが切れた", "トークを聞いた"],
    ["トークンの更新", "トークンを更新した", "クーポンの表示"],
    ["数据库", "我们的数据库很慢", "我们的网站很慢"],
    ["ฐานข้อมูล", "วันนี้ฐานข้อมูลช้ามาก", "วันนี้อากาศดีมาก"],
    ["ทำงาน", "ระบบทำงานปกติ", "ระบบล่มอีกแล้ว"],
    ["배포", "오늘 배포를 했다", "오늘 회의를 했다"],
    ["Ключ", "Сменили ключи", "Сменили замок"],
    ["the who", "Saw The Who", "Saw a band"],
  ])("%s finds %j and not its neighbour", async (query, wanted, other) => {
    const { texts } = await memory({ "memory/2027-03-31.md": list(other, wanted, other) });
    expect(texts(query)).toEqual([wanted]);
  });

  test.each([
    ["Which database did Bo choose for the importer?", "Bo: SQLite in the end, since one writer is enough."],
    ["When did Ana buy her bicycle?", "Ana: I bought a second-hand bicycle last Sunday."],
    ["What was Bo worried about in January?", "Bo: The audit worries me."],
    ["What is Ana's dog called?", "Ana: Pepper, after the colour of her ears."],
  ])("a whole question finds its answer in a conversation: %s", async (question, answer) => {
    const chatter = [
      "Ana: Good morning, Bo!",
      "Bo: Morning. What did you do?",
      "Ana: Not much, and you?",
      "Bo: The same.",
    ];
    const { texts } = await memory({
      "memory/2027-01-10.md": list(
        ...chatter,
        "Ana: Have you chosen a database for the importer?",
        "Bo: SQLite in the end, since one writer is enough.",
        ...chatter,
        "Bo: The audit worries me.",
      ),
      "memory/2027-02-14.md": list(
        "Ana: I bought a second-hand bicycle last Sunday.",
        ...chatter,
        "Bo: What a fine dog! What do you call her?",
        "Ana: Pepper, after the colour of her ears.",
      ),
      "memory/2027-03-30.md": list(
        ...chatter,
        "Bo: The rent worries me.",
        "Bo: So does my cough, it worried me.",
        ...chatter,
      ),
    });
    expect(texts(question).slice(0, 2)).toContain(answer);
  });

  test("the journal is searched only when asked for, and more matches are mentioned", async () => {
    const { box } = await memory({
      "memory/projects/x.md": list("zebra one", "zebra two"),
      "journal/2027-03-01.md": "## Note · 19:10\n\nzebra three\n\n<!-- telegram 1/2/3 -->\n",
    });
    const all = await box.run(["memory", "search", "zebra", "--journal", "--json"]);
    expect(all.json.map(({ text }) => text).sort()).toEqual(["zebra one", "zebra three", "zebra two"]);
    expect(all.stderr).toBe("");
    expect(await box.run(["memory", "search", "zebra", "--limit", "1", "--json"])).toMatchObject({
      code: 0,
      json: [{ file: "memory/projects/x.md" }],
      stderr: expect.stringContaining("1 more entry matches"),
    });
  });

  test("links are followed once and never to the journal, and what is no text is named", async () => {
    const { box } = await memory({
      "memory/a/note.md": "zebra",
      "memory/huge.md": "zebra ".repeat(200_000),
      "memory/binary.md": "zebra\0\0",
      "memory/photo.png": Buffer.from([137, 80, 0, 255]),
      "memory/.trash/old.md": "zebra",
      "journal/2027-03-01.md": "zebra",
      "../vault/linked.txt": "zebra",
    });
    const links = { "a/loop": "..", up: "..", root: "/", diary: "../journal", "day.md": "../journal/2027-03-01.md" };
    for (const [name, target] of Object.entries({
      ...links,
      "0.md": "a/note.md",
      vault: "../../vault",
      self: "self",
    })) {
      symlinkSync(target, box.path("agent/memory", name));
    }
    execFileSync("mkfifo", [box.path("agent/memory/pipe.md")]);
    const { matches, faults } = searchMemory(box.path("agent"), { query: "zebra", today: TODAY });
    expect(matches.map(({ file }) => file).sort()).toEqual(["memory/a/note.md", "memory/vault/linked.txt"]);
    expect(faults.join("\n")).toMatch(
      /^.*self cannot be read.*\n.*binary\.md is not UTF-8.*\n.*huge\.md.*limit of 1 MB\.$/,
    );
  });

  test("a query past the limit is refused, and one without words finds nothing", async () => {
    const { texts } = await memory({ "MEMORY.md": "- a (b) [c] ½\n" });
    expect(() => texts("word ".repeat(201))).toThrow("limit of 1000");
    expect([texts(""), texts("?! \\ [")]).toEqual([[], []]);
    expect(texts("½")).toHaveLength(1);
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

test("a day's logs are all the files whose names start with its date", async () => {
  const recent = [
    "2027-03-30.md",
    "daily/2027-03-30-ci.md",
    "2027-03-31.md",
    "2027-03-31-2.md",
    "2027-03-31-importer.md",
  ];
  const others = ["2027-03-29.md", "2027-03-31.json", "before-2027-03-31.md"];
  const { box } = await memory(Object.fromEntries([...recent, ...others].map((name) => [`memory/${name}`, "- a"])));
  expect(recentLogFiles(box.path("agent"), TODAY)).toEqual(recent.map((name) => `memory/${name}`));
});

describe("add", () => {
  test("goes on in a new log when today's is full, and refuses to overfill MEMORY.md", async () => {
    const full = "- filler\n".repeat(111_111);
    const { box, search } = await memory({ "memory/2027-03-31.md": full, "MEMORY.md": full });
    const add = (permanent) =>
      addEntry(box.path("agent"), { text: "zebra", permanent }, { date: TODAY, clock: "09:00" });
    add(false);
    expect(() => add(true)).toThrow("limit of 1 MB");
    expect(statSync(box.path("agent/MEMORY.md")).size).toBe(full.length);
    expect(search("zebra")).toMatchObject([{ file: "memory/2027-03-31-2.md" }]);
  });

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

test.each(["<!-- todo\n", "```sh\nls\n", "<details>\nOld notes\n</details>\n"])(
  "an entry added after %j is found by itself",
  async (before) => {
    const { box, texts } = await memory({ "MEMORY.md": before });
    addEntry(box.path("agent"), { text: "zebra", permanent: true }, { date: TODAY });
    expect(texts("zebra")).toEqual([expect.stringMatching(/^[\d-]+ zebra$/)]);
  },
);
