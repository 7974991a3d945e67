import { parseRepo } from "../config/repos.ts";
import type { Secrets } from "../config/secrets.ts";
import { SECOND } from "../system/duration.ts";
import { runProcess } from "../system/process.ts";
import { githubApiUrl, webHost } from "./host.ts";

const REMOTE = /^(?<name>\S+)\t(?<address>(?:[a-z+]+:\/\/)?(?:[^@/\s]+@)?(?<host>[\w.-]+)[:/]\S+) \(fetch\)/gm;

/** The GitHub repository of the clone that `cwd` lies in, `origin` before other remotes. */
export async function cloneRepo(cwd: string, secrets: Secrets): Promise<string | null> {
  const options = { cwd, env: secrets.childEnvironment(), timeout: 10 * SECOND };
  const { stdout } = await runProcess(["git", "remote", "--verbose"], options);
  const ownHost = webHost(githubApiUrl(secrets)).replace(/:\d+$/, "");
  const remotes = [...stdout.matchAll(REMOTE)].flatMap(({ groups: { name, address = "", host = "" } = {} }) => {
    // People with two accounts have SSH aliases such as `github-work`.
    const repo = host === ownHost || /github/i.test(host) ? parseRepo(address) : null;
    return repo ? { name, repo } : [];
  });
  return (remotes.find(({ name }) => name === "origin") ?? remotes[0])?.repo ?? null;
}
