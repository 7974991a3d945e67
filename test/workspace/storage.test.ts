import { appendFileSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, test } from "vitest";
import { findHome } from "../../src/config/home.ts";
import { clearBlocker, openBlockers } from "../../src/workspace/blockers.ts";
import { Board } from "../../src/workspace/board.ts";
import { claimWork } from "../../src/workspace/claims.ts";
import { readHistory, readInbox } from "../../src/workspace/messages.ts";
import { shownNames } from "../../src/workspace/names.ts";
import { parseReference } from "../../src/workspace/reference.ts";
import { tellWorkspace } from "../../src/workspace/tell.ts";
import { DAY, PROJECT, sandbox } from "../support/index.ts";
import { FILE } from "./board-box.ts";

const NOW = Date.parse("2027-03-01T09:00Z");

async function setUp() {
  const box = await sandbox();
  const home = findHome(box.env);
  const texts = (messages) => messages.map(({ text }) => text);
  return {
    box,
    home,
    record: (action, at = NOW) => new Board(home).record(action, at),
    history: () => texts(readHistory(new Board(home), Number.POSITIVE_INFINITY).messages),
    unread: (id) => texts(readInbox(new Board(home), id, NOW).messages),
    folder(path) {
      mkdirSync(join(box.root, path), { recursive: true });
      return join(box.root, path);
    },
  };
}

function posts(texts) {
  const entries = texts.map((text, index) => ({ v: 1, id: `post-${index}`, at: NOW, type: "post", by: "a", text }));
  return entries.map((entry) => `\n${JSON.stringify(entry)}\n`).join("");
}

const numbered = (count) => Array.from({ length: count }, (_, index) => `${index} ${"é🚧".repeat(index % 90)}`);

describe("the file", () => {
  test("the sample of version 1 opens", async () => {
    const { box, home, unread } = await setUp();
    box.write(FILE, readFileSync(join(PROJECT, "test/samples/board-v1.jsonl")));
    expect(new Board(home).workspaces()).toMatchObject([
      { name: "app-2", claims: [{ work: "acme/app#23" }], blocker: { reason: "needs the staging key" } },
      { name: "app-1", claims: [], blocker: null },
    ]);
    expect(unread("app-2")).toEqual(["needs the new API (acme/api#7 is closed)", "it is in the vault"]);
  });

  test("a write torn at any byte costs neither the message before it nor the one after", async () => {
    const { box, record, history } = await setUp();
    const whole = Buffer.from(posts(["before", "torn 🚧"]));
    for (let length = posts(["before"]).length; length < whole.length - 1; length++) {
      box.write(FILE, whole.subarray(0, length));
      record({ type: "post", by: "b", text: "after" });
      expect(history()).toEqual(["before", "after"]);
    }
  });

  test("a long board reads back whole and in order, even around a line longer than one read", async () => {
    const { box, history } = await setUp();
    const texts = [...numbered(3000), "🚧".repeat(200_000), "last"];
    box.write(FILE, posts(texts));
    expect(history()).toEqual(texts);
  });
});

describe("the summary in state/", () => {
  async function summarised() {
    const board = await setUp();
    board.record({ type: "block", by: "a", text: "stuck" });
    appendFileSync(board.box.path(FILE), posts(numbered(300)));
    board.record({ type: "post", by: "a", text: "one more" });
    return { ...board, reasons: () => openBlockers(new Board(board.home)).map(({ reason }) => reason) };
  }

  test("spares a beat the entries that it covers", async () => {
    const { box, record, reasons } = await summarised();
    box.write(FILE, box.read(FILE).replace('"v":2', '"v":"never read"'));
    record({ type: "block", by: "b", text: "also stuck" });
    expect(reasons()).toEqual(["stuck", "also stuck"]);
  });

  test.each([
    ["cut short", (copy) => copy.slice(0, 60)],
    ["without its members", (copy) => JSON.stringify({ ...JSON.parse(copy), members: undefined })],
    ["of another version", (copy) => JSON.stringify({ ...JSON.parse(copy), version: 9, members: [] })],
  ])("is ignored when %s", async (_, damage) => {
    const { box, reasons } = await summarised();
    box.write("state/board.json", damage(box.read("state/board.json")));
    expect(reasons()).toEqual(["stuck"]);
  });

  test("does not outlive the board", async () => {
    const { box, record, reasons } = await summarised();
    rmSync(box.path("board"), { recursive: true });
    record({ type: "block", by: "b", text: "new board" });
    expect(reasons()).toEqual(["new board"]);
  });
});

describe("blockers", () => {
  test("clearing ends one raising, tells the workspace once, and spares a later one", async () => {
    const { home, record, unread } = await setUp();
    record({ type: "block", by: "a", text: "first", on: { repo: "acme/app", number: 3 } });
    const [first] = openBlockers(new Board(home));
    expect(first).toMatchObject({ workspaceId: "a", since: NOW, on: { repo: "acme/app", number: 3 } });
    clearBlocker(new Board(home), first, "acme/app#3 is closed", NOW);
    expect(openBlockers(new Board(home))).toEqual([]);

    record({ type: "block", by: "a", text: "second" });
    clearBlocker(new Board(home), first, "acme/app#3 is closed", NOW);
    expect(openBlockers(new Board(home))).toMatchObject([{ reason: "second" }]);
    expect(unread("a")).toEqual(["first (acme/app#3 is closed)"]);
  });

  test("a clone is deleted when it is absent, not when it cannot be looked at", async () => {
    const { box, home, record, folder } = await setUp();
    const loop = join(box.root, "loop");
    symlinkSync(loop, loop);
    for (const by of [folder("here"), join(box.root, "gone"), join(loop, "hidden"), "named"]) {
      record({ type: "block", by, text: "stuck" });
    }
    const deleted = openBlockers(new Board(home)).map(({ workspaceId, state }) => [
      basename(workspaceId),
      state === "gone",
    ]);
    expect(Object.fromEntries(deleted)).toEqual({ here: false, gone: true, hidden: false, named: false });
  });

  test.for(["mnt", "Volumes/Work"])("a clone is not deleted while no disk is mounted at %s", async (place) => {
    const { box, home, record, folder } = await setUp();
    folder("mnt");
    const disk = join(box.root, place);
    record({ type: "block", by: join(disk, "app"), text: "stuck", disk });
    expect(openBlockers(new Board(home))).toMatchObject([{ state: "standing" }]);
    expect(new Board(home).find("app")).toEqual([join(disk, "app")]);
  });

  test("a board that cannot be read is a fault, not an empty board", async () => {
    const { box, home } = await setUp();
    mkdirSync(box.path(FILE), { recursive: true });
    box.write(`${FILE}/inside`, "");
    expect(() => openBlockers(new Board(home))).toThrow(/entries\.jsonl cannot be read/);
  });
});

describe("claims", () => {
  test("of two that both saw the work free, the second loses and leaves no trace", async () => {
    const { home, history } = await setUp();
    const [one, other] = [new Board(home), new Board(home)];
    expect(claimWork(one, "a", "login", false, NOW).won).toBe(true);
    expect(claimWork(other, "b", "Login", false, NOW)).toMatchObject({ won: false, previous: { holder: "a" } });
    expect(history()).toEqual(["login"]);
  });

  test("a forced claim tells the holder it really took the work from", async () => {
    const { home, unread } = await setUp();
    claimWork(new Board(home), "a", "login", false, NOW);
    const [one, other] = [new Board(home), new Board(home)];
    claimWork(one, "b", "login", true, NOW);
    expect(claimWork(other, "c", "login", true, NOW)).toMatchObject({ won: true, previous: { holder: "b" } });
    expect([unread("a"), unread("b"), unread("c")]).toEqual([["login"], ["login"], []]);
  });

  test("work held by a deleted clone is free", async () => {
    const { box, home } = await setUp();
    claimWork(new Board(home), join(box.root, "gone"), "login", false, NOW);
    expect(claimWork(new Board(home), "b", "login", false, NOW).won).toBe(true);
  });
});

describe("the inbox", () => {
  test("a newcomer gets what was addressed to it, and a day of what everyone was told", async () => {
    const { record, unread, folder } = await setUp();
    record({ type: "post", by: "a", to: "App-2", text: "waiting for you" }, NOW - 90 * DAY);
    record({ type: "post", by: "a", text: "older news" }, NOW - 9 * DAY);
    record({ type: "post", by: "a", text: "old news" }, NOW - 2 * DAY);
    record({ type: "post", by: "a", to: "c", text: "for another" });
    record({ type: "post", by: "a", text: "recent" }, NOW - DAY / 2);
    expect(unread(folder("app-2"))).toEqual(["waiting for you", "recent"]);
  });

  test("a long one comes in pages that miss nothing", async () => {
    const { box, home, record, unread } = await setUp();
    const texts = numbered(1200);
    box.write(FILE, posts(texts));
    const { messages, remaining, readUpTo } = readInbox(new Board(home), "b", NOW);
    expect([messages.length, remaining]).toEqual([1000, 200]);
    record({ type: "read", by: "b", upTo: readUpTo });
    expect(unread("b")).toEqual(texts.slice(1000));
  });
});

describe("telling a workspace", () => {
  test("a repeated message is applied once", async () => {
    const { home, record, unread, folder } = await setUp();
    const clone = folder("My App");
    record({ type: "block", by: clone, text: "stuck" });
    for (const key of ["1", "1", "2"]) {
      expect(tellWorkspace(home, { name: "my-app", text: key, key }, NOW)).toEqual({ outcome: "told", name: "My App" });
    }
    expect(unread(clone)).toEqual(["1", "2"]);
  });

  test("an unknown or ambiguous name is reported with the choices, and nothing is stored", async () => {
    const { home, record, history, folder } = await setUp();
    for (const by of [folder("one/app"), folder("two/app"), "site"]) record({ type: "post", by, text: "hello" });
    const tell = (name) => tellWorkspace(home, { name, text: "go", key: name }, NOW);
    expect(tell("app")).toEqual({ outcome: "ambiguous", names: ["one/app", "two/app"] });
    expect(tell("api")).toEqual({ outcome: "unknown", names: ["one/app", "two/app", "site"] });
    expect(history()).not.toContain("go");
  });
});

test.each([
  { ids: ["/a/app", "/a/site"], shown: ["app", "site"] },
  { ids: ["/a/x/app", "/b/x/app", "/b/y/app"], shown: ["a/x/app", "b/x/app", "y/app"] },
  { ids: ["App", "/a/app"], shown: ["App", "a/app"] },
  { ids: ["/app", "/a/app"], shown: ["/app", "a/app"] },
])("$ids are shown as $shown", ({ ids, shown }) => {
  expect([...shownNames(ids).values()]).toEqual(shown);
});

test.each([
  ["acme/app#23", { repo: "acme/app", number: 23 }],
  [" acme/app #23 ", { repo: "acme/app", number: 23 }],
  ["https://github.com/acme/app/pull/23/files#r1", { repo: "acme/app", number: 23 }],
  ["https://git.example.com/acme/app/issues/23", { repo: "acme/app", number: 23 }],
  ["#23", null],
  ["acme/app", null],
  ["acme/app#0", null],
  ["acme/app#99999999999", null],
])("the reference %s", (text, expected) => {
  expect(parseReference(text)).toEqual(expected);
});
