import { expect, test } from "vitest";
import { chatSettings } from "../../src/channels/telegram/settings.ts";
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
