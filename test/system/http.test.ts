import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { createHttp } from "../../src/system/http.ts";
import { FakeHealthchecks, faults, sandbox, serve } from "../support/index.ts";
import { useTls } from "../support/tls.ts";

const GZIP = { "content-encoding": "gzip" };
const TOO_MUCH = Buffer.alloc(33 * 1024 * 1024);

async function ask(method, fault, timeout = 30_000) {
  const server = await serve(new FakeHealthchecks());
  server.fail(fault);
  const http = createHttp({ httpProxy: "", httpsProxy: "", noProxy: "" });
  onTestFinished(() => http.close());
  return http[method]({ url: server.pingUrl, timeout });
}

const fetchReply = (status, headers, body) => ask("send", faults.reply({ status, headers, body }));

test("a stream has no limit on its size, and gives a redirect without following it", async () => {
  const large = await ask("open", faults.reply({ status: 200, body: TOO_MUCH }));
  expect((await buffer(large.body)).length).toBe(TOO_MUCH.length);
  const moved = await ask("open", faults.reply({ status: 302, headers: { location: "/elsewhere" } }));
  expect([moved.status, moved.headers.location]).toEqual([302, "/elsewhere"]);
});

test.each([
  ["cut", faults.cutBody, 30_000],
  ["timeout", faults.slowDrip(5000), 200],
])("a stream that does not arrive whole ends in the fault %s", async (fault, cause, timeout) => {
  await expect(ask("open", cause, timeout).then(({ body }) => buffer(body))).rejects.toMatchObject({ fault });
});

test("a packed reply is unpacked, and a 304 has nothing to unpack", async () => {
  expect((await fetchReply(200, GZIP, gzipSync("größe"))).text).toBe("größe");
  expect(await fetchReply(304, GZIP)).toMatchObject({ status: 304, text: "" });
});

test.each([
  ["a packed reply that is cut", "cut", 200, GZIP, gzipSync("some words").subarray(0, 20)],
  ["a reply past the limit", "too-large", 200, {}, TOO_MUCH],
  ["a reply that unpacks past the limit", "too-large", 200, GZIP, gzipSync(TOO_MUCH)],
  ["endless redirects", "redirected", 307, { location: "/again" }, ""],
])("%s is a fault that shows no path", async (_, fault, status, headers, body) => {
  await expect(fetchReply(status, headers, body)).rejects.toMatchObject({
    fault,
    message: expect.not.stringContaining("secret"),
  });
});

test.each([
  ["is used by the next request", false, 1],
  ["is replaced if the host has closed it", true, 2],
])("an early connection %s", async (_, closes, expected) => {
  let connections = 0;
  const server = createServer((_request, response) => response.end("OK")).on("connection", () => connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const http = createHttp({ httpProxy: "", httpsProxy: "", noProxy: "" });
  onTestFinished(() => http.close().then(() => void server.close()));

  http.connectEarly(url);
  const [socket] = await once(server, "connection");
  await sleep(50);
  if (closes) await once(socket.end(), "close");
  expect([(await http.send({ url, timeout: 30_000 })).text, connections]).toEqual(["OK", expected]);
});

test("over TLS, a host gets nothing unless its certificate is trusted and has its name", async () => {
  const box = await sandbox({ config: { repos: ["acme/app"] } });
  box.github.repo("acme/app");
  await useTls(box);
  const http = createHttp({ httpProxy: "", httpsProxy: "", noProxy: "" });
  onTestFinished(() => http.close());
  http.connectEarly(box.env.TELEGRAM_API_URL);
  await expect(http.send({ url: box.env.TELEGRAM_API_URL, timeout: 30_000 })).rejects.toThrow("SELF_SIGNED");
  expect(box.telegram.requests).toEqual([]);

  const misnamed = { GITHUB_API_URL: box.env.GITHUB_API_URL.replace("127.0.0.1", "localhost") };
  expect((await box.check([], { env: misnamed })).json.message).toContain("ERR_TLS_CERT_ALTNAME_INVALID");
  expect(box.github.requests).toEqual([]);
  expect((await box.check()).json).toMatchObject({ status: "clear", delivery: "sent" });
});

test("a body without a length that the time limit ends is not whole", async () => {
  const endless = ({ response }) => void response.socket.write("HTTP/1.1 200 OK\r\n\r\nsome words");
  await expect(ask("send", endless, 200)).rejects.toMatchObject({ fault: "timeout" });
});

test.each(["proxy", "ftp://127.0.0.1:1", "http://127.0.0.1:1/proxy.pac", "http://owner:100%@127.0.0.1:1"])(
  "%s is refused as a proxy",
  (httpsProxy) => expect(() => createHttp({ httpProxy: "", httpsProxy, noProxy: "" })).toThrow("not a proxy address"),
);
