import type { Context } from "../../app/context.ts";
import { SERVICES } from "../../channels/webhook/services.ts";
import { saveVariables } from "../../config/save-variables.ts";
import type { Config } from "../../config/schema.ts";
import { isOurs } from "../../config/secrets.ts";
import { COPY_MARK, copyOfLogin, renewedLogin } from "./login.ts";
import { modelVariables } from "./model.ts";

type Needs = Pick<Config, "channel" | "model">;

/** How this shell and the `gh` login differ from secrets.env, which is all that a scheduled beat sees. */
export async function unsavedVariables(context: Context, config: Needs) {
  const { secrets } = context;
  const saved = { ...secrets.saved };
  saved.GH_TOKEN ||= saved.GITHUB_TOKEN ?? "";
  const unequal = Object.entries(variablesInShell(context, config)).filter(
    ([name, value]) => value !== saved[name]?.trim(),
  );
  const login = secrets.find("GH_TOKEN", "GITHUB_TOKEN") ? {} : await copyOfLogin(context);
  return {
    missing: { ...Object.fromEntries(unequal.filter(([name]) => !saved[name]?.trim())), ...login },
    different: unequal.map(([name]) => name).filter((name) => saved[name]?.trim()),
  };
}

/** Adds what secrets.env lacks, replaces nothing but a stale copy of the `gh` login, and gives the sentences that say so. */
export async function keepVariables(context: Context, config: Needs): Promise<string[]> {
  const renewed = await renewedLogin(context);
  await saveVariables(context, renewed);
  const { missing, different } = await unsavedVariables(context, config);
  await saveVariables(context, missing);
  const names = namesOf(missing).join(", ");
  return [
    ...(renewed.GH_TOKEN ? [RENEWED] : []),
    ...(names ? [`Saved ${names} to ${context.home.secrets}, where scheduled beats can read them.`] : []),
    ...different.map((name) => `${name} is different in secrets.env. That was left, and scheduled beats use it.`),
  ];
}

export const RENEWED = "GitHub refuses the earlier gh login in secrets.env, so the current one takes its place.";

/** Without the mark that goes with a copied login, which is nothing that the user set. */
export function namesOf(variables: Record<string, string>): string[] {
  return Object.keys(variables).filter((name) => name !== COPY_MARK);
}

function variablesInShell({ env }: Context, config: Needs): Record<string, string> {
  const variables: Record<string, string> = {};
  // Sorted, so that `https_proxy` comes after `HTTPS_PROXY` and wins, as it does in a beat.
  for (const name of Object.keys(env).filter(isOurs).sort()) {
    const value = env[name]?.trim();
    if (value && name !== "GITHUB_TOKEN" && !isForAnotherChannel(name, config)) variables[name.toUpperCase()] = value;
  }
  const token = env.GH_TOKEN?.trim() || env.GITHUB_TOKEN?.trim();
  return { ...variables, ...(token && { GH_TOKEN: token }), ...modelVariables({ env }, config) };
}

/** A shell may have `SLACK_WEBHOOK_URL` for some other program. */
function isForAnotherChannel(variable: string, { channel }: Needs): boolean {
  const owner = ["telegram", ...Object.keys(SERVICES)].find((name) => variable.startsWith(`${name.toUpperCase()}_`));
  return owner !== undefined && owner !== channel;
}
