import { isDeepStrictEqual } from "node:util";
import { quote } from "shlex";

export type Settings = Record<string, unknown>;

/** Reads a settings file in JSON. An empty one has no settings. */
export function parseJson(text: string): Settings {
  return tableIn({ "the file": JSON.parse(text.trim() || "{}") }, "the file");
}

/** Lets `change` edit the settings, and writes them with the file's own indentation and line ends. */
export function editJson(text: string, change: (settings: Settings) => void): string {
  const settings = parseJson(text);
  change(settings);
  if (isDeepStrictEqual(settings, parseJson(text))) return text;
  const json = `${JSON.stringify(settings, null, /^[ \t]+(?=")/m.exec(text)?.[0] ?? 2)}\n`;
  return text.includes("\r\n") ? json.replaceAll("\n", "\r\n") : json;
}

export function tableIn(settings: Settings, key: string): Settings {
  const value = settings[key] ?? {};
  if (typeof value !== "object" || Array.isArray(value)) throw new Error(`${key} is not an object`);
  return value as Settings;
}

export function listIn(settings: Settings, key: string): unknown[] {
  const value = settings[key] ?? [];
  if (!Array.isArray(value)) throw new Error(`${key} is not a list`);
  return value;
}

/** Sets a key, or removes it if the value is an empty list or object. */
export function setOrRemove(settings: Settings, key: string, value: object): void {
  if (Object.keys(value).length > 0) settings[key] = value;
  else delete settings[key];
}

/** An agent that is still running after `disconnect` has the hook but no launcher, and must see no error. */
export function hookCommand(launcher: string, ...parameters: (string | number)[]): string {
  return `test ! -x ${quote(launcher)} || exec ${quote(launcher)} hook ${parameters.join(" ")}`;
}
