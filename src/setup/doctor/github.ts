import { gatheringDeadline, look } from "../../app/beat/look.ts";
import type { Runtime } from "../../app/runtime.ts";
import { isMe } from "../../checks/pulls.ts";
import type { Config } from "../../config/schema.ts";
import { loginExists, signedIn } from "../../github/account.ts";
import { GitHub } from "../../github/client.ts";
import { causeOf } from "../../github/faults.ts";
import { ownerVariable } from "../../github/tokens.ts";
import { loadLedger } from "../../ledger/store.ts";
import type { Cause } from "../../ledger/types.ts";
import { DAY, formatDuration } from "../../system/duration.ts";
import { counted, someOf } from "../../system/text.ts";
import { fault, ok, type Verdict, warning } from "./verdict.ts";

const EXPIRY_WARNING = 14 * DAY;

/** Each token that the configured repositories need, and the logins that the config names. */
export async function examineTokens(run: Runtime): Promise<Verdict[]> {
  const patterns = run.config.repos?.filter((pattern) => !pattern.startsWith("!"));
  const owners = patterns?.map((pattern) => pattern.replace(/\/.*/, "")) ?? [""];
  const tokenOwners = new Set(owners.map((owner) => (ownerVariable(run.secrets, owner) ? owner : null)));
  const github = new GitHub(run, run.signal);
  const tokens = await Promise.all([...tokenOwners].map((owner) => examineToken(github, owner, run.now())));
  const working = [...tokenOwners].find((_, index) => tokens[index]?.level !== "fault");
  return working === undefined ? tokens : [...tokens, ...(await examineLogins(github, working, run.config.pulls))];
}

/** A misspelled author hides every pull request of the one that was meant. */
async function examineLogins(github: GitHub, owner: string | null, rules: Config["pulls"]): Promise<Verdict[]> {
  const examine = async (key: "authors" | "ignoreAuthors", login: string) => {
    if (isMe(login) || (await loginExists(github, owner, login))) return [];
    const verdict = key === "authors" ? fault : warning;
    return verdict(`pulls.${key} names ${login}, but GitHub has no such login.`, "Correct it in config.yaml.");
  };
  const keys = ["authors", "ignoreAuthors"] as const;
  return Promise.all(keys.flatMap((key) => rules[key].map((login) => examine(key, login)))).then(
    (verdicts) => verdicts.flat(),
    (error) => [faultOfCause(causeOf(error), [])],
  );
}

async function examineToken(github: GitHub, owner: string | null, now: number): Promise<Verdict> {
  try {
    const { name, source, expiresAt } = await signedIn(github, owner);
    const signedInAs = `Signed in as ${name}, with ${source}.`;
    if (expiresAt === null) return ok(signedInAs);
    const text = `${signedInAs} It expires in ${formatDuration(expiresAt - now)}.`;
    return expiresAt - now > EXPIRY_WARNING ? ok(text) : warning(text, "Make a new one, and put it in secrets.env.");
  } catch (error) {
    return faultOfCause(causeOf(error), []);
  }
}

/** A dry run shows missing rights as nothing else can. Causes in `told` have a line already. */
export async function examineChecks(run: Runtime, told: Verdict[]): Promise<Verdict[]> {
  const config = { ...run.config, commands: [] };
  const { observation } = await look({ ...run, config }, loadLedger(run.home), {
    repos: [],
    dryRun: true,
    stop: gatheringDeadline(run.config.timeout),
  });
  const causes = new Map<string, { cause: Cause; places: Set<string> }>();
  for (const { unchecked: cause, repo } of observation.inspections) {
    if (!cause) continue;
    const places = causes.get(cause.reason)?.places ?? new Set();
    causes.set(cause.reason, { cause, places: places.add(repo ?? "") });
  }
  const notices = observation.notices.filter(({ lasting }) => lasting).map(({ text }) => warning(text, null));
  if (causes.size === 0) {
    return [
      ok(`Read all that a beat needs from ${counted(observation.repos.length, "repository", "repositories")}.`),
      ...notices,
    ];
  }
  const untold = [...causes.values()].filter(({ cause }) => !told.some(({ text }) => text.startsWith(cause.reason)));
  return [...untold.map(({ cause, places }) => faultOfCause(cause, [...places].filter(Boolean))), ...notices];
}

function faultOfCause({ reason, mend, needsUser }: Cause, places: string[]): Verdict {
  const where = places.length > 0 ? `: ${someOf(places, 10)}` : "";
  return fault(
    `${reason.replace(/\.$/, "")}${where}.`,
    mend ?? (needsUser ? null : "If it lasts, check the network and any proxy."),
  );
}
