import { parseEnv } from "node:util";
import { UserError } from "../system/errors.ts";
import { readText } from "../system/files.ts";
import type { Proxies } from "../system/http.ts";

type Environment = Record<string, string | undefined>;

const SECRET_NAME = /^((GH|GITHUB)_(ENTERPRISE_)?TOKEN(_\w+)?|TELEGRAM_BOT_TOKEN|HEARTBEAT_PING_URL)$/;
const SETTING_NAME = /^(GITHUB_API_URL|TELEGRAM_(CHAT_ID|API_URL))$/;
const PROXY_NAME = /^(https?|no)_proxy$/i;
const ASSIGNMENT = /^(export\s+)?(?<name>[A-Za-z_][\w.-]*)\s*=\s*(?<value>.*)$/;
const TOKEN_SHAPE = /\bgh[pousr]_[A-Za-z0-9]{30,}|\bgithub_pat_\w{30,}|(?<!\d)\d{6,12}(:|%3A)[\w-]{35,}/g;
/** Hiding anything shorter would mangle ordinary words. */
const SHORTEST_SECRET = 8;

export interface Variable {
  value: string;
  /** For messages: `GH_TOKEN in secrets.env`. */
  source: string;
}

/** Whether heartbeat reads this variable. */
export function isOurs(name: string): boolean {
  return SECRET_NAME.test(name) || SETTING_NAME.test(name) || PROXY_NAME.test(name);
}

/** The variables of the environment and, behind them, those of secrets.env. */
export class Secrets {
  /** Set where secrets.env could not be read whole. Its readable lines still count, so that the fault can be sent. */
  readonly fault: UserError | null = null;
  readonly saved: Record<string, string> = {};
  private readonly hidden = new Set<string>();

  constructor(
    private readonly env: Environment,
    path: string,
  ) {
    try {
      const badLine = this.load(readText(path) ?? "");
      if (badLine) {
        throw new UserError(`${path}, line ${badLine}: this is not NAME=value.`, {
          mend: "Write it like GH_TOKEN=ghp_abc123, with any quotes closed, or start the line with #.",
        });
      }
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.fault = error;
    }
    for (const [name, value = ""] of [...Object.entries(env), ...Object.entries(this.saved)]) {
      if (SECRET_NAME.test(name)) this.hide(value.trim());
      if (PROXY_NAME.test(name)) this.hide(/\/\/[^:/]*:(.+)@/.exec(value)?.[1] ?? "");
    }
  }

  /** The first of `names` that the environment sets, else the first that secrets.env does. */
  find(...names: string[]): Variable | null {
    const places = [
      { values: this.env, place: "the environment" },
      { values: this.saved, place: "secrets.env" },
    ];
    for (const { values, place } of places) {
      for (const name of names) {
        const value = values[name]?.trim();
        if (value) return { value, source: `${name} in ${place}` };
      }
    }
    return null;
  }

  /** A variable that holds an address, without its last slash. */
  url(name: string): string | null {
    const variable = this.find(name);
    if (!variable) return null;
    if (/^https?:\/\//i.test(variable.value) && URL.canParse(variable.value)) return variable.value.replace(/\/+$/, "");
    throw new UserError(`${variable.source} is not a web address.`, { mend: "Start it with https://." });
  }

  proxies(): Proxies {
    const value = (name: string) => this.find(name, name.toUpperCase())?.value ?? "";
    const address = (name: string) => value(name).replace(/^(?!\w+:\/\/)(?=.)/, "http://");
    return { httpProxy: address("http_proxy"), httpsProxy: address("https_proxy"), noProxy: value("no_proxy") };
  }

  /** Adds a secret that came from elsewhere, such as `gh auth token` or a prompt. */
  hide(secret: string): void {
    if (secret.length >= SHORTEST_SECRET) this.hidden.add(secret);
  }

  readonly redact = (text: string): string => {
    const withoutKnown = [...this.hidden].reduce((rest, secret) => rest.replaceAll(secret, "[secret]"), text);
    return withoutKnown.replace(TOKEN_SHAPE, "[secret]");
  };

  /** The environment for a child process: without our secrets, under their own names or any other. */
  childEnvironment(): Record<string, string> {
    const safe: Record<string, string> = {};
    for (const [name, value] of Object.entries(this.env)) {
      if (value === undefined || SECRET_NAME.test(name) || name === "TELEGRAM_CHAT_ID") continue;
      if (![...this.hidden].some((secret) => value.includes(secret))) safe[name] = value;
    }
    return safe;
  }

  /** Gives the number of the first line that is no assignment. Line by line, so that one slip spoils no other. */
  private load(text: string): number | undefined {
    let badLine: number | undefined;
    for (const [index, line] of text.split("\n").entries()) {
      if (/^\s*(#|$)/.test(line)) continue;
      const { name, value } = ASSIGNMENT.exec(line.trim())?.groups ?? {};
      const parsed = (parseEnv(`VALUE=${value}\n`) as Environment).VALUE ?? "";
      if (!name || /^["'“‘]/.test(parsed)) badLine ??= index + 1;
      else this.saved[name.toUpperCase().replace(/[.-]/g, "_")] = parsed;
    }
    return badLine;
  }
}
