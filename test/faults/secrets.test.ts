import { expect, test } from "vitest";
import { json, send } from "../fakes/exchange.ts";
import { alerts, beat, breakMain, expectDiscreet, SECRET, scene } from "./scene.ts";

const OWNER_TOKEN = "plantedOwnerSecretOfNoKnownShape";

/** Each stand-in notes its arguments, environment and input in a file of its own name. */
function addSpy(box, name, answer) {
  const notes = `${box.root}/${name}.seen`;
  box.program(name, `{ echo "$@"; env; ${name === "model" ? "cat;" : ""} } >> "${notes}"; ${answer}`);
  return () => box.read(notes);
}

function plant(box, place) {
  box.github.addToken(OWNER_TOKEN);
  const { GH_TOKEN, TELEGRAM_BOT_TOKEN, ...rest } = box.env;
  const secrets = {
    GH_TOKEN,
    TELEGRAM_BOT_TOKEN,
    GH_TOKEN_ACME: OWNER_TOKEN,
    HEARTBEAT_PING_URL: box.healthchecks.pingUrl,
  };
  const lines = Object.entries(secrets).map(([name, value]) => `${name}=${value}\n`);
  if (place === "secrets.env") box.write(place, lines.join(""));
  box.env = place === "secrets.env" ? rest : { ...rest, ...secrets };
}

test.each(["the environment", "secrets.env"])("secrets in %s reach no output, file or child", async (place) => {
  const config = { commands: [{ name: "site", run: "probe" }], model: { command: ["model"] } };
  const { box } = await scene({ config });
  plant(box, place);
  const spies = [addSpy(box, "probe", "exit 1"), addSpy(box, "model", "echo A note.")];
  expect((await beat(box)).json.delivery).toBe("sent");

  const schedulers = ["cron", "systemd", "launchd"].map((name) => `install --print --scheduler ${name}`);
  for (const command of ["status", "status --json", "doctor", "agent context", "check --dry-run", ...schedulers]) {
    const result = await box.run(command.split(" "));
    expect(result.stdout, command).not.toBe("");
    expectDiscreet(box, result);
  }
  for (const seen of spies) {
    expect(seen()).toContain("PATH=");
    expect(seen()).not.toMatch(SECRET);
  }
});

test("gh is given no secret, and the token that it gives is kept as one", async () => {
  const { box, app } = await scene({ env: { GH_TOKEN: undefined } });
  box.github.addToken(OWNER_TOKEN);
  const seen = addSpy(box, "gh", `echo ${OWNER_TOKEN}`);
  app.issue({ title: `The token is ${OWNER_TOKEN}`, labels: ["blocked"] });
  expect((await beat(box)).json.message).toContain("The token is");
  expect(seen()).not.toMatch(SECRET);
});

test("a secret in a title, a reason or a command's output is not passed on", async () => {
  const { box, app } = await scene({ config: { commands: [{ name: "careless", run: "cat secrets.env; exit 1" }] } });
  plant(box, "secrets.env");
  const { token } = box.github;
  app.pull({ title: `Use ${token}` }).thread();
  // Long enough that shortening would cut the secret, after which it could no longer be recognised.
  app.issue({ title: `${"x".repeat(45)} ${OWNER_TOKEN}`, labels: ["blocked"] });
  app.run("failure", { branch: "agent/work", step: `curl -H ${token}` });
  expectDiscreet(box, await box.run(["workspace", "block", `refused: ${token}`, "--as", "app-1"]));
  expect((await beat(box)).json.findings).toHaveLength(7);
});

test.each(["github", "telegram"])("an error from %s that repeats the request is not passed on", async (service) => {
  const { box, app } = await scene();
  breakMain(app);
  box[service].fail(({ request, response }) => {
    const echo = `Cannot serve ${request.url} for ${request.headers.authorization}`;
    send(response, json(422, { ok: false, message: echo, description: echo }));
  });
  expect(alerts((await beat(box)).sent)).toEqual([]);
  expectDiscreet(box, await box.run(["doctor"]));
});

test.each([
  ["a line that is no assignment", (token) => `${token}\n`],
  ["an unclosed quote", (token) => `GH_TOKEN_ACME="${token}\n`],
  ["a token where an address belongs", (token) => `HEARTBEAT_PING_URL=${token}\n`],
])("%s in secrets.env is named without its value", async (_name, content) => {
  const { box } = await scene();
  box.write("secrets.env", content(OWNER_TOKEN));
  const { stdout, stderr } = await beat(box);
  expect(stdout + stderr + box.read("heartbeat.log")).toContain("secrets.env");
});
