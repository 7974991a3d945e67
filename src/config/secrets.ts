import { parseEnv } from "node:util";
import { UserError } from "../system/errors.ts";
import { notUtf8, readSettings, UNREADABLE } from "../system/files.ts";
import type { Proxies } from "../system/http.ts";

type Environment = Record<string, string | undefined>;

const ADDRESS_NAME = /^(HEARTBEAT_PING|NTFY|(SLACK|DISCORD)_WEBHOOK)_URL$/;
const TOKEN_NAME = /^((GH|GITHUB)_(ENTERPRISE_)?TOKEN(_\w+)?|(TELEGRAM_BOT|NTFY)_TOKEN)$/;
/** Hidden in output like our own, but left to the programs that they are for. */
const MODEL_KEY_NAME = /^(ANTHROPIC_(API_KEY|AUTH_TOKEN)|CLAUDE_CODE_OAUTH_TOKEN)$/;
const SETTING_NAME = /^(GITHUB_API_URL|TELEGRAM_(CHAT_ID|API_URL))$/;
const PROXY_NAME = /^(https?|no)_proxy$/i;
const ASSIGNMENT = /^(export\s+)?(?<name>[A-Za-z_][\w.-]*)\s*=\s*(?<value>.*)$/;
const SECRET_SHAPES = [
  // An installation token's JWT has dots and dashes.
  /\bghs_\d+_[\w-]+(\.[\w-]+)*/,
  /\bgh[pousr]_[A-Za-z0-9]{30,}/,
  /\bgithub_pat_\w{30,}/,
  /(?<!\d)\d{6,12}(:|%3A)[\w-]{35,}/,
  /(?<=hooks\.slack\.com\/services\/)\w[\w/]+/,
  /(?<=\/api\/(v\d{1,2}\/)?webhooks\/)\d+\/[\w-]{30,}/,
  /\btk_[a-z0-9]{29}\b/,
];
const SECRET_SHAPE = new RegExp(SECRET_SHAPES.map(({ source }) => source).join("|"), "g");
/** Hiding anything shorter would mangle ordinary words. */
const SHORTEST_SECRET = 8;
/** The end of an address is hidden alone only where it cannot be a word, as an ntfy topic can. */
const KEY_IN_ADDRESS = /(?<=[/=])(?=[\w-]*[\dA-Z])[\w-]{16,}/g;

export interface Variable {
  value: string;
  /** For messages: `GH_TOKEN in secrets.env`. */
  source: string;
}

/** Whether heartbeat reads this variable. */
export function isOurs(name: string): boolean {
  return isSecret(name) || SETTING_NAME.test(name) || PROXY_NAME.test(name);
}

function isSecret(name: string): boolean {
  return TOKEN_NAME.test(name) || ADDRESS_NAME.test(name);
}

/** The variables of the environment and, behind them, those of secrets.env. */
export class Secrets {
  /** Set where secrets.env could not be read whole. Its readable lines still count, so that the fault can be sent. */
  readonly fault: UserError | null = null;
  readonly saved: Record<string, string> = {};
  private readonly hidden = new Set<string>();
  private readonly modelKeys = new Set<string>();

  constructor(
    private readonly env: Environment,
    path: string,
  ) {
    try {
      this.load(path);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.fault = error;
    }
    for (const [name, value = ""] of [...Object.entries(env), ...Object.entries(this.saved)]) {
      if (TOKEN_NAME.test(name)) this.hide(value.trim());
      if (ADDRESS_NAME.test(name)) this.hideAddress(value.trim());
      if (MODEL_KEY_NAME.test(name) && value.trim().length >= SHORTEST_SECRET) this.modelKeys.add(value.trim());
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

  /** Hides an address also without its scheme or query, and the keys in it by themselves. */
  hideAddress(address: string): void {
    const bare = address.replace(/^<?\w+:\/\/|[/>]+$|\?.*/g, "");
    // Without a path it opens nothing, and may be any word.
    if (bare.includes("/")) for (const form of [address, bare]) this.hide(form);
    for (const key of address.replace(/^.*?\/\/[^/]*/, "").match(KEY_IN_ADDRESS) ?? []) this.hide(key);
  }

  readonly redact = (text: string): string => {
    // The longest first, so that a secret inside another leaves no rest of it.
    const known = [...this.hidden, ...this.modelKeys].sort((one, other) => other.length - one.length);
    return known.reduce((rest, secret) => rest.replaceAll(secret, "[secret]"), text).replace(SECRET_SHAPE, "[secret]");
  };

  /** The environment for a child process: without our secrets, under their own names or any other. */
  childEnvironment(): Record<string, string> {
    const safe: Record<string, string> = {};
    for (const [name, value] of Object.entries(this.env)) {
      if (value === undefined || isSecret(name) || name === "TELEGRAM_CHAT_ID") continue;
      if (![...this.hidden].some((secret) => value.includes(secret))) safe[name] = value;
    }
    return safe;
  }

  /** Reads every line that it can, so that one slip spoils no other, and then throws for the first that it could not. */
  private load(path: string): void {
    let fault: UserError | undefined;
    for (const [index, line] of (readSettings(path) ?? "").split("\n").entries()) {
      if (/^\s*(#|$)/.test(line)) continue;
      const place = `${path}, line ${index + 1}`;
      const assignment = parseAssignment(line);
      if (!assignment) {
        fault ??= new UserError(`${place}: this is not NAME=value.`, {
          mend: "Write it like GH_TOKEN=ghp_abc123, with any quotes closed, or start the line with #.",
        });
      } else if (assignment.value.includes(UNREADABLE)) fault ??= notUtf8(place);
      else this.saved[assignment.name] = assignment.value;
    }
    if (fault) throw fault;
  }
}

/** One line of secrets.env; null where it sets nothing. */
export function parseAssignment(line: string): { name: string; value: string } | null {
  const { name, value: written } = ASSIGNMENT.exec(line.trim())?.groups ?? {};
  const value = (parseEnv(`VALUE=${written}\n`) as Environment).VALUE ?? "";
  return name && !/^["'“‘]/.test(value) ? { name: name.toUpperCase().replace(/[.-]/g, "_"), value } : null;
}
