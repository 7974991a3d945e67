import { collect } from "../../src/app/collect/collect.ts";
import { createContext } from "../../src/app/context.ts";
import { withRuntime } from "../../src/app/runtime.ts";
import { loadConfig } from "../../src/config/load.ts";
import { observe } from "../../src/ledger/observe.ts";
import { loadLedger, saveLedger } from "../../src/ledger/store.ts";
import { subjectOf } from "../../src/ledger/target.ts";
import { MINUTE, sandbox } from "../support/index.ts";

/** Runs the checks in this process, through the real HTTP client, against the sandbox's GitHub.
 * `ended` holds what this beat resolved, or with `dropped` the reason why it stopped watching. */
export async function inspectIn(box, { repos = [], dryRun = false, stop = new AbortController().signal, cwd } = {}) {
  box.github.clearLog();
  const context = { ...createContext(box.env), now: box.clock.now, cwd: cwd ?? box.userHome };
  const before = loadLedger(context.home);
  const observation = await withRuntime(context, loadConfig(context.home), (run) =>
    collect(run, before, { repos, dryRun, stop }),
  );
  const ledger = observe(before, observation, context.now());
  const endedNow = ledger.findings.filter(({ ended }) => ended !== null);
  const ended = endedNow.map(({ finding, dropped }) => ({ subject: subjectOf(finding.target), ...finding, dropped }));
  if (!dryRun) saveLedger(context.home, { ...ledger, findings: ledger.findings.filter(({ ended }) => ended === null) });
  const { inspections } = observation;
  const findings = inspections.flatMap(({ check, repo, findings }) =>
    findings.map((each) => ({ check, repo, subject: subjectOf(each.target), ...each })),
  );
  const unchecked = inspections.flatMap(({ check, repo, unchecked: cause }) =>
    cause ? { check, repo, ...cause } : [],
  );
  const lines = findings.map(({ subject, detail }) => `${subject} · ${detail}`);
  return { ...observation, ledger, ended, findings, unchecked, lines, marks: findings.flatMap(({ marks }) => marks) };
}

/** A sandbox that watches acme/app. Each `beat()` comes half an hour after what went before. */
export async function watching(config = {}, options = {}) {
  const box = await sandbox({ config: { repos: ["acme/app"], ...config }, ...options });
  const beat = (beatOptions = {}) => {
    box.clock.advance(30 * MINUTE);
    return inspectIn(box, beatOptions);
  };
  return { box, clock: box.clock, github: box.github, repo: box.github.repo("acme/app"), beat };
}

/** Adds green runs of a pull request that has since been merged, which push older runs down the listing. */
export function bury(repo, count, options = {}) {
  const pull = repo.pull().merge();
  for (let index = 0; index < count; index++) pull.run("success", options);
}

export const isGraphql = (request) => request.method === "POST";
