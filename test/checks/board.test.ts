import { appendFileSync, copyFileSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { block, unblock } from "../../src/app/board/blockers.ts";
import { claim, done } from "../../src/app/board/claims.ts";
import { inbox, post } from "../../src/app/board/messages.ts";
import { workspaces } from "../../src/app/board/views.ts";
import { board as check } from "../../src/checks/board.ts";
import { loadLedger, saveLedger } from "../../src/ledger/store.ts";
import { auditBoard } from "../../src/workspace/audit.ts";
import { tellWorkspace } from "../../src/workspace/tell.ts";
import { DAY, PROJECT, sandbox } from "../support/index.ts";
import { boardIn, entries, FILE, git } from "../workspace/board-box.ts";
import { watching } from "./watch.ts";

async function setUp() {
  const world = await watching({ repos: [] });
  const board = boardIn(world.box);
  const path = board.clone("app-2");
  /** As after a message that was delivered. */
  function deliver() {
    const ledger = loadLedger(board.home);
    const findings = ledger.findings.map((entry) => ({ ...entry, told: entry.finding.marks }));
    saveLedger(board.home, { ...ledger, findings });
  }
  async function beat(options = {}) {
    const seen = await world.beat(options);
    const mail = seen.inspections.flatMap((each) => each.mail ?? []).map(({ from, text }) => `${from}: ${text}`);
    return { ...seen, mail, endings: seen.ended.map(({ dropped }) => dropped ?? "resolved") };
  }
  const told = async () => {
    const seen = await beat();
    deliver();
    return seen;
  };
  return { ...world, ...board, path, agent: board.at(path), beat, told };
}

const filler = (count) => entries(Array.from({ length: count }, () => ({ type: "post", by: "a", text: "hello" })));

describe("a blocker", () => {
  test("keeps its key and mark, needs no network, and is resolved by unblock or done", async () => {
    const { agent, path, beat, told, github, at } = await setUp();
    for (const end of [unblock, done]) {
      block(agent, "needs a key");
      const marks = [workspaces(at())[0].blocker.id];
      const seen = await told();
      expect(seen.findings).toMatchObject([{ key: `workspace:${path}`, marks, detail: "needs a key" }]);
      end(agent);
      expect(await beat()).toMatchObject({ findings: [], unchecked: [], endings: ["resolved"] });
    }
    expect(github.requests).toEqual([]);
  });

  test("that ended before any beat is not told, nor the one that it replaced", async () => {
    const { agent, beat } = await setUp();
    block(agent, "first");
    block(agent, "second");
    unblock(agent);
    expect((await beat()).findings).toEqual([]);
  });

  test("is told although its worktree was removed before the beat, and then dropped", async () => {
    const box = await sandbox({ config: { repos: [] } });
    const main = await box.clone("app");
    await git(box, main, "commit", "--allow-empty", "-m", "Start");
    await git(box, main, "worktree", "add", "../fix");
    block(boardIn(box).at(join(box.userHome, "fix")), "needs the staging key");
    await git(box, main, "worktree", "remove", "../fix");

    expect((await box.check()).json.status).toBe("alert");
    expect(box.telegram.messages.at(-1).text).toContain("needs the staging key · its clone is gone");
    const next = (await box.check()).json;
    expect(next).toMatchObject({ status: "clear", resolved: [], dropped: [{ reason: "its clone was deleted" }] });
  });

  test("of a clone that is gone stays until a message has delivered it", async () => {
    const { agent, path, beat, told } = await setUp();
    block(agent, "needs a key");
    rmSync(path, { recursive: true });
    for (const run of [beat, beat, told]) expect((await run()).findings).toHaveLength(1);
    expect((await beat({ dryRun: true })).endings).toEqual(["its clone was deleted"]);
    expect((await beat()).endings).toEqual(["its clone was deleted"]);
    expect((await beat()).findings).toEqual([]);
  });

  test("of an earlier clone at the same path is told, whatever the new one does", async () => {
    const { agent, clone, beat, told, unread, path } = await setUp();
    block(agent, "needs a key");
    clone("app-2");
    done(agent);
    expect((await told()).lines).toEqual(["workspace app-2 · needs a key · its clone is gone"]);
    expect((await beat()).endings).toEqual(["its clone was deleted"]);
    expect(unread(path)).toEqual([]);
  });

  test("does not hide an untold first one, and does not repeat a told one", async () => {
    const { agent, beat, told } = await setUp();
    block(agent, "first");
    block(agent, "second");
    for (const run of [beat, told]) expect((await run()).lines).toEqual(["workspace app-2 · second · earlier: first"]);
    expect(await told()).toMatchObject({ lines: ["workspace app-2 · second"], endings: [] });
    block(agent, "third");
    expect((await told()).lines).toEqual(["workspace app-2 · third"]);
  });

  test("shows 1,000 characters of each reason, over as many beats as that takes", async () => {
    const { agent, told } = await setUp();
    for (const letter of "abc") block(agent, letter.repeat(1000));
    expect((await told()).findings[0].detail).toBe(`${"c".repeat(1000)} · earlier: ${"a".repeat(1000)}`);
    expect((await told()).findings[0].detail).toBe(`${"c".repeat(1000)} · earlier: ${"b".repeat(1000)}`);
    block(agent, "d".repeat(1001));
    expect((await told()).findings[0].detail).toBe(`${"d".repeat(999)}…`);
  });

  test("that 0.1.0 replaced is not brought back", async () => {
    const { box, beat } = await setUp();
    box.write(
      FILE,
      entries(
        ["old", "new"].map((text) => ({ type: "block", by: "a", text })),
        { v: 1 },
      ),
    );
    expect((await beat()).findings).toMatchObject([{ detail: "new", marks: ["entry-1"] }]);
  });

  test("is resolved when what it waits on is closed, but a dry run leaves the board alone", async () => {
    const { box, agent, path, repo, beat, unread } = await setUp();
    const pull = repo.pull();
    block(agent, "needs a key", { on: "#1" });
    expect((await beat()).lines).toEqual(["workspace app-2 · needs a key · waits on acme/app#1"]);
    pull.merge();
    const before = box.read(FILE);
    expect((await beat({ dryRun: true })).endings).toEqual(["resolved"]);
    expect(box.read(FILE)).toBe(before);
    expect((await beat()).endings).toEqual(["resolved"]);
    expect(unread(path)).toEqual(["needs a key (acme/app#1 is closed)"]);
  });

  test("stands where what it waits on cannot be seen", async () => {
    const { agent, beat } = await setUp();
    block(agent, "needs a key", { on: "acme/app#1" });
    expect((await beat()).lines).toEqual([expect.stringContaining("waits on acme/app#1 · Not found on GitHub")]);
  });

  test("is answered once its agent has read the answer, and is news again if that did not help", async () => {
    const { agent, home, path, told, clock } = await setUp();
    block(agent, "which database?");
    const [mark] = (await told()).marks;
    tellWorkspace(home, { id: path, text: "about another", key: "1", about: "other" }, clock.now());
    inbox(agent).markRead();
    tellWorkspace(home, { id: path, text: "SQLite", key: "2", about: mark }, clock.now());
    expect((await told()).findings[0].isAnswered).toBeFalsy();
    inbox(agent).markRead();
    expect((await told()).findings[0].isAnswered).toBe(true);
    block(agent, "which database?");
    const again = await told();
    expect(again.findings[0].isAnswered).toBeFalsy();
    expect(again.marks).not.toContain(mark);
  });
});

describe("a board that cannot be trusted", () => {
  const moved = (box) => renameSync(box.path("board"), box.path("elsewhere"));
  const harms = {
    "a stray quote": [({ edit }) => edit("needs a key", 'needs a" key'), "Line 4 of"],
    "a lost brace": [({ edit }) => edit('key"}', 'key"'), "Repair or delete that line"],
    "a misspelt field": [({ edit }) => edit('"type":"block"', '"typo":"block"'), "Line 4 of"],
    "a newer version": [({ edit }) => edit('"v":2', '"v":9'), "Upgrade heartbeat"],
    "a link to an absent disk": [
      ({ box }) => {
        moved(box);
        symlinkSync(join(box.root, "disk/board"), box.path("board"));
      },
      "leads nowhere",
    ],
    "a conflict copy": [
      ({ box }) => {
        renameSync(box.path(FILE), box.path("board/entries.sync-conflict-20270301-090000-ABCDEFG.jsonl"));
        box.write(FILE, "");
      },
      "conflict copy",
    ],
    "only a conflict copy": [
      ({ box }) => renameSync(box.path(FILE), box.path("board/entries 2.jsonl")),
      "conflict copy",
    ],
  };

  test.each(Object.keys(harms))("is unchecked with %s, even in lines already summed up, until mended", async (name) => {
    const world = await setUp();
    const { box, agent, beat, told } = world;
    const [harm, says] = harms[name];
    block(agent, "needs a key");
    appendFileSync(box.path(FILE), filler(300));
    const { marks } = await told();
    expect(box.exists("state/board.json")).toBe(true);
    const whole = box.read(FILE);

    harm(world);
    for (const _ of [1, 2]) {
      const { unchecked, endings } = await beat();
      expect([endings, unchecked]).toMatchObject([[], [{ check: "blockers", needsUser: true }]]);
      expect(`${unchecked[0].reason} ${unchecked[0].mend}`).toContain(says);
    }
    rmSync(box.path("board"), { recursive: true });
    box.write(FILE, whole);
    expect(await beat()).toMatchObject({ unchecked: [], endings: [], marks });
  });

  test("is not one with a backup beside it, a torn write, or Windows line ends", async () => {
    const { box, agent, beat } = await setUp();
    box.write(
      FILE,
      `\ufeff${readFileSync(join(PROJECT, "test/samples/board-v1.jsonl"), "utf8").replaceAll("\n", "\r\n")}`,
    );
    for (const name of ["entries.jsonl.bak", "entries.jsonl~"]) copyFileSync(box.path(FILE), box.path("board", name));
    appendFileSync(box.path(FILE), "\0".repeat(40));
    post(agent, "hello");
    expect(await beat()).toMatchObject({ unchecked: [], lines: ["workspace app-2 · needs the staging key"] });
  });

  test("a write torn at any byte is no damage, last in the file or not", async () => {
    const { box, home } = await setUp();
    const actions = [
      { type: "block", by: "a", text: 'a "b" \\ 🚧}', on: { repo: "acme/app", number: 3 } },
      { type: "read", by: "a", ids: ["x", "y"] },
    ];
    const whole = Buffer.from(entries(actions));
    for (let length = 0; length < whole.length; length++) {
      for (const after of ["", filler(1)]) {
        box.write(FILE, Buffer.concat([whole.subarray(0, length), Buffer.from(after)]));
        expect(auditBoard(home, null).damagedLine, `${length}`).toBeUndefined();
      }
    }
  });

  test.each([
    ["the board was deleted", ({ box }) => rmSync(box.path("board"), { recursive: true })],
    ["its entry is no longer on the board", ({ edit }) => edit(/.*"block".*/, "")],
    [
      "its entry is no longer on the board",
      ({ box, agent }) => {
        rmSync(box.path("board"), { recursive: true });
        unblock(agent);
      },
    ],
  ])("a blocker is dropped, not resolved, when %s", async (reason, remove) => {
    const world = await setUp();
    block(world.agent, "needs a key");
    post(world.agent, "hello");
    await world.told();
    remove(world);
    expect(await world.beat()).toMatchObject({ unchecked: [], endings: [reason] });
  });

  test("where there is none, a beat leaves no trace of it", async () => {
    const { box, beat } = await setUp();
    expect(await beat()).toMatchObject({ findings: [], unchecked: [], ledger: { evidence: {} } });
    expect(box.files().filter((file) => file.includes("board"))).toEqual([]);
  });
});

describe("words for the owner", () => {
  test("reach one beat each, and no other workspace", async () => {
    const { agent, beat, unread } = await setUp();
    post(agent, "look at this", { to: "Owner" });
    post(agent, "for everyone");
    expect((await beat({ dryRun: true })).mail).toEqual(["app-2: look at this"]);
    expect((await beat()).mail).toEqual(["app-2: look at this"]);
    done(agent, "merged");
    done(agent);
    expect((await beat()).mail).toEqual(["app-2: done: merged"]);
    expect((await beat()).mail).toEqual([]);
    expect(unread("other")).toEqual(["for everyone"]);
  });

  test("are given again by the next beat if the ledger was not saved", async () => {
    const { agent, beat, home } = await setUp();
    post(agent, "hello");
    const { ledger } = await beat();
    done(agent, "merged");
    await beat();
    saveLedger(home, ledger);
    expect((await beat()).mail).toEqual(["app-2: done: merged"]);
  });

  test("do not include the history of 0.1.0, or what was done long before the first beat", async () => {
    const { box, agent, beat, clock } = await setUp();
    box.write(FILE, entries([{ type: "done", by: "a", text: "under 0.1.0" }], { v: 1, at: clock.now() + 2 * DAY }));
    done(agent, "long ago");
    clock.advance(2 * DAY);
    done(agent, "today");
    expect((await beat()).mail).toEqual(["app-2: done: today"]);
  });
});

describe("a claim", () => {
  test("ends when its pull request closes, and costs no quota until then", async () => {
    const { agent, path, repo, beat, github, unread } = await setUp();
    const pull = repo.pull();
    for (const work of ["#1", "acme/unseen#2", "the login page"]) claim(agent, work);
    await beat();
    expect((await beat()).unchecked).toEqual([]);
    expect(github.requests.find((request) => request.path.includes("acme/app/issues/1")).status).toBe(304);
    pull.merge();
    await beat();
    expect(workspaces(agent)[0].claims.map(({ work }) => work)).toEqual(["acme/unseen#2", "the login page"]);
    expect(unread(path)).toEqual(["acme/app#1 (it is closed)"]);
    expect(done(agent, "#1")).toMatchObject({ ended: "nothing" });
  });

  test("is not asked about by a pulse, nor is a blocker that has sounded", async () => {
    const { agent, home, clock } = await setUp();
    claim(agent, "#1");
    block(agent, "needs it", { on: "#2" });
    const asked = [];
    const github = { host: "github.com", readAt: async (_, root) => void asked.push(root) };
    const pulse = { home, now: clock.now(), isPulse: true, github };
    const { findings } = await check.run(pulse, { evidence: null, findings: [] });
    await check.run(pulse, { evidence: null, findings: [{ ...findings[0], isTold: true }] });
    expect(asked).toEqual(["/repos/acme/app/issues/2"]);
  });
});
