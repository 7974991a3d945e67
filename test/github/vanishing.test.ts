import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { REFUSAL } from "../checks/ci-scene.ts";
import { watching } from "../checks/watch.ts";
import { faults } from "../support/index.ts";
import { wholeBeat } from "./whole-beat.ts";

const PUBLIC_ONLY = "github_pat_that_sees_only_public_ones";

/** `acme/*`, seen once: a private acme/app whose main is red, and two green public ones. */
async function fleet() {
  const world = await watching({ repos: ["acme/*"] });
  const [site, docs] = ["site", "docs"].map((name) => world.github.repo(`acme/${name}`, { private: false }));
  world.repo.run("failure");
  world.github.addToken(PUBLIC_ONLY, { fineGrainedFor: "other" });
  await world.beat();
  return { ...world, site, docs };
}

const causes = ({ unchecked }) => [...new Set(unchecked.map(({ repo, key }) => `${repo} ${key}`))];
const named = (items) => [...new Set(items.map(({ repo }) => repo))];

describe("a repository that vanishes from a glob", () => {
  test("sounds, and keeps its finding and its mute until it is back", async () => {
    const { box, github } = await fleet();
    const [{ id }] = (await wholeBeat(box)).json.findings;
    await box.run(["mute", id]);
    box.env.GH_TOKEN = PUBLIC_ONLY;
    const { json, sent } = await wholeBeat(box);
    expect(json).toMatchObject({ resolved: [], dropped: [], findings: [{ id, muted: true }] });
    expect(named(json.unchecked)).toEqual(["acme/app"]);
    expect(sent.filter(({ silent }) => !silent)).toMatchObject([{ text: expect.stringContaining("Vanished") }]);
    box.env.GH_TOKEN = github.token;
    expect((await wholeBeat(box)).json).toMatchObject({ unchecked: [], findings: [{ id, muted: true }] });
  });

  test("stays unchecked without the cache and without being asked for again, until it is excluded", async () => {
    const { box, repo, github, beat } = await fleet();
    repo.deleted = true;
    await beat();
    rmSync(box.path("state/cache"), { recursive: true });
    const observation = await beat();
    expect([causes(observation), observation.ended]).toEqual([["acme/app vanished"], []]);
    expect(github.requestsTo("/repos/acme/app")).toEqual([]);
    box.writeConfig({ repos: ["acme/*", "!acme/app"] });
    expect(await beat()).toMatchObject({ unchecked: [], ended: [{ dropped: "the config no longer watches it" }] });
  });

  test("is known by its open finding where the glob's evidence is damaged", async () => {
    const { box, repo, beat } = await fleet();
    box.write("state/ledger.json", box.read("state/ledger.json").replace('"matches"', '"damaged"'));
    repo.deleted = true;
    expect(causes(await beat())).toEqual(["acme/app vanished"]);
  });

  test("is taken for deleted once that was told, if it is the only one and had nothing open", async () => {
    const { box, site, beat } = await fleet();
    site.deleted = true;
    await beat();
    expect(causes(await beat())).toEqual(["acme/site vanished"]);
    expect(named((await wholeBeat(box)).json.unchecked)).toEqual(["acme/site"]);
    expect(await beat()).toMatchObject({
      unchecked: [],
      notices: [{ text: "No longer watched: acme/site (taken for deleted)" }],
    });
  });

  test.for([
    ["has a finding", ({ repo }) => Object.assign(repo, { deleted: true }), ["acme/app"]],
    [
      "is one of two",
      ({ site, docs }) => [site, docs].map((each) => Object.assign(each, { deleted: true })),
      ["acme/site", "acme/docs"],
    ],
    [
      "went with the token",
      ({ box, repo, site }) => {
        [repo.private, site.private] = [false, true];
        box.env.GH_TOKEN = PUBLIC_ONLY;
      },
      ["acme/site"],
    ],
  ])("is not taken for deleted if it %s", async ([, lose, names]) => {
    const world = await fleet();
    lose(world);
    await wholeBeat(world.box);
    expect(named((await world.beat()).unchecked)).toEqual(names);
  });
});

test.for([
  ["is archived", (repo) => Object.assign(repo, { archived: true }), "the repository was archived"],
  ["moves", (repo) => repo.rename("other/app"), "the repository moved to other/app"],
])("the findings of one that %s are dropped", async ([, change, dropped]) => {
  const { repo, beat } = await fleet();
  change(repo);
  expect(await beat()).toMatchObject({ findings: [], unchecked: [], ended: [{ dropped }] });
  expect(await beat()).toMatchObject({ findings: [], unchecked: [], ended: [], repos: ["acme/site", "acme/docs"] });
});

test("one that is renamed within its glob keeps its findings, and takes its new name once they have ended", async () => {
  const { repo, github, beat } = await fleet();
  const ids = ({ ledger }) => ledger.findings.map(({ id }) => id);
  const before = ids(await beat());
  repo.rename("acme/web");
  for (const isListed of [true, false, true]) {
    if (!isListed) github.fail(REFUSAL, { on: "/orgs/" });
    const observation = await beat();
    expect([ids(observation), observation.ended]).toEqual([before, []]);
    github.heal();
  }
  repo.run("success");
  expect((await beat()).ended).toMatchObject([{ dropped: undefined }]);
  expect(await beat()).toMatchObject({ unchecked: [], repos: ["acme/web", "acme/site", "acme/docs"] });
});

test("one that only the listing lacks is still checked", async () => {
  const { github, beat } = await fleet();
  github.fail(faults.reply({ status: 200, body: "[]" }), { on: "/orgs/" });
  expect(await beat()).toMatchObject({ findings: [{ repo: "acme/app" }], unchecked: [] });
});

test("a listing that single sign-on has cut short is unchecked, and what it has is checked", async () => {
  const { github, beat } = await fleet();
  const hidden = github.repo("acme/hidden", { sso: true });
  github.repo("acme/new").run("failure");
  const observation = await beat();
  expect(causes(observation)).toEqual(["acme/* single-sign-on"]);
  expect(named(observation.findings)).toEqual(["acme/app", "acme/new"]);
  expect(causes(await beat())).toEqual(["acme/* single-sign-on"]);
  hidden.sso = false;
  expect((await beat()).unchecked).toEqual([]);
});

test("a named repository that is archived has its findings dropped, and none come back without GraphQL", async () => {
  const { repo, github, beat } = await watching();
  repo.run("failure");
  repo.pull().thread();
  await beat();
  repo.archived = true;
  const dropped = { dropped: "the repository was archived" };
  expect(await beat()).toMatchObject({ findings: [], unchecked: [], ended: [dropped, dropped] });
  github.access.graphql.remaining = 0;
  expect(await beat()).toMatchObject({ findings: [], unchecked: [] });
});
