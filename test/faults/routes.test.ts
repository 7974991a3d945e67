import { expect, test } from "vitest";
import { send } from "../fakes/exchange.ts";
import { FakeHealthchecks, FakeProxy, faults, serve } from "../support/index.ts";
import { beat, expectWholePicture, OLD_FINDINGS, scene } from "./scene.ts";

async function sceneWithProxy() {
  const { box } = await scene();
  const proxy = await serve(new FakeProxy([box.github, box.telegram, box.healthchecks]));
  proxy.credentials = "owner:plantedProxySecret";
  box.env.HEARTBEAT_PING_URL = box.healthchecks.pingUrl;
  const proxied = () =>
    [box.github, box.telegram, box.healthchecks].map(({ port }) => proxy.targets.includes(`127.0.0.1:${port}`));
  return { box, proxy, proxied };
}

test.each([
  ["the environment", (box, url) => Object.assign(box.env, { HTTP_PROXY: url })],
  ["secrets.env", (box, url) => box.write("secrets.env", `http_proxy=${url}\n`)],
])("a proxy named in %s carries every service", async (_name, setProxy) => {
  const { box, proxy, proxied } = await sceneWithProxy();
  setProxy(box, proxy.url);
  expectWholePicture(await beat(box), OLD_FINDINGS);
  expect(proxied()).toEqual([true, true, true]);
});

test("a proxy that refuses its password leaves GitHub unchecked, and NO_PROXY lets the message by", async () => {
  const { box, proxy, proxied } = await sceneWithProxy();
  Object.assign(box.env, { HTTP_PROXY: proxy.url, NO_PROXY: `127.0.0.1:${box.telegram.port}` });
  proxy.credentials = "owner:changed";
  const { json } = await beat(box);
  expect(json).toMatchObject({ status: "incomplete", delivery: "sent" });
  expect(json.message).toMatch(/proxy/i);
  expect(proxied()).toEqual([true, false, true]);
});

test.each(["/api/v3", "/api/v3/"])("Enterprise Server works at %s, through pages and a rename", async (path) => {
  const { box, site } = await scene();
  box.github.enterprise = true;
  box.env.GITHUB_API_URL = box.github.url + path;
  for (let count = 0; count < 150; count++) site.run("success", { workflow: "Lint" });
  box.github.repo("acme/app").rename("acme/application");
  expectWholePicture(await beat(box), OLD_FINDINGS);
  expect(box.github.requestsTo("/api/graphql")).not.toEqual([]);
});

test.each([
  ["github", 301, { status: "incomplete" }],
  ["github", 307, { status: "incomplete" }],
  ["telegram", 308, { delivery: "failed" }],
])("a redirect by %s (%i) carries no token to another host", async (service, status, outcome) => {
  const { box } = await scene();
  const elsewhere = await serve(new FakeHealthchecks());
  box[service].fail(faults.redirect(elsewhere.url, status));
  expect((await beat(box)).json).toMatchObject(outcome);
  expect(elsewhere.requests).toEqual([]);
});

test("a link to the next page carries no token to another host", async () => {
  const { box, site } = await scene({ config: { repos: ["acme/*"] } });
  for (let count = 0; count < 150; count++) site.run("success", { workflow: "Lint" });
  const elsewhere = await serve(new FakeHealthchecks());
  box.github.fail(async ({ response, answer }) => {
    const reply = await answer();
    const link = reply.headers.link?.replaceAll(box.github.url, elsewhere.url);
    send(response, { ...reply, headers: { ...reply.headers, ...(link && { link }) } });
  });
  expect((await beat(box)).json.status).toBe("alert");
  expect(elsewhere.requests).toEqual([]);
});
