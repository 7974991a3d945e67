import { chmodSync, existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { SECOND } from "../system/duration.ts";
import { UserError } from "../system/errors.ts";
import { ifPresent, PRIVATE_FILE, writeAtomically } from "../system/files.ts";
import { runProcess } from "../system/process.ts";
import type { Home } from "./home.ts";
import { parseAssignment, type Secrets } from "./secrets.ts";

const HEADING = "# heartbeat's variables, one NAME=value a line. Keep this file to yourself.\n";

interface Place {
  home: Home;
  secrets: Secrets;
}

/**
 * Sets these in secrets.env, and leaves every other line byte for byte. From here on `secrets` finds them too.
 * Even with none, the file ends up private.
 */
export async function saveVariables(place: Place, variables: Record<string, string>): Promise<void> {
  const { home, secrets } = place;
  const added = Object.entries(variables).map(([name, value]) => `${name}=${quoted(name, value)}\n`);
  if (added.length > 0) {
    await refuseCommittable(place);
    // Latin-1 gives each byte back as it was, whatever a comment is written in.
    const lines = (ifPresent(() => readFileSync(home.secrets, "latin1")) || HEADING).split(/(?<=\n|\r(?!\n))/);
    const nameIn = (line: string) => parseAssignment(Buffer.from(line, "latin1").toString())?.name ?? "";
    const kept = lines.filter((line) => !Object.hasOwn(variables, nameIn(line))).join("");
    const before = Buffer.from(kept.replace(/[^\n]$/, "$&\n"), "latin1");
    writeAtomically(home.secrets, Buffer.concat([before, Buffer.from(added.join(""))]));
    Object.assign(secrets.saved, variables);
  }
  if ((statSync(home.secrets, { throwIfNoEntry: false })?.mode ?? 0) & 0o077) chmodSync(home.secrets, PRIVATE_FILE);
}

/** Throws where secrets.env, with its links followed, is in a git clone that does not ignore it. */
export async function refuseCommittable({ home, secrets }: Place): Promise<void> {
  const nearest = ancestry(home.secrets).find(existsSync) ?? "/";
  const path = join(realpathSync(nearest), relative(nearest, home.secrets));
  const clone = ancestry(dirname(path)).find((folder) => existsSync(join(folder, ".git")));
  if (!clone) return;
  const options = { cwd: clone, env: secrets.childEnvironment(), timeout: 10 * SECOND };
  // A file that git tracks is not ignored, whatever .gitignore says.
  if ((await runProcess(["git", "check-ignore", "--quiet", path], options)).exitCode === 0) return;
  const subject = path === home.secrets ? `${path} is` : `${home.secrets} leads to ${path},`;
  throw new UserError(`${subject} in a git clone that does not ignore it, so its tokens could be committed.`, {
    mend: `Add ${relative(clone, path)} to ${join(clone, ".gitignore")} and untrack it, or keep it outside the clone.`,
  });
}

/** The path, and then each folder above it. */
function ancestry(path: string): string[] {
  return path === dirname(path) ? [path] : [path, ...ancestry(dirname(path))];
}

function quoted(name: string, value: string): string {
  if (/^[\w@%+=:,./-]+$/.test(value)) return value;
  if (!/['\p{Cc}]/u.test(value)) return `'${value}'`;
  throw new UserError(`${name} holds a quote or a line break, so it cannot be saved to secrets.env.`, {
    mend: "Set it again without one. In an address, write ' as %27.",
  });
}
