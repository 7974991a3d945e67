import { onTestFinished } from "vitest";
import { openChannel } from "../../src/channels/open.ts";
import { findHome } from "../../src/config/home.ts";
import { configSchema } from "../../src/config/schema.ts";
import { Secrets } from "../../src/config/secrets.ts";
import { createHttp } from "../../src/system/http.ts";
import { FakeDiscord, FakeNtfy, FakeSlack, FakeTelegram, telegramFaults } from "../support/index.ts";

const VARIABLES = { ntfy: "NTFY_URL", slack: "SLACK_WEBHOOK_URL", discord: "DISCORD_WEBHOOK_URL" };
const FAKES = { telegram: FakeTelegram, ntfy: FakeNtfy, slack: FakeSlack, discord: FakeDiscord };

export const WEBHOOKS = Object.keys(VARIABLES);
export const CHANNELS = Object.keys(FAKES);

/** A channel's fake, and the variables that lead to it. */
export async function service(name, test = { onTestFinished }, clock = undefined) {
  const fake = await new FAKES[name]({ clock }).start();
  test.onTestFinished(() => fake.stop());
  if (name !== "telegram") return { fake, variable: VARIABLES[name], env: { [VARIABLES[name]]: fake.address } };
  fake.tooManyRequests = telegramFaults.tooManyRequests;
  return { fake, env: { TELEGRAM_BOT_TOKEN: fake.token, TELEGRAM_CHAT_ID: "4242", TELEGRAM_API_URL: fake.url } };
}

/** The channel as a beat opens it. */
export function open(
  name,
  env,
  { config = {}, signal = new AbortController().signal, test = { onTestFinished } } = {},
) {
  const home = findHome({});
  const secrets = new Secrets(env, home.secrets);
  const http = createHttp(secrets.proxies());
  test.onTestFinished(() => http.close());
  return openChannel({ config: configSchema.parse({ channel: name, ...config }), home, secrets, http, signal });
}

export const HEADLINE = "Heartbeat: 1 CI failure";
export const RUN = "https://github.com/acme/app/actions/runs/7";

export function layoutOf(
  lines = [[{ text: "🔴 " }, { text: "acme/app main", url: RUN }, { text: " · CI" }]],
  more = [],
) {
  return {
    headline: HEADLINE,
    sections: [{ title: "New", lines, most: Infinity, listedBy: "heartbeat status" }, ...more],
  };
}

/** Sounding news, unless `changes` say otherwise. */
export function parcel(changes = {}) {
  const news = { sound: true, changed: true, isUnique: true, insist: false };
  return { layout: layoutOf(), now: Date.now(), lastSent: 0, quietMessage: null, ...news, ...changes };
}

export const QUIET = { sound: false, changed: false, isUnique: false };
