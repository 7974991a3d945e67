import { hideCredentials } from "../system/credentials.ts";
import { shorten } from "../system/text.ts";
import type { Ask } from "./sessions.ts";
import type { HookInput } from "./types.ts";

const LONGEST = 1000;
/** The fields of a tool's input that say most, in that order. A file's new content is never among them. */
const TELLING_FIELDS = ["command", "file_path", "notebook_path", "url", "query", "pattern", "path", "description"];

export function asText(value: unknown): string | undefined {
  return typeof value === "string" && value ? value : undefined;
}

export function asRecord(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? { ...value } : {};
}

export function asRecords(value: unknown): Record<string, unknown>[] {
  return Array.isArray(value) ? value.map(asRecord) : [];
}

export function permissionAsked(input: HookInput): Omit<Ask, "at"> {
  const fields = asRecord(input.tool_input);
  const why = TELLING_FIELDS.map((name) => asText(fields[name])).find(Boolean);
  return { kind: "permission", text: asText(input.tool_name) ?? "a tool", why };
}

/** `Which database? (SQLite / Postgres)`. Both programs give their questions this shape. */
export function questionsText(toolInput: unknown): string {
  const texts = asRecords(asRecord(toolInput).questions).map(({ question, options }) => {
    const labels = asRecords(options).flatMap(({ label }) => asText(label) ?? []);
    return [asText(question), labels.length > 0 && `(${labels.join(" / ")})`].filter(Boolean).join(" ");
  });
  return texts.map((text, index) => (texts.length > 1 ? `${index + 1}. ${text}` : text)).join(" ");
}

/** An agent's words as they may be stored and sent. Secrets go before shortening, which could leave half of one. */
export function withoutSecrets(text: string, redact: (text: string) => string): string {
  return shorten(hideCredentials(redact(text.slice(0, 20 * LONGEST))), LONGEST);
}
