import { expect, test } from "vitest";
import { FakeGitHub, HOUR, serve } from "../../support/index.ts";

async function start() {
  const github = await serve(new FakeGitHub());
  const send = async (path, { headers = {}, ...options } = {}) => {
    const authorization = `token ${github.token}`;
    const response = await fetch(github.url + path, { ...options, headers: { authorization, ...headers } });
    const text = await response.text();
    return {
      status: response.status,
      headers: Object.fromEntries(response.headers),
      text,
      ...JSON.parse(text || "{}"),
    };
  };
  const query = (text, variables = {}) =>
    send("/graphql", { method: "POST", body: JSON.stringify({ query: text, variables }) });
  return { github, repo: github.repo("acme/app"), send, query };
}

const RUNS = "/repos/acme/app/actions/runs";
const inApp = (fields) => `{ repository(owner: "acme", name: "app") { ${fields} } }`;

test("runs weigh about 12 kB and come newest first, in linked pages", async () => {
  const { repo, send } = await start();
  const newest = repo.run("success");
  repo.run("failure", { ago: HOUR });
  const { workflow_runs, headers, text } = await send(`${RUNS}?per_page=1`);
  expect(workflow_runs).toMatchObject([{ id: newest.id, conclusion: "success", head_branch: "main" }]);
  expect(headers.link).toContain('page=2>; rel="next"');
  expect(Math.abs(text.length - 12_000)).toBeLessThan(1000);
});

test("a 304 is free, is for one token, and hides a re-run on a later page", async () => {
  const { github, repo, send } = await start();
  const old = repo.run("success");
  repo.run("success");
  const headers = { "if-none-match": (await send(`${RUNS}?per_page=1`)).headers.etag };
  old.rerun("failure");
  expect((await send(`${RUNS}?per_page=1`, { headers })).status).toBe(304);
  expect(github.spent.rest).toBe(1);
  github.addToken("other");
  expect((await send(`${RUNS}?per_page=1`, { headers: { ...headers, authorization: "token other" } })).status).toBe(
    200,
  );
});

test("only filtered listings go stale", async () => {
  const { repo, send } = await start();
  repo.freezeSearchIndex();
  repo.run("failure");
  expect((await send(`${RUNS}?branch=main`)).total_count).toBe(0);
  expect((await send(`${RUNS}?created=>=2020-01-01`)).total_count).toBe(1);
});

test("deleted and ruleset workflows are unlisted, and differ by id", async () => {
  const { repo, send } = await start();
  const deleted = repo.workflow("Old", { state: "deleted" });
  const required = repo.workflow("Policy", { ruleset: true });
  const path = "/repos/acme/app/actions/workflows";
  expect((await send(path)).workflows).toEqual([]);
  expect((await send(`${path}/${deleted.id}`)).state).toBe("deleted");
  expect((await send(`${path}/${required.id}`)).message).toBe("Not Found");
});

test("a renamed repository redirects in REST and is followed in GraphQL", async () => {
  const { repo, send, query } = await start();
  repo.rename("acme/new");
  expect((await send("/repos/acme/app", { redirect: "manual" })).headers.location).toContain("/repositories/");
  expect((await send("/repos/acme/app")).full_name).toBe("acme/new");
  expect((await query(inApp("nameWithOwner"))).data.repository.nameWithOwner).toBe("acme/new");
});

test("a query costs by its page sizes, and pages by cursor", async () => {
  const { github, repo, query } = await start();
  const pull = repo.pull({ author: "helper[bot]" });
  pull.thread({ author: null });
  pull.run("failure");
  const { data } = await query(
    inApp(`pullRequests(first: 50) { pageInfo { endCursor } nodes { author { login } statusCheckRollup { state }
      reviewThreads(first: 20) { nodes { comments(first: 1) { nodes { author { login } } } } } } }`),
  );
  const { nodes, pageInfo } = data.repository.pullRequests;
  expect(nodes).toMatchObject([{ author: { login: "helper" }, statusCheckRollup: { state: "FAILURE" } }]);
  expect(github.spent.points).toBe(11);
  repo.pull();
  const next = await query(inApp(`pullRequests(first: 9, after: "${pageInfo.endCursor}") { nodes { number } }`));
  expect(next.data.repository.pullRequests.nodes).toEqual([{ number: 2 }]);
});

test.each([
  ["Cannot query field", inApp("colour")],
  ["must provide a `first` or `last`", inApp("issues { nodes { number } }")],
  ["exceeds the limit", inApp("issues(first: 101) { nodes { number } }")],
  ["has no Repository.diskUsage", inApp("diskUsage")],
])("refuses a query: %s", async (message, text) => {
  const { query } = await start();
  expect((await query(text)).errors[0].message).toContain(message);
});

test("missing and protected repositories leave the rest of the data", async () => {
  const { github, query } = await start();
  github.repo("acme/vault", { sso: true });
  const fields = ["app", "gone", "vault"].map((name) => `${name}: repository(owner: "acme", name: "${name}") { name }`);
  expect(await query(`{ ${fields.join(" ")} }`)).toMatchObject({
    data: { app: { name: "app" }, gone: null, vault: null },
    errors: [
      { type: "NOT_FOUND", path: ["gone"] },
      { type: "FORBIDDEN", path: ["vault"] },
    ],
  });
});

test("spent quotas refuse in their own ways, and renew after an hour", async () => {
  const { github, send, query } = await start();
  github.access.rest.remaining = 0;
  github.access.graphql.remaining = 0;
  expect(await send(RUNS)).toMatchObject({ status: "403", headers: { "x-ratelimit-remaining": "0" } });
  expect(await query(inApp("name"))).toMatchObject({ status: 200, errors: [{ type: "RATE_LIMITED" }] });
  github.clock.advance(HOUR);
  expect((await send(RUNS)).status).toBe(200);
});
