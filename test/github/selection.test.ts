import { describe, expect, test } from "vitest";
import { inspectIn, watching } from "../checks/watch.ts";
import { faults, sandbox } from "../support/index.ts";

async function withRepos(patterns, names = ["ios-app", "ios-kit", "ios-old", "site"]) {
  const world = await watching({ repos: patterns });
  for (const name of names) world.github.repo(`acme/${name}`);
  return world;
}

describe("globs", () => {
  test("skip archived repositories, forks and exclusions, and name nothing twice", async () => {
    const { github, beat } = await withRepos(["Acme/iOS-app", "acme/IOS-*", "acme/ios-k??", "!acme/ios-old"]);
    github.repo("acme/ios-archived", { archived: true });
    github.repo("acme/ios-fork", { fork: true });
    const { repos, inspections, coverage, unchecked } = await beat();
    expect({ repos, coverage, unchecked }).toEqual({
      repos: ["Acme/iOS-app", "acme/ios-kit"],
      coverage: "all",
      unchecked: [],
    });
    const ci = inspections.filter(({ check }) => check === "ci");
    expect(ci.map(({ repo }) => repo)).toEqual(["acme/IOS-*", "acme/ios-k??", ...repos]);
  });

  test("find a person's private and public repositories", async () => {
    const { github, beat } = await withRepos(["owner/*", "friend/*"]);
    github.world.users.add("friend");
    github.repo("owner/diary");
    github.repo("friend/blog", { private: false });
    expect((await beat()).repos).toEqual(["owner/diary", "friend/blog"]);
  });

  test.for([
    ["acme/android-*", "no-match", "all"],
    ["nobody/*", "not-found", "unsure"],
  ])("%s is unchecked", async ([glob, key, coverage]) => {
    const { beat } = await withRepos([glob]);
    expect(await beat()).toMatchObject({ coverage, unchecked: [{ check: "ci", repo: glob, key, needsUser: true }] });
  });

  test("a repository that joins is checked, and one that drops out is mentioned once", async () => {
    const { github, beat } = await withRepos(["acme/ios-*"]);
    await beat();
    github.repo("acme/ios-old").archived = true;
    github.repo("acme/ios-new").run("failure");
    const { notices, inspections, findings } = await beat();
    expect(notices).toEqual([{ text: expect.stringContaining("acme/ios-old"), lasting: false }]);
    expect(inspections.map(({ repo }) => repo)).not.toContain("acme/ios-old");
    expect(findings).toMatchObject([{ repo: "acme/ios-new" }]);
    expect((await beat()).notices).toEqual([]);
    expect(github.spent.rest).toBe(0);
  });

  test("a listing that fails leaves the remembered repositories checked, and the whole unsure", async () => {
    const { github, beat } = await withRepos(["acme/ios-*"]);
    await beat();
    github.repo("acme/ios-kit").run("failure");
    github.fail(faults.serverError(), { on: "/orgs/" });
    expect(await beat()).toMatchObject({
      coverage: "unsure",
      findings: [{ repo: "acme/ios-kit" }],
      unchecked: [{ repo: "acme/ios-*" }],
      notices: [],
    });
  });
});

describe("arguments", () => {
  test("cover some or all of what is configured, in its spelling", async () => {
    const { beat } = await withRepos(["acme/site", "acme/ios-a*"]);
    const both = ["https://github.com/ACME/Site/pulls", "acme/ios-a*"];
    expect(await beat({ repos: both })).toMatchObject({ coverage: "all", repos: ["acme/site", "acme/ios-app"] });
    for (const repos of [["acme/site"], ["acme/site", "acme/ios-app"], [...both, "!acme/ios-app"]]) {
      expect((await beat({ repos })).coverage).toBe("some");
    }
  });

  test.for(["app", "acme/app/extra", "*/app", "!acme/app"])("%s is refused", async (text) => {
    const { github, beat } = await watching();
    await expect(beat({ repos: [text] })).rejects.toMatchObject({
      exitCode: 2,
      mend: expect.stringContaining("acme/"),
    });
    expect(github.requests).toEqual([]);
  });
});

describe("without a config", () => {
  test.for([
    "git@github.com:acme/app.git",
    "https://user:pass@github.com/acme/app",
    "ssh://git@github-work/acme/app.git",
  ])("the clone's remote %s is checked", async (remote) => {
    const box = await sandbox();
    const cwd = await box.clone("app", remote);
    await box.exec("git", ["remote", "add", "fork", "git@github.com:visitor/app.git"], { cwd });
    expect(await inspectIn(box, { cwd })).toMatchObject({ repos: ["acme/app"], coverage: "all" });
  });

  test("a clone from elsewhere is refused with the mend", async () => {
    const box = await sandbox();
    const cwd = await box.clone("app", "git@example.com:acme/app.git");
    await expect(inspectIn(box, { cwd })).rejects.toMatchObject({ mend: expect.stringContaining("heartbeat init") });
  });
});

test("repos: [] needs no token, asks nothing and caches nothing", async () => {
  const { box, github, beat } = await watching({ repos: [] }, { env: { GH_TOKEN: undefined } });
  expect(await beat()).toMatchObject({ repos: [], unchecked: [], coverage: "all" });
  expect(github.requests).toEqual([]);
  expect(box.exists("state/cache")).toBe(false);
});
