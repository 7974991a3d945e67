import { describe, expect, test, vi } from "vitest";
import { createContext } from "../../src/app/context.ts";
import { withRuntime } from "../../src/app/runtime.ts";
import { loadConfig } from "../../src/config/load.ts";
import { recentRepos, signedIn } from "../../src/github/account.ts";
import { GitHub } from "../../src/github/client.ts";
import { graphqlUrl, webHost } from "../../src/github/host.ts";
import { examineTokens } from "../../src/setup/doctor/github.ts";
import { connectGitHub } from "../../src/setup/init/github.ts";
import { createHttp } from "../../src/system/http.ts";
import { isGraphql, watching } from "../checks/watch.ts";
import { DAY, faults, githubFaults } from "../support/index.ts";

async function fleet(count, options) {
  const world = await watching({ repos: Array.from({ length: count }, (_, index) => `acme/r${index}`) }, options);
  for (let index = 0; index < count; index++) world.github.repo(`acme/r${index}`).run("success");
  return world;
}

function inRuntime(box, work) {
  const context = createContext(box.env);
  return withRuntime(context, loadConfig(context.home), work, { isSettingUp: true });
}

const keysOf = ({ unchecked }) => [...new Set(unchecked.map(({ key }) => key))];
const checksOf = ({ unchecked }) => [...new Set(unchecked.map(({ check }) => check))];

describe("tokens", () => {
  test("each owner can have its own, and a refusal names where it came from", async () => {
    const env = { GH_TOKEN_MY_ORG: "github_pat_for_my_org", GH_TOKEN_OTHER: "expired-token" };
    const { github, beat } = await watching({ repos: ["acme/app", "my-org/app", "other/app"] }, { env });
    github.access.fineGrainedFor = "acme";
    github.addToken(env.GH_TOKEN_MY_ORG, { fineGrainedFor: "my-org" });
    github.repo("my-org/app").run("failure");
    const { findings, unchecked } = await beat();
    expect(findings).toMatchObject([{ repo: "my-org/app" }]);
    const reason = "GitHub refused GH_TOKEN_OTHER in the environment";
    expect(unchecked).toMatchObject(Array(3).fill({ repo: "other/app", reason, needsUser: true }));
  });

  test("gh is asked once, for the host in use, and its token is never stored", async () => {
    const { box, github, beat } = await fleet(3, { env: { GH_TOKEN: undefined } });
    box.program("gh", `echo "$@" >> "$HOME/asked"; echo ${github.token}`);
    expect((await beat()).unchecked).toEqual([]);
    expect(box.read("../asked")).toBe(`auth token --hostname 127.0.0.1:${github.port}\n`);
    expect(box.read("state/cache/github.json")).not.toContain(github.token);
  });

  test.for([
    [undefined, "no-token"],
    ["ghp_two words", "token-refused"],
  ])("GH_TOKEN=%s is a cause, and GitHub is not asked", async ([GH_TOKEN, key]) => {
    const { github, beat } = await fleet(3, { env: { GH_TOKEN } });
    expect(keysOf(await beat())).toEqual([key]);
    expect(github.requests).toEqual([]);
  });

  test("a refused token is tried once a beat", async () => {
    const { github, beat } = await fleet(60);
    github.access.revoked = true;
    expect((await beat()).unchecked).toHaveLength(180);
    expect(github.requests).toHaveLength(1);

    github.access.revoked = false;
    await beat();
    github.access.revoked = true;
    await beat();
    expect(github.requests.length).toBeLessThanOrEqual(48);
    // Drops the requests that are still on their way.
    await github.stop();
    await github.start();
    await beat();
    expect(github.requests).toHaveLength(1);
  });

  test("one that is past the expiry that GitHub gave makes a single request", async () => {
    const { github, clock, beat } = await fleet(10);
    github.access.expiresAt = clock.now() + DAY;
    await beat();
    clock.advance(DAY);
    expect(keysOf(await beat())).toEqual(["token-refused"]);
    expect(github.requests).toHaveLength(1);
  });

  test("one that expires within a week is mentioned", async () => {
    const { github, clock, beat } = await fleet(1);
    github.access.expiresAt = clock.now() + 8 * DAY;
    expect((await beat()).notices).toEqual([]);
    clock.advance(2 * DAY);
    const text = `Replace GH_TOKEN in the environment: it expires on ${new Date(github.access.expiresAt).toISOString().slice(0, 10)}`;
    expect((await beat()).notices).toEqual([{ text, lasting: true }]);
  });

  test("the account has its login and repositories", async () => {
    const { box, github } = await watching();
    github.repo("acme/old", { archived: true });
    const context = createContext(box.env);
    const http = createHttp(context.secrets.proxies());
    const client = new GitHub({ ...context, http }, new AbortController().signal);
    const source = "GH_TOKEN in the environment";
    expect(await signedIn(client)).toEqual({ name: "owner", source, expiresAt: null });
    expect(await recentRepos(client)).toEqual(["acme/app"]);
    await http.close();
  });
});

describe("an installation token", () => {
  const GH_TOKEN = "ghs_1234_eyJhbGciOiJSUzI1NiJ9.eyJpc3MiOjF9.c2ln";
  async function installed(config) {
    const world = await watching(config, { env: { GH_TOKEN } });
    world.github.addToken(GH_TOKEN);
    return world;
  }

  test("lists a person's and an organization's repositories, and owns no pull request", async () => {
    const { github, beat } = await installed({ repos: ["owner/*", "acme/*"] });
    github.repo("owner/diary").pull({ author: "app[bot]" }).thread();
    expect(await beat()).toMatchObject({
      repos: ["owner/diary", "acme/app"],
      findings: [{ target: { isOwn: false } }],
      unchecked: [],
    });
  });

  test("cannot stand for @me, and says so", async () => {
    const { beat } = await installed({ pulls: { authors: ["@me"] } });
    expect((await beat()).unchecked).toMatchObject([{ key: "no-user", needsUser: true }]);
  });

  test("serves init and doctor", async () => {
    const { box } = await installed();
    const said = [];
    await inRuntime(box, async (run) => {
      const { offerRepos } = await connectGitHub(run, { say: (line) => said.push(line) });
      expect(await offerRepos()).toEqual(["acme/app"]);
      expect(await examineTokens(run)).toMatchObject([{ level: "ok" }]);
    });
    expect(said).toEqual([expect.stringContaining("a GitHub App's installation")]);
  });
});

test("doctor names a login that does not exist", async () => {
  const pulls = { authors: ["@me", "Copilot", "@Agent", "agnet"], ignoreAuthors: ["dependabot", "renovat"] };
  const { box, repo } = await watching({ pulls });
  for (const author of ["agent", "dependabot[bot]"]) repo.pull({ author });
  expect(await inRuntime(box, examineTokens)).toMatchObject([
    { level: "ok" },
    { level: "fault", text: "pulls.authors names agnet, but GitHub has no such login." },
    { level: "warning", text: expect.stringContaining("renovat") },
  ]);
});

test("a 410 is a retired API version, except for what can be gone", async () => {
  const { box, github, beat } = await watching();
  github.versionRetired = true;
  expect((await beat()).unchecked).toMatchObject([{ check: "ci", key: "retired-api", needsUser: true }]);
  const issue = inRuntime(box, (run) => new GitHub(run, run.signal).get("acme", "/repos/acme/app/issues/1"));
  await expect(issue).rejects.toMatchObject({ fault: { key: "not-found" } });
});

describe("hosts", () => {
  test.for([
    ["https://api.github.com", "https://api.github.com/graphql", "github.com"],
    ["https://api.acme.ghe.com", "https://api.acme.ghe.com/graphql", "acme.ghe.com"],
    ["https://api.example.com/api/v3", "https://api.example.com/api/graphql", "api.example.com"],
  ])("%s", ([api, graphql, web]) => {
    expect([graphqlUrl(api), webHost(api)]).toEqual([graphql, web]);
  });

  test("Enterprise Server is asked at its own paths", async () => {
    const { box, repo, github, beat } = await watching();
    github.enterprise = true;
    box.env.GITHUB_API_URL = `${github.apiUrl}/`;
    repo.pull().run("failure");
    expect(await beat()).toMatchObject({ findings: [{ kind: "pull" }], unchecked: [] });
  });
});

describe("limits", () => {
  test.for([
    ["rest", ["ci"]],
    ["graphql", ["reviews", "blockers"]],
  ])("a fifth of the %s quota is left alone", async ([api, checks]) => {
    const { github, beat } = await fleet(150);
    const release = github.onRequest(() => {
      github.access[api].remaining = 1001;
      release();
    });
    const observation = await beat();
    expect(keysOf(observation)).toEqual([`${api}-quota`]);
    expect(checksOf(observation)).toEqual(checks);
    expect(github.access[api].remaining).toBeGreaterThan(api === "rest" ? 950 : 900);
  });

  test("a short retry-after is waited for, and a long one ends the asking", async () => {
    const { github, beat } = await fleet(100);
    github.fail(githubFaults.secondaryLimit({ retryAfter: 1 }), { times: 1 });
    expect((await beat()).unchecked).toEqual([]);
    github.fail(githubFaults.secondaryLimit({ status: 429, retryAfter: 60 }));
    expect(keysOf(await beat())).toEqual(["rate-limit"]);
    expect(github.requests.length).toBeLessThan(50);
  });

  test.for([
    [0, []],
    [60, ["rate-limit"]],
    [undefined, ["rate-limit"]],
  ])("GraphQL's secondary limit as a 200, with retry-after %s", async ([retryAfter, keys]) => {
    const { github, beat } = await fleet(1);
    github.fail(githubFaults.graphqlSecondaryLimit(retryAfter), { on: isGraphql, times: 1 });
    const observation = await beat();
    expect(keysOf(observation)).toEqual(keys);
    expect(checksOf(observation)).not.toContain("ci");
  });

  test("a query that GitHub cannot finish is split, and repeated neither on that beat nor on the next", async () => {
    const { github, beat } = await fleet(50);
    for (let index = 0; index < 80; index++) github.repo("acme/r7").pull().thread();
    await beat();
    github.fail(faults.serverError(504), {
      on: ({ body }) => /r1:|states: OPEN\)/.test(body) && /r1:|pullRequests\(first: 50/.test(body),
    });
    const { findings, unchecked } = await beat();
    expect([findings.length, unchecked]).toEqual([80, []]);
    const refused = github.requests.filter(({ status }) => status === 504).map(({ body }) => body);
    expect(new Set(refused).size).toBe(refused.length);
    expect((await beat()).findings).toHaveLength(80);
    expect(github.requests.filter(({ status }) => status === 504)).toEqual([]);
  });
});

describe("outages", () => {
  test.for(["reset", "signInPage", "cutBody"])(
    "%s everywhere is given up long before the last repository",
    async (name) => {
      const { github, beat } = await fleet(400);
      github.fail(faults[name]);
      const observation = await beat();
      expect(observation.unchecked).toHaveLength(1200);
      expect(keysOf(observation)).toEqual(["github-unavailable"]);
      expect(github.requests.length).toBeLessThan(800);
    },
  );

  test("a GitHub that hangs costs one timeout", async () => {
    const { github, beat } = await fleet(100);
    await beat();
    github.fail(faults.hang);
    const timeout = AbortSignal.timeout.bind(AbortSignal);
    vi.spyOn(AbortSignal, "timeout").mockImplementation((span) => timeout(span === 11_000 ? 500 : span));
    const observation = await beat().finally(() => vi.restoreAllMocks());
    expect(keysOf(observation)).toEqual(["github-unavailable"]);
    expect(github.requests.length).toBeLessThan(50);
  });

  test("CI is judged in full while GraphQL is down", async () => {
    const { github, beat } = await fleet(30);
    github.repo("acme/r3").pull().run("failure");
    const { findings } = await beat();
    github.fail(faults.serverError(503), { on: isGraphql });
    const observation = await beat();
    expect(observation.findings).toEqual(findings);
    expect(checksOf(observation)).toEqual(["reviews", "blockers"]);
  });

  test("one failure in five is mostly absorbed", async () => {
    const { github, beat } = await fleet(50);
    github.fail(faults.atRandom({ seed: 7 }));
    const { unchecked } = await beat();
    expect(new Set(unchecked.map(({ repo }) => repo)).size).toBeLessThanOrEqual(2);
  });

  test("a reply of the wrong shape is never taken for an empty one, nor cached", async () => {
    const { repo, github, beat } = await watching();
    repo.run("failure");
    github.fail(faults.reply({ status: 200, headers: { etag: '"x"' }, body: '{"data":{}}' }));
    expect((await beat()).unchecked).toHaveLength(3);
    github.heal();
    expect(await beat()).toMatchObject({ findings: [{ subject: "main" }], unchecked: [] });
  });

  test("what a stopped beat did not reach goes first on the next", async () => {
    const { github, beat } = await fleet(200);
    const stopAfter = (count) => {
      const controller = new AbortController();
      github.onRequest(() => github.requests.length === count && controller.abort());
      return { stop: controller.signal };
    };
    const missed = ({ unchecked }) => new Set(unchecked.map(({ repo }) => repo));
    const first = await beat(stopAfter(320));
    expect(keysOf(first)).toEqual(["out-of-time"]);
    expect(missed(first).size).toBeLessThan(120);
    const second = await beat(stopAfter(320));
    expect([...missed(second)].filter((repo) => missed(first).has(repo))).toEqual([]);
  });
});
