import type { Context } from "../../app/context.ts";
import { saveVariables } from "../../config/save-variables.ts";
import { isOurs } from "../../config/secrets.ts";
import { githubApiUrl, webHost } from "../../github/host.ts";
import { defaultVariable } from "../../github/tokens.ts";

/** How this shell and the `gh` login differ from secrets.env, which is all that a scheduled beat sees. */
export async function unsavedVariables(context: Context) {
  const saved = { ...context.secrets.saved };
  saved.GH_TOKEN ||= saved.GITHUB_TOKEN ?? "";
  const unequal = [...(await variablesInUse(context))].filter(([name, value]) => value !== saved[name]?.trim());
  return {
    missing: Object.fromEntries(unequal.filter(([name]) => !saved[name]?.trim())),
    different: unequal.map(([name]) => name).filter((name) => saved[name]?.trim()),
  };
}

/** Adds what secrets.env lacks, never replacing a value, and gives the sentences that say so. */
export async function keepVariables(context: Context): Promise<string[]> {
  const { home, secrets } = context;
  const { missing, different } = await unsavedVariables(context);
  saveVariables(home, secrets, missing);
  const names = Object.keys(missing);
  return [
    ...(names.length > 0 ? [`Saved ${names.join(", ")} to ${home.secrets}, where scheduled beats can read them.`] : []),
    ...different.map((name) => `${name} is different in secrets.env. That was left, and scheduled beats use it.`),
  ];
}

async function variablesInUse({ env, secrets }: Context): Promise<Map<string, string>> {
  const variables = new Map<string, string>();
  // Sorted, so that `https_proxy` comes after `HTTPS_PROXY` and wins, as it does in a beat.
  for (const name of Object.keys(env).filter(isOurs).sort()) {
    const value = env[name]?.trim();
    if (value && name !== "GITHUB_TOKEN") variables.set(name.toUpperCase(), value);
  }
  const token = await defaultVariable(secrets, webHost(githubApiUrl(secrets)), new AbortController().signal);
  if (token) variables.set("GH_TOKEN", token.value);
  return variables;
}
