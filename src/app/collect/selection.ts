import { MAX_REPOS } from "../../config/schema.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { allEnded, type Cause, dropped, type Notice, notChecked, type Observation } from "../../ledger/types.ts";
import { someOf } from "../../system/text.ts";
import { type Listed, listGlobs, type Members, membersOf, VANISHED } from "./globs.ts";
import { among, globsIn, isExclusion, matching, namesIn, unique, without } from "./patterns.ts";
import { forEveryCheck, type Visit } from "./repos.ts";

const NO_MATCH: Cause = {
  key: "no-match",
  reason: "No repository matches",
  mend: "Check the glob and the token's access; globs skip archived repositories and forks.",
  needsUser: true,
};

const TOO_MANY: Cause = {
  key: "too-many-repos",
  reason: `Only the first ${MAX_REPOS} repositories are checked, which is the limit`,
  mend: 'Narrow the glob, or leave some out with "!".',
  needsUser: true,
};

const LOST: Cause = {
  key: VANISHED,
  reason: "Vanished from its glob: deleted, or hidden from the token",
  mend: 'Give the token access again, or add "!owner/name" to repos.',
  needsUser: true,
};

const PROBABLY_DELETED: Cause = {
  ...LOST,
  mend: "Nothing was open there, so it is now taken for deleted. If it was not, give the token access again.",
};

type Past = Pick<Visit, "run" | "recall">;
type MembersOf = (glob: string) => Members;

/** The repositories that `patterns` stand for, by what their globs last matched. */
export function expand(past: Past, patterns: string[]): string[] {
  return spelled(past, reposIn(patterns, recalled(past))).slice(0, MAX_REPOS);
}

/** Lists the globs afresh. The inspections are the globs' own, and those of repositories that left them. */
export async function selectRepos(visit: Visit, ledger: Ledger, patterns: string[]): Promise<Observation> {
  const listed = await listGlobs(visit, ledger, globsIn(patterns));
  const members: MembersOf = (glob) => listed.find((each) => each.glob === glob)?.members ?? recalled(visit)(glob);
  const chosen = spelled(visit, reposIn(patterns, members));
  const limit = chosen.length > MAX_REPOS ? TOO_MANY : null;

  const isChosen = among(chosen);
  const absent = <Repo extends { name: string }>(pick: (each: Listed) => Repo[]) => {
    const all = listed.flatMap((each) => {
      const isWanted = matching(each.glob, patterns);
      return pick(each).filter(({ name }) => isWanted(name) && !isChosen(name));
    });
    return [...new Map(all.map((repo) => [repo.name.toLowerCase(), repo])).values()];
  };
  const [lost, left] = [absent((each) => each.members.lost), absent((each) => each.left)];
  const hasFindings = among(ledger.findings.flatMap(({ scope, ended }) => (ended === null && scope.repo) || []));
  const { config } = visit.run;
  const inspections = [
    ...listed.map(({ glob, members: evidence, cause }) => {
      const isEmpty = !everyMember(evidence).some(matching(glob, patterns));
      const unchecked = cause ?? (isEmpty ? NO_MATCH : limit);
      return { check: "ci", repo: glob, findings: [], unchecked, endOf: () => null, evidence };
    }),
    ...lost.flatMap(({ name, isAlone }) =>
      forEveryCheck(config, name, notChecked(isAlone && !hasFindings(name) ? PROBABLY_DELETED : LOST)),
    ),
    // Without findings they need no inspection, which would have a told loss end as "checked again".
    ...left
      .filter(({ name }) => hasFindings(name))
      .flatMap(({ name, reason }) => forEveryCheck(config, name, allEnded(dropped(reason)))),
  ];
  const whole = limit || listed.some(({ cause }) => cause) ? "unsure" : "all";
  return {
    repos: chosen.slice(0, MAX_REPOS),
    inspections,
    coverage: leavesOut(config.repos ?? [], patterns, chosen) ? "some" : whole,
    notices: noticeLeft(left.filter(({ name }) => !hasFindings(name))),
  };
}

/** Whether arguments might leave out a configured repository. Only the same glob is sure to stand for a glob. */
function leavesOut(configured: string[], patterns: string[], chosen: string[]): boolean {
  const globs = globsIn(configured);
  const ownExclusions = globs.length > 0 ? without(patterns.filter(isExclusion), configured) : [];
  return [...without(namesIn(configured), chosen), ...without(globs, patterns), ...ownExclusions].length > 0;
}

function noticeLeft(left: Listed["left"]): Notice[] {
  if (left.length === 0) return [];
  const names = left.map(({ name, reason }) => `${name} (${reason})`);
  return [{ text: `No longer watched: ${someOf(names, 5)}`, lasting: false }];
}

function recalled({ recall }: Past): MembersOf {
  return (glob) => membersOf(recall, glob);
}

function reposIn(patterns: string[], members: MembersOf): string[] {
  const matches = globsIn(patterns).flatMap((glob) => members(glob).matches.filter(matching(glob, patterns)));
  return unique([...namesIn(patterns), ...matches]);
}

function everyMember({ matches, lost }: Members): string[] {
  return [...matches, ...lost.map(({ name }) => name)];
}

/** In the configured spelling, so that a finding reads the same however its repository was typed. */
function spelled(past: Past, names: string[]): string[] {
  const configured = reposIn(past.run.config.repos ?? [], recalled(past));
  const spellings = new Map(configured.map((name) => [name.toLowerCase(), name]));
  return names.map((name) => spellings.get(name.toLowerCase()) ?? name);
}
