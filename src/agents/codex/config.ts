import { isDeepStrictEqual } from "node:util";
import { parse, stringify } from "smol-toml";
import { listIn, type Settings, tableIn } from "../settings.ts";
import type { Edit } from "../types.ts";

// A TOML writer would lose the user's comments. So the text is edited, and parsed again to prove each edit right.

const SANDBOX = "sandbox_workspace_write";
const SANDBOX_HEADER = /^[ \t]*\[\s*sandbox_workspace_write\s*\].*\r?\n?/m;
const ROOTS_OPENING = /^[ \t]*(?:sandbox_workspace_write\.)?writable_roots\s*=\s*\[/gm;
/** With the blank line above it, and up to the next blank line, comment or table. */
const SERVER_TABLE = /(?:^\r?\n)?^\[mcp_servers\.heartbeat(?:\.[^\]\n]+)?\].*\r?\n(?:[^\s#[].*\r?\n?)*/gm;

interface Wanted {
  launcher: string;
  args: string[];
  board: string;
}

export function editConfig(path: string, wanted: Wanted): Edit {
  const { launcher, board } = wanted;
  return {
    path,
    summary: `has the MCP server, and lets the sandbox write to ${board}`,
    add: (text) => withRoot(withServer(text, wanted), board),
    remove(text, before) {
      const rest = withoutServer(text, launcher);
      return rootsOf(read(before)).includes(board) ? rest : withoutRoot(rest, board, SANDBOX in read(before));
    },
  };
}

/** A server of that name that the user set up stays. */
function withServer(text: string, { launcher, args }: Wanted): string {
  const present = serverOf(read(text));
  if (present.command === launcher ? isDeepStrictEqual(present.args, args) : Object.keys(present).length > 0)
    return text;
  const heartbeat = { command: launcher, args, default_tools_approval_mode: "approve" };
  const table = stringify({ mcp_servers: { heartbeat } });
  const edited = appended(withoutServer(text, launcher), table);
  return proven(text, [edited], (config) => serverOf(config).command === launcher, `add this:\n${table}`);
}

function withoutServer(text: string, launcher: string): string {
  if (serverOf(read(text)).command !== launcher) return text;
  const isGone = (config: Settings) => Object.keys(serverOf(config)).length === 0;
  return proven(text, [text.replace(SERVER_TABLE, "")], isGone, "remove mcp_servers.heartbeat");
}

function withRoot(text: string, board: string): string {
  const roots = rootsOf(read(text));
  if (roots.includes(board)) return text;
  const root = JSON.stringify(board);
  const line = `writable_roots = [${root}]\n`;
  const ways = [
    appended(text, `[${SANDBOX}]\n${line}`),
    text.replace(SANDBOX_HEADER, (header) => `${header.trimEnd()}${withLineEnds(text, `\n${line}`)}`),
    ...[...text.matchAll(ROOTS_OPENING)].map(
      ({ index, 0: { length } }) => `${text.slice(0, index + length)}${root}, ${text.slice(index + length)}`,
    ),
  ];
  const hasIt = (config: Settings) => isDeepStrictEqual(rootsOf(config), [board, ...roots]);
  return proven(text, ways, hasIt, `add ${root} to ${SANDBOX}.writable_roots`);
}

function withoutRoot(text: string, board: string, keepTable: boolean): string {
  const roots = rootsOf(read(text));
  if (!roots.includes(board)) return text;
  const root = JSON.stringify(board);
  const line = `writable_roots = [${root}]\n`;
  const tables = keepTable ? [] : [`\n[${SANDBOX}]\n${line}`, `[${SANDBOX}]\n${line}`];
  const ways = [...tables, line, `${root}, `, `${root},`, root].map((part) =>
    text.replace(withLineEnds(text, part), ""),
  );
  const lacksIt = (config: Settings) =>
    isDeepStrictEqual(
      rootsOf(config),
      roots.filter((each) => each !== board),
    );
  return proven(text, ways, lacksIt, `remove ${root} from ${SANDBOX}.writable_roots`);
}

/** The first of `ways` that has the wanted effect, and leaves all the user's own settings as they are in `text`. */
function proven(text: string, ways: string[], hasEffect: (config: Settings) => boolean, byHand: string): string {
  const right = ways.find((way) => {
    try {
      return hasEffect(read(way)) && isDeepStrictEqual(theRest(way), theRest(text));
    } catch {
      return false;
    }
  });
  if (right === undefined) throw new Error(`it is laid out in a way that heartbeat cannot edit safely, so ${byHand}`);
  return right;
}

function theRest(text: string): Settings {
  const config = read(text);
  const { heartbeat: _server, ...mcp_servers } = tableIn(config, "mcp_servers");
  const { writable_roots: _roots, ...sandbox } = tableIn(config, SANDBOX);
  return { ...config, mcp_servers, [SANDBOX]: sandbox };
}

function read(text: string): Settings {
  return parse(text, { integersAsBigInt: "asNeeded" });
}

function serverOf(config: Settings): Settings {
  return tableIn(tableIn(config, "mcp_servers"), "heartbeat");
}

function rootsOf(config: Settings): unknown[] {
  return listIn(tableIn(config, SANDBOX), "writable_roots");
}

function appended(text: string, table: string): string {
  const gap = text === "" ? "" : text.endsWith("\n") ? "\n" : "\n\n";
  return text + withLineEnds(text, `${gap}${table.trim()}\n`);
}

function withLineEnds(text: string, lines: string): string {
  return text.includes("\r\n") ? lines.replaceAll("\n", "\r\n") : lines;
}
