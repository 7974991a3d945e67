import { spawn } from "node:child_process";
import { expect, onTestFinished, test, vi } from "vitest";
import { layoutOf, open, parcel } from "../channels/services.ts";
import { FakeNtfy, sandbox } from "../support/index.ts";
import { findProgram } from "../support/sandbox.ts";

const TOPIC = "planted-topic-0123456789";
const TOKEN = `tk_${"planted".padEnd(29, "0")}`;
/** ntfy wants a password's hash for each user, though only the token is used. */
const USER = `owner:$2a$10$${"a".repeat(53)}:admin`;

/** A real server on loopback, with no settings but these, where writing needs the token. */
async function startNtfy(box) {
  const program = findProgram("ntfy");
  expect(program, "ntfy must be on PATH").toBeDefined();
  const placeholder = await new FakeNtfy().start();
  await placeholder.stop();
  const { url, port } = placeholder;
  const settings = {
    "listen-http": `127.0.0.1:${port}`,
    "cache-file": `${box.root}/cache.db`,
    "auth-file": `${box.root}/users.db`,
    "auth-default-access": "read-only",
    "auth-users": [USER],
    "auth-tokens": [`owner:${TOKEN}`],
  };
  const config = box.write(`${box.root}/ntfy.yml`, JSON.stringify(settings));
  const server = spawn(program, ["serve", "--config", config], { env: { HOME: box.userHome }, stdio: "ignore" });
  onTestFinished(() => void server.kill());
  await vi.waitFor(() => fetch(`${url}/v1/health`), { timeout: 30_000, interval: 100 });
  const read = async () => {
    const lines = (await (await fetch(`${url}/${TOPIC}/json?poll=1`)).text()).split("\n");
    return lines.filter(Boolean).map((line) => JSON.parse(line));
  };
  return { env: { NTFY_URL: `${url}/${TOPIC}`, NTFY_TOKEN: TOKEN }, read };
}

test("a real ntfy takes an alert with a sound and the next reports without, and names a missing token", async () => {
  const box = await sandbox({ config: { repos: ["acme/app"], channel: "ntfy" } });
  const { env, read } = await startNtfy(box);
  box.github.repo("acme/app").run("failure");

  const refused = await box.check([], { env: { NTFY_URL: env.NTFY_URL } });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("Set NTFY_TOKEN") });
  for (let beat = 0; beat < 3; beat++) expect((await box.check([], { env })).json.delivery).toBe("sent");

  const [alert, ...quiet] = await read();
  expect(alert).toMatchObject({ priority: 4, click: expect.stringContaining("/acme/app/actions/runs/") });
  expect(alert.message).toMatch(/^Heartbeat: 1 CI failure\n\nNew\n🔴 acme\/app main/);
  expect(alert.message).toContain(alert.click);
  expect(quiet).toMatchObject(Array(2).fill({ priority: 1, sequence_id: expect.stringMatching(/^\w{12}$/) }));
  expect(quiet[0].sequence_id).toBe(quiet[1].sequence_id);
});

test("a real ntfy keeps a line that fills a message to its last byte as text", async () => {
  const { env, read } = await startNtfy(await sandbox());
  const channel = open("ntfy", env);
  const lines = [4060, 4065, 4066, 4067, 4094].map((bytes) => `${"語".repeat(1000)}${"x".repeat(bytes - 3000)}`);
  for (const text of lines) {
    expect((await channel.send(parcel({ layout: layoutOf([[{ text }]]) }))).delivery).toBe("sent");
  }
  const texts = (await read()).map(({ message }) => message);
  for (const line of lines) expect(texts.some((text) => text.endsWith(line))).toBe(true);
  expect(Math.max(...texts.map((text) => Buffer.byteLength(text)))).toBe(4095);
});
