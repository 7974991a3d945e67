import { existsSync } from "node:fs";
import { closest } from "fastest-levenshtein";
import { type Document, type ErrorCode, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import type * as z from "zod";
import { UserError } from "../system/errors.ts";
import { readSettings, UNREADABLE } from "../system/files.ts";
import { oneLine, shorten } from "../system/text.ts";
import { type Home, resolvePath } from "./home.ts";
import { type Config, configJsonSchema, configSchema, defaultConfig } from "./schema.ts";

const MAX_ALIASES = 100;
const QUOTE_IT = 'Put quotes around a value that starts with !, * or @, like "!acme/old".';
const CHECK_IT = 'Check the indentation (spaces only) and quotes. A value with brackets needs quotes: "renovate[bot]".';
const SYNTAX_MENDS: Partial<Record<ErrorCode, string>> = {
  TAG_RESOLVE_FAILED: QUOTE_IT,
  BAD_SCALAR_START: QUOTE_IT,
  BAD_ALIAS: QUOTE_IT,
  DUPLICATE_KEY: "This key is written twice: join the two.",
};

/** Every value stays text until the schema says otherwise, so that a branch called `1.10` is not read as 1.1. */
const YAML_OPTIONS = { schema: "failsafe", customTags: ["null" as const], merge: true, prettyErrors: false };

interface Fault {
  offset: number;
  problem: string;
  mend: string | undefined;
}

/** The config, or the defaults where there is no file. A wrong one throws, naming the file, line and mend. */
export function loadConfig(home: Home): Config {
  const text = readSettings(home.config);
  if (text !== null) return parseConfig(text, home.config);
  const misnamed = home.config.replace(/yaml$/, "yml");
  if (existsSync(misnamed)) throw new UserError(`${misnamed} is not read.`, { mend: "Rename it to config.yaml." });
  return defaultConfig();
}

export function agentFolder(home: Home, config: Config): string {
  return config.agentDir ? resolvePath(config.agentDir, home.root) : home.agent;
}

export function parseConfig(text: string, path: string): Config {
  const lineCounter = new LineCounter();
  // Text copied from a web page has no-break spaces, which YAML takes for letters.
  const document = parseDocument(text.replaceAll("\u00a0", " "), { ...YAML_OPTIONS, lineCounter });
  const refuse = ({ offset, problem, mend }: Fault) =>
    new UserError(`${path}, line ${lineCounter.linePos(offset).line}: ${shorten(oneLine(problem), 200)}.`, { mend });

  const fence = text.search(/^```/m);
  if (fence >= 0) throw refuse({ offset: fence, problem: "this is a Markdown code fence", mend: "Delete the line." });
  const syntaxFault = findSyntaxFault(document);
  if (syntaxFault) throw refuse(syntaxFault);
  const result = configSchema.safeParse(plainValue(document, path) ?? {});
  if (!result.success) throw refuse(describeIssues(result.error.issues, document));
  if (!result.data.repos) {
    throw refuse({
      offset: offsetOf(document, ["repos"]),
      problem: "repos is missing or empty",
      mend: "List what to watch, like repos: [acme/app], or write repos: [] for none.",
    });
  }
  return result.data;
}

function findSyntaxFault(document: Document): Fault | undefined {
  // Warnings count: an unquoted `!acme/old` is only a warning to YAML, which then drops the text.
  const [error] = [...document.errors, ...document.warnings];
  if (error?.code === "MULTIPLE_DOCS") {
    return { offset: error.pos[0], problem: "a second document starts here", mend: "Delete the --- line." };
  }
  if (error) return { offset: error.pos[0], problem: error.message, mend: SYNTAX_MENDS[error.code] ?? CHECK_IT };
  let fault: Fault | undefined;
  let aliases = 0;
  visit(document, {
    Value(_, node) {
      const offset = node.range?.[0] ?? 0;
      // A lone `!` is a valid tag, so YAML would drop it from `! grep -q ERROR log` and turn the command round.
      if (node.tag) fault = { offset, problem: "YAML would drop the ! here", mend: QUOTE_IT };
      else if (isScalar(node) && String(node.value).includes(UNREADABLE)) {
        fault = { offset, problem: "this is not UTF-8 text", mend: "Save it again as UTF-8." };
      }
      return fault ? visit.BREAK : undefined;
    },
    Alias(_, alias) {
      const offset = alias.range?.[0] ?? 0;
      if (++aliases > MAX_ALIASES) {
        fault = { offset, problem: `more than the limit of ${MAX_ALIASES} aliases`, mend: "Write the values out." };
      } else if (!alias.resolve(document)) {
        fault = { offset, problem: `*${alias.source} reads as a YAML alias`, mend: QUOTE_IT };
      }
      return fault ? visit.BREAK : undefined;
    },
  });
  return fault;
}

function plainValue(document: Document, path: string): unknown {
  try {
    return document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch {
    throw new UserError(`${path}: its aliases cannot be expanded within the limit of ${MAX_ALIASES}.`, {
      mend: "Write the values out.",
    });
  }
}

/** A mistyped key goes first, because it often explains the other faults. */
function describeIssues(issues: z.core.$ZodIssue[], document: Document): Fault {
  const unknown = issues.find((issue) => issue.code === "unrecognized_keys");
  if (unknown) {
    const [key = ""] = unknown.keys;
    return {
      offset: offsetOf(document, [...unknown.path, key]),
      problem: `unknown key "${key}"`,
      mend: /token|chat|url|webhook|^(ntfy|slack|discord)$/i.test(key)
        ? "Tokens, addresses and the chat id belong in secrets.env."
        : `Did you mean ${nearestKey(key.replace(/.*\./, ""), unknown.path)}?`,
    };
  }
  const [issue] = issues as [z.core.$ZodIssue];
  const name = issue.path.filter((step) => typeof step === "string").join(".") || "the file";
  return {
    offset: offsetOf(document, issue.path),
    problem: `${name} ${issue.message}`,
    mend: issue.code === "custom" ? issue.params?.mend : undefined,
  };
}

interface SchemaNode {
  properties?: Record<string, SchemaNode>;
  items?: SchemaNode;
}

/** A key that belongs in another section is a slip of indentation, and is named with that section. */
function nearestKey(key: string, path: PropertyKey[]): string {
  const root: SchemaNode = configJsonSchema();
  const here = path.reduce<SchemaNode | undefined>((node, step) => {
    const item = node?.items ?? node;
    return typeof step === "string" ? item?.properties?.[step] : item;
  }, root);
  const keysOf = (node: SchemaNode | undefined) => Object.keys((node?.items ?? node)?.properties ?? {});
  if (keysOf(root).includes(key)) return `${key}, without indentation`;
  const owner = keysOf(root).find((name) => keysOf(root.properties?.[name]).includes(key));
  return owner ? `${key}, indented under ${owner}` : closest(key, keysOf(here));
}

/** Where the deepest written part of `path` starts. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  for (let depth = path.length; depth > 0; depth--) {
    const parent = depth === 1 ? document.contents : document.getIn(path.slice(0, depth - 1), true);
    const step = path[depth - 1];
    let node: unknown;
    if (isMap(parent)) node = parent.items.find(({ key }) => isScalar(key) && String(key.value) === step)?.key;
    if (isSeq(parent)) node = parent.items[Number(step)];
    if (isNode(node) && node.range) return node.range[0];
  }
  return 0;
}
