import fc from "fast-check";
import { expect, test } from "vitest";
import { DAY, faults, HOUR, MINUTE } from "../support/index.ts";
import { Sandbox } from "../support/sandbox.ts";
import { bury, inspectIn, isGraphql } from "./watch.ts";

const WORKFLOWS = ["CI", "Lint"];
const BRANCHES = ["agent/a", "agent/b"];

// The oracle sees the whole world, remembers nothing and shares no code with the product.

function verdict(run) {
  const last = [...run.earlier, run.outcome].findLast((each) => ["success", "failure", "timed_out"].includes(each));
  return last && (last === "success" ? "green" : "red");
}

function newestDecisive(runs, ...events) {
  return runs.find((run) => verdict(run) && events.includes(run.event));
}

const isRed = (run) => run !== undefined && verdict(run) === "red";

function isMainRed(runs) {
  const nightly = newestDecisive(runs, "schedule");
  const mended = runs.some(
    (run) => run.event === "workflow_dispatch" && verdict(run) === "green" && run.id > nightly?.id,
  );
  return (
    isRed(newestDecisive(runs, "push", "schedule", "workflow_dispatch")) ||
    isRed(newestDecisive(runs, "workflow_run")) ||
    (isRed(nightly) && !mended)
  );
}

/** `open` must be reported. `undecided` may be: a pull request keeps its failure until its new head has a verdict. */
function oracle(repo, now) {
  const open = [];
  const undecided = [];
  const pulls = repo.pulls.filter(({ state }) => state === "OPEN");
  for (const name of WORKFLOWS) {
    const runs = repo.runs.filter((run) => run.workflow.name === name);
    const on = (branch) => runs.filter((run) => run.branch === branch);
    if (isMainRed(on("main"))) open.push(`main ${name}`);
    for (const branch of BRANCHES.filter((each) => repo.branches.has(each))) {
      const deciding = newestDecisive(on(branch), "push");
      if (isRed(deciding) && now - deciding.updatedAt < DAY) open.push(`${branch} ${name}`);
    }
    for (const pull of pulls) {
      const deciding = runs.find((run) => run.commit === pull.head && verdict(run));
      if (isRed(deciding)) open.push(`#${pull.number} ${name}`);
      if (!deciding) undecided.push(`#${pull.number} ${name}`);
    }
  }
  for (const { number, threads } of pulls) {
    const count = threads.filter(({ resolved }) => !resolved).length;
    if (count > 0) open.push(`#${number} ${count}`);
  }
  return { open, undecided };
}

function reported({ findings }) {
  return findings
    .filter(({ check, marks }) => check === "reviews" || marks[0].startsWith("failed:"))
    .map(({ subject, detail }) => `${subject.split(" ")[0]} ${detail.split(" ")[0]}`);
}

const pick = (items, index) => items[index % items.length];
const openPull = (repo, index) =>
  pick(
    repo.pulls.filter(({ state }) => state === "OPEN"),
    index,
  ) ?? repo.pull();
const onMain =
  (event) =>
  (repo, { outcome, workflow }) =>
    repo.run(outcome, { workflow, event, commit: repo.push() });

/** The runs whose re-run the product promises to notice. */
function decidingRuns(repo) {
  const lanes = new Map();
  for (const run of repo.runs.filter(verdict).reverse())
    lanes.set(`${run.workflow.id} ${run.branch} ${run.event}`, run);
  const isWatched = (run) => run.branch === "main" || run.event === "pull_request";
  return [...lanes.values()].filter((run) => isWatched(run) || run.createdAt > repo.world.clock.ago(20 * HOUR));
}

const CHANGES = {
  push: onMain("push"),
  schedule: onMain("schedule"),
  manual: onMain("workflow_dispatch"),
  chained: onMain("workflow_run"),
  comment: onMain("issue_comment"),
  branch: (repo, { outcome, workflow, index }) => repo.run(outcome, { workflow, branch: pick(BRANCHES, index) }),
  pullRun: (repo, { outcome, workflow, index }) => openPull(repo, index).run(outcome, { workflow }),
  pullPush: (repo, { outcome, workflow, index }) => openPull(repo, index).push().run(outcome, { workflow }),
  open: (repo) => repo.pull(),
  merge: (repo, { index }) => openPull(repo, index).merge(),
  thread: (repo, { index }) => openPull(repo, index).thread(),
  resolve: (repo, { index }) => Object.assign(openPull(repo, index).threads[0] ?? {}, { resolved: index > 30 }),
  finish: (repo, { outcome, index }) =>
    pick(
      repo.runs.filter((run) => run.outcome === "in_progress"),
      index,
    )?.finish(outcome),
  rerun: (repo, { outcome, index }) => outcome !== "skipped" && pick(decidingRuns(repo), index)?.rerun(outcome),
  bury: (repo, { index, workflow }) => bury(repo, 50 + index, { workflow }),
  sleep: (repo, { index }) => repo.world.clock.advance((index % 4) * 10 * HOUR),
  staleIndex: (repo) => repo.freezeSearchIndex(),
};

const WEATHERS = {
  fine: () => {},
  noGraphql: (github) => github.fail(faults.reply({ status: 403, body: '{"message":"Down"}' }), { on: isGraphql }),
  flaky: (github, index) =>
    github.fail(faults.reply({ status: 403, body: '{"message":"No"}' }), {
      skip: index % 6,
      times: 1,
      on: "/actions/",
    }),
};

const change = fc.record({
  name: fc.constantFrom(...Object.keys(CHANGES), "push", "rerun", "finish"),
  outcome: fc.constantFrom(
    "success",
    "success",
    "failure",
    "failure",
    "timed_out",
    "cancelled",
    "skipped",
    "in_progress",
  ),
  workflow: fc.constantFrom(...WORKFLOWS),
  index: fc.nat(99),
});

const beat = fc.record({
  changes: fc.array(change, { maxLength: 10, size: "max" }),
  weather: fc.constantFrom("fine", "fine", "fine", "noGraphql", "flaky"),
  index: fc.nat(99),
});

async function play(box, beats) {
  const repo = box.github.repo("acme/app");
  for (const { changes, weather, index } of beats) {
    for (const { name, ...details } of changes) {
      box.clock.advance(MINUTE);
      CHANGES[name](repo, details);
    }
    box.clock.advance(30.5 * MINUTE);
    box.github.heal();
    WEATHERS[weather](box.github, index);
    const observation = await inspectIn(box);
    const unchecked = observation.unchecked.map(({ check }) => check);
    if (weather === "fine") expect(unchecked).toEqual([]);

    const { open, undecided } = oracle(repo, box.clock.now());
    const isCompared = (item) => !undecided.includes(item) && !unchecked.includes(/\d$/.test(item) ? "reviews" : "ci");
    expect(reported(observation).filter(isCompared).sort()).toEqual(open.filter(isCompared).sort());
  }
}

test("whatever a beat calls checked agrees with an oracle that sees every run", async () => {
  const property = fc.asyncProperty(fc.array(beat, { minLength: 8, maxLength: 12 }), async (beats) => {
    const box = await Sandbox.start({ config: { repos: ["acme/app"] } });
    await play(box, beats).finally(() => box.stop());
  });
  await fc.assert(property, { seed: 2027, numRuns: 8, endOnFailure: true });
});
