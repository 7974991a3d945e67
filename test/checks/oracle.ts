import { DAY, HOUR } from "../support/index.ts";

// The oracle sees the whole world, deleted runs too, and shares no code with the product. All lists are newest first.

export const WORKFLOWS = ["CI", "Lint"];
export const BRANCHES = ["agent/a", "agent/b"];
const ON_MAIN = ["push", "schedule", "workflow_dispatch", "workflow_run"];

function conclusion(run) {
  const last = [...run.earlier, run.outcome].findLast((each) => ["success", "failure", "timed_out"].includes(each));
  return last && (last === "success" ? "green" : "red");
}

const jobNames = (run, test) => run.jobs.filter(test).map(({ name }) => name);
const isBroken = (job) => job.outcome === "failure" || job.timedOut;

/** It has no conclusion that is red, but a job in it failed or timed out. */
function isRedByJob(run, now) {
  const isHung = run.outcome === "in_progress" && now - run.startedAt > 2 * HOUR;
  return (run.outcome === "cancelled" || isHung) && run.jobs.some(isBroken);
}

function answersOnMain(pass, failure) {
  if ([pass.event, failure.event].includes("workflow_run")) return pass.event === failure.event;
  return failure.event !== "schedule" || pass.event !== "push";
}

function skipsItsJob(pass, failure) {
  return jobNames(pass, ({ outcome }) => outcome === "skipped").includes(failure.options.job);
}

/** For one workflow in one place: `red` must be reported, `green` must not, and `either` depends on what beats saw. */
function colourOf(runs, now, fixes, isCertain = (_run) => true) {
  const isFixed = (run) => runs.some((pass) => pass.id > run.id && conclusion(pass) === "green" && fixes(pass, run));
  const standing = runs.filter((run) => !isFixed(run));
  const failures = standing.filter((run) => conclusion(run) === "red" || (run.wasReported && !conclusion(run)));
  const isNewest = (run) => run === runs[0] && isRedByJob(run, now) && !run.isHidden;
  if ([...failures, ...standing.filter(isNewest)].some(isCertain)) return "red";
  return failures.length > 0 || standing.some((run) => run.hadBrokenJob) ? "either" : "green";
}

/** Each place and workflow, such as `main CI` or `#3 Lint`, with its colour. `left` are those that the config leaves out. */
export function oracle(repo, runs, now, { ci, pulls }, readsChecks) {
  const colours = new Map();
  const left = new Set();
  const recent = Number.parseInt(ci.recent, 10) * DAY;
  const open = repo.pulls.filter(({ state }) => state === "OPEN");
  const isMain = (run) => run.branch === repo.defaultBranch || repo.renamedBranches.has(run.branch);
  for (const run of runs) {
    run.hadBrokenJob ||= isRedByJob(run, now);
    run.isHidden = !readsChecks && run.jobs.some(({ timedOut }) => timedOut);
  }

  for (const name of WORKFLOWS) {
    const own = runs.filter((run) => run.workflow.name === name);
    const set = (place, colour, counts = true) => {
      colours.set(`${place} ${name}`, colour);
      if (!counts || ci.ignoreWorkflows.includes(name)) left.add(`${place} ${name}`);
    };
    const onMain = own.filter((run) => isMain(run) && ON_MAIN.includes(run.event));
    set(
      "main",
      colourOf(onMain, now, (pass, failure) => answersOnMain(pass, failure) && !skipsItsJob(pass, failure)),
    );
    for (const branch of BRANCHES) {
      const onBranch = own.filter((run) => run.branch === branch);
      const isRecent = (run) => now - run.updatedAt < recent && !run.deleted;
      const colour = colourOf(onBranch, now, () => true, isRecent);
      set(
        branch,
        colour,
        onBranch.some((run) => now - run.updatedAt < recent),
      );
    }
    for (const pull of open) {
      const ofPull = own.filter((run) => run.branch === pull.branch);
      const queued = own.filter((run) => run.branch.includes(`/pr-${pull.number}-`));
      // A failure at an earlier head also ends where the new head runs without its workflow.
      const both = [
        colourOf(
          ofPull,
          now,
          () => true,
          (run) => run.commit === pull.head,
        ),
        colourOf(
          queued,
          now,
          () => true,
          (run) => run.pullHead === pull.head,
        ),
      ];
      set(
        `#${pull.number}`,
        ["red", "either", "green"].find((colour) => both.includes(colour)),
        pulls.drafts || !pull.draft,
      );
    }
  }
  return { colours, left };
}

/** The right answers to whether a deploy on the default branch waits for a person. */
export function awaitsApproval(repo, runs, now, { ci }) {
  const isMain = (run) => run.branch === repo.defaultBranch || repo.renamedBranches.has(run.branch);
  const deploys = runs.filter((run) => isMain(run) && !run.deleted && !ci.ignoreWorkflows.includes(run.workflow.name));
  const later = (run) =>
    deploys.filter(({ id, workflow, event }) => id > run.id && workflow === run.workflow && event === run.event);
  const passes = (run) => later(run).filter(({ outcome }) => outcome === "success");
  const held = deploys.filter(
    (run) => run.outcome === "waiting" && passes(run).every((pass) => skipsItsJob(pass, run)),
  );
  if (held.length === 0) return [false];
  // One that was overtaken may have been forgotten, before the pass was re-run or once it was old.
  const mayBeForgotten = (run) =>
    later(run).some(({ earlier }) => earlier.includes("success")) ||
    (passes(run).length > 0 && now - run.createdAt >= DAY);
  return held.every(mayBeForgotten) ? [true, false] : [true];
}
