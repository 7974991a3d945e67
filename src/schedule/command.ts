import { existsSync, realpathSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { UserError } from "../system/errors.ts";
import { oneLine } from "../system/text.ts";

const BEAT_ARGUMENTS = ["check", "--quiet"];

const USUAL_FOLDERS = ["/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin"];
/** The folders of nvm, fnm, mise, asdf, Volta and Homebrew's cellar, which an upgrade replaces. */
const VERSIONED = /^(?<before>.*[^\d.])\d+\.\d+\.\d+(_\d+)?(?<after>.*)$/;
const CELLAR = /\/Cellar\/([^/]+)\/[^/]+\/bin\/node$/;
/**
 * Puts the folder `$3` first on PATH if its Node starts, and else those of the other versions that do, highest first.
 * Being there is not enough: Homebrew keeps an old Node after it has removed the libraries that it needs.
 */
const WITH_WORKING_VERSION =
  'use() { "$1/node" -v >/dev/null 2>&1 && PATH=$1:$PATH; }; PATH=$PATH:$3; ' +
  'use "$3" || for d in "$1"*"$2"; do use "$d"; done; shift 3; exec "$@"';

export interface Launch {
  /** The real paths of Node and of bin/heartbeat.js. */
  node: string;
  script: string;
  home: string;
  /** Other programs that a beat may start, by name. */
  programs: string[];
  env: Record<string, string | undefined>;
}

export function beatCommand(launch: Launch): string[] {
  return [...startCommand(launch), ...BEAT_ARGUMENTS];
}

/** A command that starts heartbeat from an empty environment, and still does after Node is upgraded. */
export function startCommand(given: Launch): string[] {
  const launch = { ...given, node: lastingPath(given.node) };
  const { NODE_EXTRA_CA_CERTS: certificates } = launch.env;
  const variables = [`HEARTBEAT_HOME=${launch.home}`, `PATH=${searchPath(launch)}`];
  // Node reads this one as it starts, so secrets.env is too late for it.
  if (certificates) variables.push(`NODE_EXTRA_CA_CERTS=${certificates}`);
  const command = ["/usr/bin/env", ...variables, ...start(launch)];

  const unsafe = command.find((word) => /[\p{Cc}\u2028\u2029]/u.test(word));
  if (unsafe === undefined) return command;
  throw new UserError(`No scheduler takes a path with a line break or control character: ${oneLine(unsafe)}`, {
    mend: "Rename that folder.",
  });
}

/** Homebrew has a link for each formula that follows its upgrades. */
function lastingPath(node: string): string {
  const link = node.replace(CELLAR, "/opt/$1/bin/node");
  return existsSync(link) ? link : node;
}

function start({ node, script }: Launch): string[] {
  const folder = dirname(node);
  const { before, after = "" } = VERSIONED.exec(folder)?.groups ?? {};
  if (!before) return ["node", script];
  // `npm install -g` puts heartbeat inside such a folder, so it moves with Node and is found on PATH too.
  const beside = join(folder, "heartbeat");
  const program = existsSync(beside) && realpathSync(beside) === script ? ["heartbeat"] : ["node", script];
  return ["/bin/sh", "-c", WITH_WORKING_VERSION, "sh", before, after, folder, ...program];
}

/** Only the folders that matter, since a shell's whole PATH would not fit on a cron line. */
function searchPath({ node, programs, env }: Launch): string {
  const holding = (program: string) => folderHolding(program, env) ?? [];
  const own = dirname(node);
  const folders = [own, ...["node", ...programs].flatMap(holding), ...USUAL_FOLDERS.filter(existsSync)];
  const lasting = folders.filter((folder) => folder !== own || !VERSIONED.test(own));
  return [...new Set(lasting)].join(delimiter);
}

/** Where the user's shell finds a program. */
export function folderHolding(program: string, env: Launch["env"]): string | undefined {
  return (env.PATH ?? "").split(delimiter).find((folder) => isAbsolute(folder) && existsSync(join(folder, program)));
}
