import fc from "fast-check";
import { expect, test } from "vitest";
import { HOUR, MINUTE } from "../support/index.ts";
import { Sandbox } from "../support/sandbox.ts";
import { jobs, loseCache, REFUSAL } from "./ci-scene.ts";
import { awaitsApproval, BRANCHES, oracle, WORKFLOWS } from "./oracle.ts";
import { bury, inspectIn, isGraphql } from "./watch.ts";

const pick = (items, index) => items[index % items.length];
const openPull = ({ repo }, index) =>
  pick(
    repo.pulls.filter(({ state }) => state === "OPEN"),
    index,
  ) ?? repo.pull({ draft: index % 3 === 0 });

/** What a run is like, by name: its outcome and its options. */
const RUNS = {
  green: ["success", {}],
  red: ["failure", { job: "backend" }],
  redElsewhere: ["timed_out", { job: "frontend" }],
  skipsBackend: ["success", jobs({ frontend: "success", backend: "skipped" })],
  cancelled: ["cancelled", { job: "backend" }],
  timedOut: ["cancelled", { job: "backend", timedOut: true }],
  skipped: ["skipped", { job: "backend" }],
  running: ["in_progress", { job: "backend" }],
  hung: ["in_progress", { job: "backend", ...jobs({ backend: "failure", frontend: "in_progress" }) }],
  waiting: ["waiting", { job: "backend" }],
};

/** `start` makes the run. The scene keeps every run, which the repository does not. */
const running =
  (start) =>
  (scene, { kind, workflow, index }) => {
    const [outcome, options] = RUNS[kind];
    scene.runs.unshift(start(scene, outcome, { ...options, workflow }, index));
  };
const onMain = (event) =>
  running(({ repo }, outcome, options) => repo.run(outcome, { ...options, event, commit: repo.push() }));
const isPlain = (run) => !run.deleted && !run.options.jobs;
const plainOutcome = (kind) => pick(["success", "failure", "cancelled", "in_progress"], kind.length);

/** The runs whose re-run the product promises to notice. */
function decidingRuns({ runs, repo }) {
  const lanes = new Map();
  const isDecided = (run) =>
    [...run.earlier, run.outcome].some((each) => ["success", "failure", "timed_out"].includes(each));
  for (const run of runs.filter(isDecided).reverse()) lanes.set(`${run.workflow.id} ${run.branch} ${run.event}`, run);
  const isWatched = (run) => run.branch === repo.defaultBranch || repo.pulls.some(({ head }) => head === run.commit);
  return [...lanes.values()].filter(
    (run) =>
      isPlain(run) &&
      (isWatched(run) || (BRANCHES.includes(run.branch) && run.createdAt > repo.world.clock.ago(20 * HOUR))),
  );
}

const CHANGES = {
  push: onMain("push"),
  schedule: onMain("schedule"),
  manual: onMain("workflow_dispatch"),
  chained: onMain("workflow_run"),
  comment: onMain("issue_comment"),
  branch: running(({ repo }, outcome, options, index) =>
    repo.run(outcome, { ...options, branch: pick(BRANCHES, index) }),
  ),
  pullRun: running((scene, outcome, options, index) => openPull(scene, index).run(outcome, options)),
  pullPush: running((scene, outcome, options, index) => openPull(scene, index).push().run(outcome, options)),
  queue: running((scene, outcome, options, index) => {
    const pull = openPull(scene, index);
    if (!pull.head.runs.some(({ event }) => event === "pull_request"))
      scene.runs.unshift(pull.run("skipped", { workflow: "Labels" }));
    return Object.assign(scene.repo.queueRun(pull, outcome, options), { pullHead: pull.head });
  }),
  conflict: (scene, { index }) => openPull(scene, index).push(),
  copilot: (scene, { index }) =>
    scene.repo.dynamicRun("agents/copilot", "failure", { branch: openPull(scene, index).branch }),
  open: ({ repo }, { index }) => repo.pull({ draft: index % 3 === 0 }),
  merge: (scene, { index }) => openPull(scene, index).merge(),
  thread: (scene, { index }) => openPull(scene, index).thread(),
  resolve: (scene, { index }) => Object.assign(openPull(scene, index).threads[0] ?? {}, { resolved: index > 30 }),
  finish: ({ runs }, { kind, index }) =>
    pick(
      runs.filter((run) => isPlain(run) && ["in_progress", "waiting"].includes(run.outcome)),
      index,
    )?.finish(plainOutcome(kind)),
  rerun: (scene, { kind, index }) => pick(decidingRuns(scene), index)?.rerun(plainOutcome(kind)),
  bury: ({ repo }, { index, workflow }) => bury(repo, 50 + index, { workflow }),
  sleep: ({ repo }, { index }) => repo.world.clock.advance((index % 4) * 10 * HOUR),
  staleIndex: ({ repo }) => repo.freezeSearchIndex(),
};

/** What happens straight after a beat. */
const UPSETS = {
  none: () => {},
  loseCache: ({ box }) => loseCache(box),
  // Only what a beat has reported: nobody can know of a run that came and went unseen.
  deleteRun: ({ runs, shown }, index) =>
    Object.assign(
      pick(
        runs.filter(({ id, outcome }) => shown.includes(id) && outcome === "failure"),
        index,
      ) ?? {},
      { deleted: true },
    ),
  editRecent: ({ config }, index) => Object.assign(config.ci, { recent: pick(["1d", "2d"], index) }),
  editIgnored: ({ config }, index) => Object.assign(config.ci, { ignoreWorkflows: pick([["Lint"], [], []], index) }),
  editDrafts: ({ config }) => Object.assign(config.pulls, { drafts: !config.pulls.drafts }),
  swapToken: (scene, index) => {
    scene.readsChecks = index % 2 === 0;
    const fineGrainedFor = scene.readsChecks ? undefined : "acme";
    scene.box.env.GH_TOKEN = scene.box.github.addToken(`ghp_token${index}`, { fineGrainedFor }).token;
  },
  rename: ({ repo }) => repo.renameBranch(repo.defaultBranch, `trunk-${repo.renamedBranches.size}`),
};

const WEATHERS = {
  fine: () => {},
  noGraphql: (github) => github.fail(REFUSAL, { on: isGraphql }),
  flaky: (github, index) =>
    github.fail(REFUSAL, {
      skip: index % 8,
      times: 1,
      on: "/actions/",
    }),
};

const change = fc.record({
  name: fc.constantFrom(...Object.keys(CHANGES), "push", "push", "rerun", "finish"),
  kind: fc.constantFrom(...Object.keys(RUNS), "green", "green", "red"),
  workflow: fc.constantFrom(...WORKFLOWS),
  index: fc.nat(99),
});

const beat = fc.record({
  upsets: fc.array(fc.constantFrom(...Object.keys(UPSETS), "loseCache", "deleteRun"), { maxLength: 2 }),
  changes: fc.array(change, { maxLength: 8, size: "max" }),
  weather: fc.constantFrom("fine", "fine", "fine", "noGraphql", "flaky"),
  index: fc.nat(99),
});

/** As the oracle names it. */
function nameOf({ subject, detail }) {
  return `${subject.split(" ")[0].replace(/^trunk.*/, "main")} ${detail.split(" ")[0]}`;
}

const isFailure = ({ marks }) => marks[0].startsWith("failed:");

function compare({ repo, runs, config, readsChecks }, { findings, ended, ledger }, now, isFine) {
  const { colours, left } = oracle(repo, runs, now, config, readsChecks);
  const causes = ledger.causes.filter(({ cause }) => !cause.hidesOnly);
  if (isFine) expect(causes).toEqual([]);
  const isChecked = (check) => !causes.some(({ scope }) => scope.check === check);

  // A ✅ has evidence.
  for (const finding of ended.filter((each) => isFailure(each) && !each.dropped)) {
    expect(colours.get(nameOf(finding)), nameOf(finding)).not.toBe("red");
  }

  // An all-clear is true, and so is an alarm.
  const ci = findings.filter(({ check }) => check === "ci");
  // A series of cancelled runs keeps its mark when the next one times out.
  const reported = ci.filter(({ marks }) => /^(failed|cancelled):/.test(marks[0])).map(nameOf);
  for (const [name, colour] of isChecked("ci") ? colours : []) {
    if (colour === "red" && !left.has(name)) expect(reported).toContain(name);
    if (colour === "green" || left.has(name)) expect(ci.filter(isFailure).map(nameOf)).not.toContain(name);
  }
  if (isChecked("ci")) {
    expect(
      ci
        .filter(isFailure)
        .map(nameOf)
        .filter((name) => !colours.has(name)),
    ).toEqual([]);
    expect(awaitsApproval(repo, runs, now, config)).toContain(ci.some(({ kind }) => kind === "blocker"));
  }

  const counted = repo.pulls.filter(({ state, draft }) => state === "OPEN" && (config.pulls.drafts || !draft));
  const threads = counted.map(
    ({ number, threads }) => `#${number} ${threads.filter(({ resolved }) => !resolved).length}`,
  );
  const reviews = findings.filter(({ check }) => check === "reviews").map(nameOf);
  if (isChecked("reviews")) expect(reviews.sort()).toEqual(threads.filter((name) => !name.endsWith(" 0")).sort());
}

async function play(box, beats) {
  const config = { repos: ["acme/app"], ci: { recent: "1d", ignoreWorkflows: [] }, pulls: { drafts: true } };
  const scene = { box, repo: box.github.repo("acme/app"), runs: [], shown: [], config, readsChecks: true };
  for (const { upsets, changes, weather, index } of beats) {
    for (const name of upsets) UPSETS[name](scene, index);
    for (const { name, ...details } of changes) {
      box.clock.advance(MINUTE);
      CHANGES[name](scene, details);
    }
    box.clock.advance(30.5 * MINUTE);
    box.writeConfig(config);
    box.github.heal();
    WEATHERS[weather](box.github, index);
    const observation = await inspectIn(box);
    scene.shown = observation.findings.filter(({ target }) => target.run?.job).map(({ target }) => target.run.id);
    for (const run of scene.runs) run.wasReported ||= scene.shown.includes(run.id);
    compare(scene, observation, box.clock.now(), weather === "fine");
  }
}

test("a ✅ has evidence and an all-clear is true, by an oracle that sees every run", async () => {
  const property = fc.asyncProperty(fc.array(beat, { minLength: 6, maxLength: 10 }), async (beats) => {
    const box = await Sandbox.start({ now: "2027-03-01T09:00:00Z" });
    await play(box, beats).finally(() => box.stop());
  });
  await fc.assert(property, { seed: 2027, numRuns: 30, endOnFailure: true });
});
