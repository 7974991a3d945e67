import { UserError } from "../system/errors.ts";
import { readText, writeAtomically } from "../system/files.ts";
import type { Home } from "./home.ts";
import type { Secrets } from "./secrets.ts";

const HEADING = "# heartbeat's variables, one NAME=value a line. Keep this file to yourself.\n";

/** Adds to secrets.env, leaving every line that is there. From here on `secrets` finds the new values too. */
export function saveVariables(home: Home, secrets: Secrets, variables: Record<string, string>): void {
  const lines = Object.entries(variables).map(([name, value]) => `${name}=${quoted(name, value)}\n`);
  if (lines.length === 0) return;
  const existing = readText(home.secrets) || HEADING;
  writeAtomically(home.secrets, `${existing.replace(/\n?$/, "\n")}${lines.join("")}`);
  Object.assign(secrets.saved, variables);
}

function quoted(name: string, value: string): string {
  if (/^[\w@%+=:,./-]+$/.test(value)) return value;
  if (!/['\p{Cc}]/u.test(value)) return `'${value}'`;
  throw new UserError(`${name} holds a quote or a line break, so it cannot be saved to secrets.env.`, {
    mend: "Set it again without one. In an address, write ' as %27.",
  });
}
