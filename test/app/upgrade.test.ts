import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { HOUR, MINUTE, PROJECT, sandbox } from "../support/index.ts";
import { playHistory } from "./history.ts";

/** As the last `check --json` of 0.1.0 gave them. */
const IDS = ["ym5o7", "fnncm", "hfp66", "el2wi", "oulzo", "yaor6", "z3pel", "iywrk"];
const MUTED = ["oulzo", "iywrk"];

async function upgraded() {
  const box = await sandbox({ now: "2027-03-01T08:00Z" });
  const world = await playHistory(box);
  cpSync(join(PROJECT, "test/samples/home-0.1.0"), box.home, { recursive: true });
  const next = async (after = 30 * MINUTE) => {
    box.clock.advance(after);
    return (await box.check()).json;
  };
  return { box, next, ...world };
}

function expectSameFindings({ findings }) {
  expect(findings.map(({ id }) => id).sort()).toEqual(IDS.toSorted());
  expect(findings.filter(({ muted }) => muted).map(({ id }) => id)).toEqual(MUTED);
  expect(findings.filter(({ isNew }) => isNew)).toEqual([]);
}

test("a home of 0.1.0 opens whole: the same ids and mutes, nothing rung again and nothing resolved", async () => {
  const { box, next } = await upgraded();
  expectSameFindings((await box.run(["status", "--json"])).json);
  for (const after of [30 * MINUTE, 2 * HOUR]) {
    const report = await next(after);
    expectSameFindings(report);
    expect(report).toMatchObject({ resolved: [], dropped: [], unchecked: [] });
  }
  expect(box.telegram.messages.map(({ silent }) => silent)).toEqual([true, true]);
  expect(box.exists("state/github.json")).toBe(false);

  expect((await box.run(["workspace", "inbox", "--as", "app-2"])).stdout).toContain("main is rebased");
  expect((await box.run(["workspace", "claim", "the login page", "--as", "app-2"])).code).toBe(1);
  expect((await box.run(["memory", "search", "staging"])).stdout).toContain("Staging resets on Sundays");
});

test("its findings end on evidence, as any other", async () => {
  const { app, site, pull, thread, next } = await upgraded();
  app.run("success", { commit: app.push() });
  pull.run("success");
  thread.resolved = true;
  site.head().status("ci/other", "success");
  const { resolved } = await next();
  expect(resolved.map(({ id }) => id).sort()).toEqual(["fnncm", "iywrk", "yaor6", "ym5o7"]);
});

test("without the cache that held its evidence, none of them is taken for resolved", async () => {
  const { box, next } = await upgraded();
  rmSync(box.path("state/github.json"));
  const report = await next();
  expectSameFindings(report);
  expect(report).toMatchObject({ resolved: [], dropped: [] });
});
