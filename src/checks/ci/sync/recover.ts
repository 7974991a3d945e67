import { actions, type Run } from "../../../github/actions.ts";
import type { Finding } from "../../../ledger/types.ts";
import { troubleType } from "../evidence.ts";
import { UNNAMED } from "../judge/external.ts";
import { parseKey, refKey } from "../keys.ts";
import type { Lookups } from "./lookups.ts";
import type { Survey } from "./survey.ts";

const USUAL_NAMES = ["main", "master"];

/** Rebuilds the evidence of open findings that have none, from what they say and GitHub still has. */
export async function recover(survey: Survey, open: Finding[]): Promise<void> {
  const { troubles, external } = survey.evidence;
  const bare = open.filter(({ key }) => !troubles[key] && !external[key]);
  await survey.attemptAll(bare, async ({ key, marks, since, url, target }) => {
    if (parseKey(key).topic === "external") {
      // The mark of a check that failed again has a time after its name.
      const named = marks
        .filter((mark) => mark !== UNNAMED)
        .map((mark) => [mark.replace(/ \d{13}$/, ""), mark] as const);
      external[key] = {
        names: named.map(([name]) => name),
        marks: Object.fromEntries(named),
        url,
        since,
        seenAt: survey.now,
      };
      return;
    }
    const mark = marks.at(-1) ?? "";
    const [prefix, firstId] = mark.split(":");
    const type = troubleType.catch("failed").parse(prefix);
    const id = target.run?.id ?? Number(/\/actions\/runs\/(\d+)/.exec(url ?? "")?.[1] ?? firstId);
    const run = id ? await survey.rest.once(actions.run(id)) : null;
    // The finding shows that it had failed, even if only a job did.
    const runs = run ? [type === "failed" && !run.verdict ? { ...run, verdict: "failed" as const } : run] : [];
    troubles[key] = { type, mark, since, runs, lost: run ? undefined : id || undefined };
    survey.add(runs);
  });
}

/** Learns the default branch's former names. Gives those that this beat came across. */
export async function followRename(survey: Survey, open: Finding[], lookups: Lookups): Promise<string[]> {
  const { layout, places, evidence, now } = survey;
  const { defaultBranch } = layout;
  if (!defaultBranch) return [];
  const head = places.headOf({ kind: "watched", name: defaultBranch })?.sha;
  const amiss = survey.runs.filter(
    (run) => run.own && run.verdict !== "passed" && ["push", "schedule"].includes(run.event),
  );
  const isUsual = (run: Run) => USUAL_NAMES.includes(run.branch ?? "");
  // Only the default branch has schedules.
  const suspects = amiss.filter((run) => run.event === "schedule" || run.sha === head || isUsual(run));
  const last = [
    evidence.defaultBranch,
    ...open.filter(({ kind }) => kind === "watched").map(({ key }) => parseKey(key).name),
  ];
  const names = [...new Set([...last, ...suspects.map(({ branch }) => branch)])].flatMap((name) =>
    name && !places.isWatched(name) ? [name] : [],
  );
  // A rename by hand, with a push and a delete, leaves no redirect.
  const isRenamed = (name: string) => {
    const run = suspects.findLast(({ branch }) => branch === name);
    const wasDefault = name === evidence.defaultBranch || (run && run.sha === head && isUsual(run));
    return wasDefault ? lookups.ref(name, run) === "gone" : lookups.branchName(name) === defaultBranch;
  };
  const former = await lookups.settle(() => names.filter(isRenamed));

  // A branch that is made the default does not inherit the runs of another.
  const isSwitched = evidence.defaultBranch !== defaultBranch && !former.includes(evidence.defaultBranch ?? "");
  if (isSwitched && !survey.hasFailed) evidence.formerNames = {};
  for (const name of former) evidence.formerNames[name] ??= now;
  delete evidence.formerNames[defaultBranch];

  evidence.settled = evidence.settled.map((position) => survey.underTodaysName(position));
  evidence.troubles = rekeyed(evidence.troubles, former, defaultBranch);
  evidence.external = rekeyed(evidence.external, former, defaultBranch);
  return former;
}

function rekeyed<T>(table: Record<string, T>, former: string[], today: string): Record<string, T> {
  const entries = Object.entries(table).map(([key, value]) => {
    const { kind, name, topic } = parseKey(key);
    return [kind === "ref" && former.includes(name) ? refKey(today, topic) : key, value];
  });
  return Object.fromEntries(entries);
}
