import { basename } from "node:path";
import { type Model, programOf } from "./command.ts";

type Environment = Record<string, string | undefined>;

const CLAUDE =
  /^(ANTHROPIC_(API_KEY|AUTH_TOKEN|BASE_URL|CUSTOM_HEADERS|DEFAULT_\w+_MODEL)|CLAUDE_CODE_OAUTH_TOKEN|CLAUDE_CONFIG_DIR)$/;
/** Claude Code reads a cloud's variables only where its switch is on. Elsewhere they are no business of ours. */
const CLOUDS = {
  CLAUDE_CODE_USE_BEDROCK:
    /^(AWS_(REGION|PROFILE|(SECRET_)?ACCESS_KEY(_ID)?|SESSION_TOKEN|BEARER_TOKEN_BEDROCK)|ANTHROPIC_BEDROCK_BASE_URL)$/,
  CLAUDE_CODE_USE_VERTEX: /^(CLOUD_ML_REGION|GOOGLE_APPLICATION_CREDENTIALS|ANTHROPIC_VERTEX_\w+)$/,
  CLAUDE_CODE_USE_FOUNDRY: /^ANTHROPIC_FOUNDRY_\w+$/,
};
const OTHER_PROGRAMS = new Map([
  ["codex", /^(CODEX_(API_KEY|HOME)|OPENAI_(API_KEY|BASE_URL))$/],
  ["gemini", /^(GEMINI_API_KEY|GOOGLE_(API_KEY|CLOUD_PROJECT))$/],
  ["llm", /^(OPENAI|ANTHROPIC)_API_KEY$/],
  ["ollama", /^OLLAMA_(HOST|API_KEY)$/],
]);

/** What a call gets of secrets.env: its credentials, the proxy, and for a program of the user's choice any API key. */
export function savedForModel(saved: Record<string, string>, model: Model): Record<string, string> {
  const isNeeded = (name: string) =>
    /^(HTTPS?|NO)_PROXY$/.test(name) || (model.command !== "claude" && name.endsWith("_API_KEY"));
  const others = Object.entries(saved).filter(([name]) => isNeeded(name));
  return { ...Object.fromEntries(others), ...credentialsIn(saved, model) };
}

/** The variables in `env` that tell the model's program where to call and as whom. An unknown one may wrap Claude Code. */
export function credentialsIn(env: Environment, model: Model): Record<string, string> {
  const own = OTHER_PROGRAMS.get(basename(programOf(model)));
  const clouds = Object.entries(CLOUDS).filter(([flag]) => env[flag]);
  const isRead = (name: string) =>
    own?.test(name) ?? (CLAUDE.test(name) || clouds.some(([flag, names]) => name === flag || names.test(name)));
  const set = Object.entries(env).map(([name, value = ""]) => [name, value.trim()] as const);
  return Object.fromEntries(set.filter(([name, value]) => value && isRead(name)));
}
