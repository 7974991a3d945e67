import type { IncomingMessage } from "../../channels/telegram/updates.ts";
import { explain, UserError } from "../../system/errors.ts";
import { oneLine, shorten } from "../../system/text.ts";
import type { Context } from "../context.ts";
import { mute, unmute } from "../mute.ts";
import type { Runtime } from "../runtime.ts";
import { tellByName } from "./answers.ts";
import type { ViewRequest } from "./views.ts";

/** `/mute_k3f9a@our_bot 2h`. A path like `/usr/bin` is no command. */
const COMMAND = /^\/(?<verb>[a-z0-9]+)(?:_(?<suffix>\w*))?(?:@(?<addressee>\w+))?(?:\s+(?<rest>.*))?$/is;
const HELP = [
  "Each beat and pulse reads these:",
  "/status lists all that is open",
  "/show_<id> says why a finding failed",
  "/mute_<id> silences a finding; add 4h or 2d to set a time",
  "/unmute_<id> ends a mute",
  "/tell <workspace> <text> answers an agent",
  "A reply to an agent's blocker goes to that agent.",
  "Replies to questions go to the journal.",
].join("\n");

export const UNKNOWN_COMMAND = `That command is not known, and nothing was saved. ${HELP}`;

export interface ChatCommand {
  verb: string;
  /** What follows the verb, after an underscore or a space. */
  first: string;
  rest: string;
  /** The bot that it names, in lower case. */
  addressee: string | null;
}

type Answer = string | null;
type Handler = (
  run: Runtime,
  command: ChatCommand,
  message: IncomingMessage,
  isPrivate: boolean,
) => Answer | Promise<Answer>;

const HANDLERS = new Map<string, Handler>([
  ["mute", muteFinding],
  ["unmute", unmuteFinding],
  ["tell", (run, { first, rest }, ...message) => tellByName(run, first, rest, ...message)],
  ["status", () => null],
  ["show", () => "Name a finding, like /show_k3f9a"],
  ["help", () => HELP],
  // With a code, it is left over from pairing.
  ["start", (_, { first }) => (first ? null : HELP)],
]);

export function readCommand(text: string): ChatCommand | null {
  const { verb, suffix = "", addressee, rest = "" } = COMMAND.exec(text.trim())?.groups ?? {};
  if (!verb) return null;
  const [, first = "", others = ""] = /^(\S*)\s*(.*)$/s.exec(`${suffix} ${rest}`.trim()) ?? [];
  return { verb: verb.toLowerCase(), first, rest: others, addressee: addressee?.toLowerCase() ?? null };
}

export function viewRequest({ verb, first }: ChatCommand): ViewRequest | null {
  if (verb === "status") return { verb };
  return verb === "show" && first ? { verb, id: first } : null;
}

export function isKnown({ verb }: ChatCommand): boolean {
  return HANDLERS.has(verb);
}

/** Gives the answer, which may be a refusal. Throws where the effect could not be written. */
export const obey: Handler = (context, command, message, isPrivate) => {
  if (message.editedAt) return "An edited command is not run. Send it as a new message.";
  return HANDLERS.get(command.verb)?.(context, command, message, isPrivate) ?? null;
};

function muteFinding(context: Context, { first, rest }: ChatCommand, { sender }: IncomingMessage, isPrivate: boolean) {
  if (!first) return "Tap the /mute_<id> beside a finding, or type it with a time: /mute_k3f9a 4h";
  const by = isPrivate ? undefined : shorten(oneLine(sender), 40);
  return orRefusal(() => `${mute(context, first, { duration: rest || undefined, by })}${by ? ` Set by ${by}.` : ""}`);
}

function unmuteFinding(context: Context, { first }: ChatCommand): string {
  return first ? orRefusal(() => unmute(context, first)) : "Name the muted finding, like /unmute_k3f9a";
}

function orRefusal(act: () => string): string {
  try {
    return act();
  } catch (error) {
    if (error instanceof UserError) return explain(error);
    throw error;
  }
}
