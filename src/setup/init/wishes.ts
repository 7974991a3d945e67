import { type Config, configSchema } from "../../config/schema.ts";
import type { Secrets } from "../../config/secrets.ts";
import { UserError } from "../../system/errors.ts";
import { refuseUnkeptPulse } from "../install/job.ts";
import { CHAT_ID, HOURS, PULSE, REPO, understood, ZONE } from "./fields.ts";

/** The options, as typed. What is undefined is asked for. */
export interface TypedWishes {
  repos: string[];
  channel?: Config["channel"];
  chatId?: string;
  listen?: boolean;
  timezone?: string;
  activeHours?: string;
  /** False for none. */
  pulse?: string | false;
  install?: boolean;
}

export type Wishes = ReturnType<typeof readWishes>;

/** Refuses a wrong option before anything is asked or sent. */
export function readWishes(secrets: Secrets, typed: TypedWishes, existing: Config | null) {
  const { timezone, activeHours } = typed;
  const channel = chooseChannel(typed, existing);
  const pulse = typed.pulse && understood(typed.pulse, PULSE);
  if (typed.install) refuseUnkeptPulse(existing ?? configSchema.parse({ pulse: pulse || undefined }));
  return {
    ...typed,
    channel,
    pulse,
    repos: typed.repos.map((repo) => understood(repo, REPO)),
    timezone: timezone ? understood(timezone, ZONE) : null,
    activeHours: activeHours ? understood(activeHours, HOURS) : null,
    chatId: channel === "telegram" ? chooseChat(secrets, typed) : null,
  };
}

function chooseChannel({ channel: wished, chatId, listen }: TypedWishes, existing: Config | null): Config["channel"] {
  const channel = existing?.channel ?? wished ?? "telegram";
  if (wished && wished !== channel) {
    throw new UserError(`config.yaml is there already, and its channel is ${channel}.`, {
      mend: `Write "channel: ${wished}" in it, then run: heartbeat init`,
    });
  }
  if (channel !== "telegram" && (chatId || listen)) {
    throw new UserError(`--chat-id and --listen are for Telegram, and the channel is ${channel}.`, {
      mend: "Leave them out.",
    });
  }
  return channel;
}

function chooseChat(secrets: Secrets, typed: TypedWishes): string | null {
  const known = secrets.find("TELEGRAM_CHAT_ID");
  const { chatId = known?.value } = typed;
  if (known && chatId !== known.value) {
    throw new UserError(`${known.source} names another chat.`, { mend: "Change it there, or remove it." });
  }
  return chatId ? understood(chatId, CHAT_ID) : null;
}
