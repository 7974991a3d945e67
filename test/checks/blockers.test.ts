import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { findHome } from "../../src/config/home.ts";
import { openBlockers } from "../../src/workspace/blockers.ts";
import { Board } from "../../src/workspace/board.ts";
import { isGraphql, watching } from "./watch.ts";

describe("labels", () => {
  test("count in any letter case, on open issues and pull requests, once each", async () => {
    const { repo, github, beat } = await watching({ blockers: { labels: ["blocked", 'needs "owner"'] } });
    repo.issue({ labels: ["Blocked", 'needs "owner"'] });
    repo.pull({ labels: ["Blocked"] });
    repo.issue({ labels: ["Blocked"] }).close();
    repo.issue({ labels: ["unblocked"] });
    const lines = ['#1 Needs the staging key · labelled needs "owner"', "#2 Fix login · labelled Blocked"];
    repo.issue({ labels: ["Blocked"], title: "Waiting" });
    expect((await beat()).lines.toSorted()).toEqual([...lines, "#5 Waiting · labelled Blocked"]);
    expect((await beat()).lines).toHaveLength(3);
    expect(github.requestsTo(isGraphql)).toHaveLength(1);
  });

  test("are found past the first page", async () => {
    const { repo, beat } = await watching();
    for (let index = 0; index < 130; index++) repo.issue({ labels: ["blocked"] });
    expect((await beat()).findings).toHaveLength(130);
  });
});

describe("workspaces", () => {
  async function blocked(entry = {}) {
    const world = await watching({ repos: [] });
    const home = findHome(world.box.env);
    const by = await world.box.clone("app-2");
    new Board(home).record({ type: "block", by, text: "needs a key", ...entry }, world.clock.now());
    return { ...world, home, clone: by };
  }
  const on = { repo: "acme/app", number: 1 };

  test("a blocker needs no GitHub, and ends with its clone", async () => {
    const { github, home, clone, beat } = await blocked();
    expect((await beat()).findings).toMatchObject([{ repo: null, subject: "workspace app-2", detail: "needs a key" }]);
    expect(github.requests).toEqual([]);
    rmSync(clone, { recursive: true });
    expect(await beat()).toMatchObject({ findings: [], unchecked: [] });
    expect(openBlockers(home)).toEqual([]);
  });

  test("a blocker ends when what it waits on is closed, but a dry run leaves the board alone", async () => {
    const { repo, home, beat } = await blocked({ on });
    const pull = repo.pull();
    expect((await beat()).lines).toEqual(["workspace app-2 · needs a key · waits on acme/app#1"]);
    pull.merge();
    expect((await beat({ dryRun: true })).findings).toEqual([]);
    expect(openBlockers(home)).toHaveLength(1);
    await beat();
    expect(openBlockers(home)).toEqual([]);
  });

  test("a blocker stands where what it waits on cannot be seen", async () => {
    const { beat } = await blocked({ on });
    expect((await beat()).lines).toEqual([expect.stringContaining("waits on acme/app#1 · Not found on GitHub")]);
  });

  test("an unreadable board is unchecked", async () => {
    const { box, beat } = await watching({ repos: [] });
    box.write("board/entries.jsonl", '{"v":99,"id":"a","at":1,"type":"block","by":"app-2"}\n');
    expect((await beat()).unchecked).toMatchObject([{ check: "blockers", repo: null, key: "board" }]);
  });
});
