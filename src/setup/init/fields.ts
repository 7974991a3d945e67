import { parseChatId } from "../../channels/telegram/settings.ts";
import { parseRepoPattern, REPO_EXAMPLE } from "../../config/repos.ts";
import { parseHours } from "../../config/values.ts";
import { parseDuration, SECOND } from "../../system/duration.ts";
import { UserError } from "../../system/errors.ts";
import { knownZone } from "../../system/time.ts";

/** Something the user types, at a prompt or as an option. */
export interface Field<T> {
  parse(text: string): T | null;
  example: string;
}

export const REPO = { parse: parseRepoPattern, example: REPO_EXAMPLE };
export const CHAT_ID = { parse: parseChatId, example: "A chat id is a number like 123456789 or -1001234567890." };
export const ZONE = { parse: knownZone, example: "Write a time zone like Europe/Oslo or America/New_York." };
export const HOURS = { parse: parseHours, example: "Write hours like 08:00-22:00, on the 24-hour clock." };
export const PULSE = {
  parse: (text: string) => ((parseDuration(text) ?? 0) >= 10 * SECOND ? text : null),
  example: "Write a pulse like 1m. For heartbeat watch it may be as short as 10s.",
};

export function understood<T>(text: string, { parse, example }: Field<T>): T {
  const value = parse(text.trim());
  if (value === null) throw new UserError(`"${text}" was not understood.`, { mend: example });
  return value;
}
