import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseRepo } from "../config/repos.ts";
import { ifPresent } from "../system/files.ts";
import { gitFolderOf, isClone } from "./clones.ts";

const SECTION = /^\s*\[(?<kind>[\w.-]+)(?:\s+"(?<name>.*)")?\]/;
const SETTING = /^\s*(?<key>[\w-]+)\s*=\s*(?:"(?<quoted>[^"]*)"|(?<bare>[^\s;#]*))/;

/** Settings by git's own names for them, such as `remote.origin.url`. */
export type GitConfig = Map<string, string>;

/** Read from the file, since starting git takes longer than a board command. Empty outside a clone. */
export function readGitConfig(clone: string): GitConfig {
  const config: GitConfig = new Map();
  let section = "";
  for (const line of configText(clone).split("\n")) {
    const { kind, name } = SECTION.exec(line)?.groups ?? {};
    if (kind) section = [kind.toLowerCase(), name].filter(Boolean).join(".");
    const { key, quoted, bare = "" } = SETTING.exec(line)?.groups ?? {};
    const setting = `${section}.${key?.toLowerCase()}`;
    if (key && !config.has(setting)) config.set(setting, quoted ?? bare);
  }
  return config;
}

/** `owner/name` of each remote. The clone's own comes first: the one that `gh` was told to use, else `origin`. */
export function reposIn(config: GitConfig): string[] {
  const remotes = [...config.keys()].flatMap((key) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []);
  const chosen = remotes.filter((remote) => config.get(`remote.${remote}.gh-resolved`) === "base");
  const addresses = [...chosen, "origin", ...remotes].flatMap((remote) => config.get(`remote.${remote}.url`) ?? []);
  // An SSH alias, as in `github-work:acme/app`, needs no user. Without a colon it is a folder.
  const hosted = addresses.filter((address) => address.includes(":"));
  return [...new Set(hosted.flatMap((address) => parseRepo(address.replace(/^[\w.-]+:(?!\/\/)/, "git@$&")) ?? []))];
}

function configText(clone: string): string {
  if (!isClone(clone)) return "";
  const own = gitFolderOf(clone);
  const shared = resolve(own, ifPresent(() => readFileSync(join(own, "commondir"), "utf8").trim()) ?? ".");
  return ifPresent(() => readFileSync(join(shared, "config"), "utf8")) ?? "";
}
