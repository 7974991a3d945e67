import { oneLine, shorten } from "../system/text.ts";
import type { Finding, Inspection, Observation, Target } from "./types.ts";

const LONGEST_TEXT = 500;
/** Room for two blockers' reasons of 1,000 characters, and what they wait on. */
const LONGEST_DETAIL = 2400;
const LONGEST_URL = 500;

/** Makes other people's text safe to store and show. Secrets go before shortening, which could leave half of one. */
export function clean(observation: Observation, redact: (text: string) => string): Observation {
  const tidy = (text: string, limit = LONGEST_TEXT) => shorten(redact(oneLine(text)), limit);
  const link = (url: string | null) => (url && redact(url) === url ? webAddress(url) : null);
  const cleanTarget = <T extends Target>(target: T): T => {
    const { pull, issue, branch, workspace, name, run } = target;
    return {
      ...target,
      pull: pull && { ...pull, title: tidy(pull.title) },
      issue: issue && { ...issue, title: tidy(issue.title) },
      branch: branch && tidy(branch),
      pushedAt: Number.isFinite(target.pushedAt) ? target.pushedAt : undefined,
      workspace: workspace && { ...workspace, name: tidy(workspace.name) },
      name: name && tidy(name),
      run: run && { ...run, step: run.step && tidy(run.step) },
    };
  };
  const cleanFinding = (finding: Finding): Finding => ({
    ...finding,
    target: cleanTarget(finding.target),
    detail: tidy(finding.detail, LONGEST_DETAIL),
    why: finding.why && tidy(finding.why),
    url: link(finding.url),
    since: Number.isFinite(finding.since) ? finding.since : null,
  });
  const cleanInspection = ({ findings, unchecked, waiting, mail, ...rest }: Inspection): Inspection => ({
    ...rest,
    // It holds the names of jobs and steps, and people paste secrets into those.
    evidence: rest.evidence && JSON.parse(redact(JSON.stringify(rest.evidence))),
    findings: findings.map(cleanFinding),
    unchecked: unchecked && {
      ...unchecked,
      reason: tidy(unchecked.reason),
      mend: unchecked.mend && tidy(unchecked.mend),
    },
    waiting: waiting?.map((each) => ({ ...each, target: cleanTarget(each.target), url: link(each.url) ?? "" })),
    mail: mail?.map(({ id, from, text }) => ({ id, from: tidy(from), text: tidy(text, 1000) })),
  });
  const notices = [observation, ...observation.inspections].flatMap(({ notices = [] }) => notices);
  return {
    ...observation,
    inspections: observation.inspections.map(cleanInspection),
    notices: notices.map((notice) => ({ ...notice, text: tidy(notice.text) })),
  };
}

function webAddress(text: string): string | null {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) return null;
  const { href } = new URL(text);
  return href.length <= LONGEST_URL ? href : null;
}
