import type { Runtime } from "../../app/runtime.ts";
import { SERVICES } from "../../channels/webhook/services.ts";
import { parseConfig } from "../../config/load.ts";
import type { Config } from "../../config/schema.ts";
import { starterConfig } from "../../config/starter.ts";
import { type ChatWishes, connectChat } from "./chat.ts";
import { connectGitHub } from "./github.ts";
import type { Guide } from "./guide.ts";
import { connectWebhook } from "./webhook.ts";
import type { Wishes } from "./wishes.ts";

export interface Answers {
  config: Config;
  /** Null where there is a config already. */
  configText: string | null;
  variables: Record<string, string>;
}

/** Asks for what the options leave open, and proves each token and address. It writes nothing. */
export function interview(run: Runtime, guide: Guide, wishes: Wishes, existing: Config | null): Promise<Answers> {
  return existing ? completeSetUp(run, guide, wishes, existing) : newSetUp(run, guide, wishes);
}

async function newSetUp(run: Runtime, guide: Guide, wishes: Wishes): Promise<Answers> {
  const { channel } = wishes;
  const github = await connectGitHub(run, guide);
  const repos = wishes.repos.length > 0 ? wishes.repos : await guide.repos(github.offerRepos);
  const { variables, telegram } = await connectChannel(run, guide, channel, { ...wishes, topic: null });
  const timezone = wishes.timezone ?? (await guide.timezone());
  const activeHours = wishes.activeHours ?? (await guide.activeHours());
  const pulse = (wishes.pulse ?? ((await guide.wantsPulse()) && "1m")) || null;
  const configText = starterConfig({ repos, timezone, activeHours, pulse, channel, telegram });
  // Only the whole can pass a limit, such as that on repositories.
  const config = parseConfig(configText, run.home.config);
  return { config, configText, variables: { ...github.variables, ...variables } };
}

/** The user's config stays as it is: only the variables that it needs are found. */
async function completeSetUp(run: Runtime, guide: Guide, wishes: Wishes, config: Config): Promise<Answers> {
  const { repos, channel, telegram: written } = config;
  guide.say(`${run.home.config} is there already, and stays as it is.`);
  if (wishes.repos.length > 0 || wishes.timezone || wishes.activeHours || wishes.pulse) {
    guide.warn("The repositories, time zone, hours or pulse given here are not used. Write them in that file.");
  }
  const github = repos?.length ? await connectGitHub(run, guide) : null;
  const listen = wishes.listen ?? (written.listen || wishes.chatId ? written.listen : undefined);
  const chat = { chatId: wishes.chatId, listen, topic: written.topic ?? null };
  const { variables, telegram } = await connectChannel(run, guide, channel, chat);
  for (const key of ["listen", "topic"] as const) {
    const found = telegram?.[key] ?? written[key];
    if (found !== written[key]) guide.warn(`To match, set telegram.${key} to ${found} in that file.`);
  }
  return { config, configText: null, variables: { ...github?.variables, ...variables } };
}

async function connectChannel(run: Runtime, guide: Guide, channel: Config["channel"], wishes: ChatWishes) {
  if (channel !== "telegram") return { variables: await connectWebhook(run, guide, SERVICES[channel]), telegram: null };
  const { token, chatId, ...telegram } = await connectChat(run, guide, wishes);
  return { variables: { TELEGRAM_BOT_TOKEN: token, TELEGRAM_CHAT_ID: chatId }, telegram };
}
