import { once } from "node:events";
import { connect } from "node:net";
import { homedir } from "node:os";
import { expect, test } from "vitest";
import { HOUR, sandbox } from "./index.ts";

const node = (box, script, options = {}) => box.exec("node", ["--input-type=module", "-e", script], options);

test("workers have a throwaway home", () => {
  expect(homedir()).toContain("heartbeat-home-");
});

// The name resolves to the sandbox's own server, so nothing leaves the machine even if the guard breaks.
test("the guard refuses a host that is not loopback, in workers and in the sandbox", async () => {
  const box = await sandbox();
  const options = { host: "fake.test", port: box.telegram.port, autoSelectFamily: false };
  const lookup = (_host, _options, done) => done(null, "127.0.0.1", 4);
  await expect(once(connect({ ...options, lookup }), "connect")).rejects.toThrow("only connect to loopback");

  const script = `(await import("node:net")).connect({ ...${JSON.stringify(options)}, lookup: ${lookup} }).end()`;
  expect((await node(box, script)).stderr).toContain("only connect to loopback");
});

// The guard does not know this spelling of the sandbox's own address, so it stands for any other host.
test.each(["http", "https"])("the guard holds for the command's own client, over %s", async (scheme) => {
  const box = await sandbox({ config: { repos: [] } });
  const env = { HEARTBEAT_PING_URL: `${scheme}://[::ffff:127.0.0.1]:${box.healthchecks.port}/ping` };
  const { stderr } = await box.check([], { env });
  expect(stderr + box.read("heartbeat.log")).toContain("ENETUNREACH");
  expect(box.healthchecks.requests).toEqual([]);
});

test("the user's own programs are out of reach", async () => {
  const box = await sandbox();
  box.program("claude", "echo stand-in");
  const { stdout } = await box.exec("sh", ["-c", "command -v gh; command -v crontab; command -v systemctl; claude"]);
  expect(stdout).toBe("stand-in\n");
});

test("processes share the fakes' clock", async () => {
  const box = await sandbox({ now: "2031-05-06T07:00:00Z" });
  box.clock.advance(2 * HOUR);
  const { json } = await node(box, "console.log(JSON.stringify([new Date(), new Date(Date.now()), new Date(0)]))");
  expect(json.map((time) => time.slice(0, 13))).toEqual(["2031-05-06T09", "2031-05-06T09", "1970-01-01T00"]);
});

test.each(["ENOSPC", "EROFS"])("%s fails every style of writing, and no reading", async (disk) => {
  const box = await sandbox();
  const file = JSON.stringify(box.write("file", "kept"));
  const script = `
    import { appendFile, appendFileSync, promises, readFileSync } from "node:fs";
    import { promisify } from "node:util";
    const writes = [
      async () => appendFileSync(${file}, "lost"),
      () => promisify(appendFile)(${file}, "lost"),
      () => promises.appendFile(${file}, "lost"),
      async () => (await promises.open(${file}, "a")).write("lost"),
    ];
    for (const write of writes) await write().catch((error) => console.log(error.code));
    console.log(readFileSync(${file}, "utf8"));`;
  expect((await node(box, script, { disk })).stdout).toBe(`${`${disk}\n`.repeat(4)}kept\n`);
});

test("a process can be killed at each write and request", async () => {
  const box = await sandbox();
  const script = `
    import { renameSync, writeFileSync } from "node:fs";
    import { get } from "node:http";
    writeFileSync("draft", "text");
    await new Promise((resolve) => get("${box.healthchecks.url}/ping", (reply) => reply.resume().on("end", resolve)));
    renameSync("draft", "final");`;
  const results = [];
  for (const killAtStep of [1, 2, 3, 4, 5, 6]) results.push(await node(box, script, { killAtStep }));
  expect(results.map(({ signal, stderr }) => [signal, stderr.trim()])).toEqual([
    ["SIGKILL", "Killed before writeFile draft"],
    ["SIGKILL", "Killed inside writeFile draft"],
    ["SIGKILL", "Killed before asking ping"],
    ["SIGKILL", "Killed at the reply to ping"],
    ["SIGKILL", "Killed before rename draft"],
    [null, ""],
  ]);
  expect(box.healthchecks.requests, "from the three runs that got as far").toHaveLength(3);
});
