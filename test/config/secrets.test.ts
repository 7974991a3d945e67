import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { chatSettings } from "../../src/channels/telegram/settings.ts";
import { findHome } from "../../src/config/home.ts";
import { loadConfig } from "../../src/config/load.ts";
import { saveVariables } from "../../src/config/save-variables.ts";
import { Secrets } from "../../src/config/secrets.ts";
import { explain } from "../../src/system/errors.ts";
import { sandbox } from "../support/index.ts";

const TOKEN = "123456789:AAEexampleexampleexampleexample-_123";

async function load(content, env = {}) {
  return new Secrets(env, (await sandbox()).write("secrets.env", content));
}

test.each([
  ["plain", "GH_TOKEN=abc\n"],
  ["a byte-order mark and CRLF", "\uFEFFGH_TOKEN=abc\r\nOTHER=1\r\n"],
  ["export, quotes and spaces", '  export GH_TOKEN = "abc"  \n'],
  ["comments and no last line end", "# mine\n\n  # yours\nGH_TOKEN=abc # renew in May"],
  ["an empty value before it", "OTHER=\nGH_TOKEN='abc'\n"],
  ["Latin-1 in comments", Buffer.from("# clé\nGH_TOKEN=abc # à moi\n", "latin1")],
  ["a name in lower case", "gh_token=abc\n"],
])("secrets.env with %s", async (_, content) => {
  const secrets = await load(content);
  expect([secrets.fault, secrets.find("GH_TOKEN")]).toEqual([
    null,
    { value: "abc", source: "GH_TOKEN in secrets.env" },
  ]);
});

test.each(["GH_TOKEN: hush-hush", "hush-hush", 'GH_TOKEN="hush-hush', "GH_TOKEN=“hush-hush”"])(
  "the line %s is named but not shown, and the others count",
  async (line) => {
    const secrets = await load(`A=1\n${line}\nTELEGRAM_CHAT_ID=5\n`);
    expect(explain(secrets.fault)).toMatch(/secrets\.env, line 2: /);
    expect(explain(secrets.fault)).not.toContain("hush");
    expect(secrets.find("TELEGRAM_CHAT_ID")?.value).toBe("5");
  },
);

test("UTF-16 and a huge file are refused with the cause", async () => {
  expect(explain((await load(Buffer.from("\uFEFFGH_TOKEN=abc", "utf16le"))).fault)).toContain("Save it again as UTF-8");
  expect(explain((await load("#".repeat(2 ** 20 + 1))).fault)).toContain("limit of 1 MB");
});

test("Latin-1 in a comment is kept as it is, and in a value is named", async () => {
  const box = await sandbox();
  const home = findHome(box.env);
  const latin = (text) => Buffer.from(text, "latin1");
  box.write("secrets.env", latin("# clé\r\nGH_TOKEN=\r\nNTFY_TOKEN=é"));
  const secrets = new Secrets({}, home.secrets);
  expect(explain(secrets.fault)).toContain("line 3 is not UTF-8");
  await saveVariables({ home, secrets }, { GH_TOKEN: "abc" });
  expect(readFileSync(home.secrets)).toEqual(latin("# clé\r\nNTFY_TOKEN=é\nGH_TOKEN=abc\n"));
  box.write("config.yaml", latin("repos: [acme/app] # café\n"));
  expect(loadConfig(home).repos).toEqual(["acme/app"]);
});

test("addresses are hidden whole and by their keys, but a topic that is a word stays a word", async () => {
  const slack = "https://chat.example/services/T1/B1/Key0123456789abcdef";
  const env = {
    SLACK_WEBHOOK_URL: slack,
    NTFY_URL: "https://ntfy.sh/heartbeat",
    NTFY_TOKEN: "ntfy-token",
    A: "/heartbeat",
  };
  const secrets = await load("", env);
  expect(secrets.redact(`${slack} Key0123456789abcdef ntfy.sh/heartbeat/json ntfy-token heartbeat on ntfy.sh`)).toBe(
    "[secret] [secret] [secret]/json [secret] heartbeat on ntfy.sh",
  );
  expect(secrets.childEnvironment()).toEqual({ A: "/heartbeat" });
});

test("a model's keys are hidden from text, but left to children", async () => {
  const env = { ANTHROPIC_API_KEY: "model-key-1", ANTHROPIC_AUTH_TOKEN: "model-key-2" };
  const secrets = await load("CLAUDE_CODE_OAUTH_TOKEN=model-key-3", env);
  expect(secrets.redact("model-key-1 model-key-2 model-key-3")).toBe("[secret] [secret] [secret]");
  expect(secrets.childEnvironment()).toEqual(env);
});

test.each([
  [`ghs_123456_eyJ${"a".repeat(30)}.eyJ${"b-_".repeat(40)}.${"c-".repeat(40)}d.`, "[secret]."],
  ["https://hooks.slack.com/services/T1/B1/abc", "https://hooks.slack.com/services/[secret]"],
  [`https://discord.com/api/webhooks/1/${"a-".repeat(30)}`, "https://discord.com/api/webhooks/[secret]"],
  [`tk_${"a".repeat(29)}`, "[secret]"],
])("a secret that is not ours is known by its shape %#", async (text, shown) => {
  expect((await load("")).redact(text)).toBe(shown);
});

test("the environment comes first, under either name, unless it is empty", async () => {
  const source = async (env) => (await load("GH_TOKEN=saved", env)).find("GH_TOKEN", "GITHUB_TOKEN")?.source;
  expect(await source({ GITHUB_TOKEN: "shell" })).toBe("GITHUB_TOKEN in the environment");
  expect(await source({ GH_TOKEN: "" })).toBe("GH_TOKEN in secrets.env");
});

test("secrets are hidden from text and from children, under any name", async () => {
  const env = {
    PATH: "/bin",
    GH_TOKEN_ACME: "owner-token",
    COPY: "x saved-token",
    https_proxy: "http://me:proxy-password@proxy",
  };
  const secrets = await load("GH_TOKEN=saved-token", env);
  expect(secrets.redact(`owner-token saved-token proxy-password /bot${TOKEN}/ ghp_${"a".repeat(36)}`)).toBe(
    "[secret] [secret] [secret] /bot[secret]/ [secret]",
  );
  expect(secrets.childEnvironment()).toEqual({ PATH: "/bin" });
});

test.each([
  TOKEN,
  `bot${TOKEN}`,
  `<${TOKEN}>`,
  `https://api.telegram.org/bot${TOKEN}/getMe`,
  `Use this token to access the HTTP API: ${TOKEN}`,
])("a bot token pasted as %s", async (pasted) => {
  expect(chatSettings(await load(`TELEGRAM_BOT_TOKEN=${pasted}\nTELEGRAM_CHAT_ID=-5`))).toMatchObject({
    token: TOKEN,
    chatId: "-5",
  });
});

test.each([
  [`TELEGRAM_BOT_TOKEN=${TOKEN}`, "TELEGRAM_BOT_TOKEN in secrets.env is set, but TELEGRAM_CHAT_ID is not"],
  ["TELEGRAM_CHAT_ID=5", "TELEGRAM_CHAT_ID in secrets.env is set, but TELEGRAM_BOT_TOKEN is not"],
  ["TELEGRAM_BOT_TOKEN=my_bot\nTELEGRAM_CHAT_ID=5", "is not a bot token"],
  [`TELEGRAM_BOT_TOKEN=${TOKEN}\nTELEGRAM_CHAT_ID=me`, "is not a chat id"],
  [`TELEGRAM_BOT_TOKEN=${TOKEN}\nTELEGRAM_CHAT_ID=5\nTELEGRAM_API_URL=localhost`, "is not a web address"],
])("half a Telegram set-up is refused %#", async (content, message) => {
  const secrets = await load(content);
  expect(() => chatSettings(secrets)).toThrow(message);
});
