import { oneLine, shorten } from "../system/text.ts";
import type { Inspection, Observation } from "./types.ts";

const LONGEST_TEXT = 500;
const LONGEST_URL = 500;

/** Makes other people's text safe to store and show. Secrets go before shortening, which could leave half of one. */
export function clean(observation: Observation, redact: (text: string) => string): Observation {
  const tidy = (text: string) => shorten(redact(oneLine(text)), LONGEST_TEXT);
  const cleanInspection = ({ findings, cause, ...scope }: Inspection): Inspection => ({
    ...scope,
    cause: cause && { ...cause, reason: tidy(cause.reason), mend: cause.mend && tidy(cause.mend) },
    findings: findings.map((finding) => ({
      ...finding,
      subject: tidy(finding.subject),
      detail: tidy(finding.detail),
      url: finding.url && redact(finding.url) === finding.url ? webAddress(finding.url) : null,
      since: Number.isFinite(finding.since) ? finding.since : null,
    })),
  });
  return {
    ...observation,
    inspections: observation.inspections.map(cleanInspection),
    notices: observation.notices.map((notice) => ({ ...notice, text: tidy(notice.text) })),
  };
}

function webAddress(text: string): string | null {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) return null;
  const { href } = new URL(text);
  return href.length <= LONGEST_URL ? href : null;
}
