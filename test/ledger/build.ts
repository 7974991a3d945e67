import { acknowledge } from "../../src/ledger/acknowledge.ts";
import { emptyLedger } from "../../src/ledger/ledger.ts";
import { observe } from "../../src/ledger/observe.ts";
import { reportOf } from "../../src/ledger/report.ts";
import { RESOLVED } from "../../src/ledger/types.ts";
import { HOUR, MINUTE } from "../../src/system/duration.ts";

export const START = Date.parse("2027-03-01T09:00:00Z");
export const REMIND_AFTER = 4 * HOUR;
export const OUTAGE = { key: "outage", reason: "GitHub answered 502", mend: null, needsUser: false };
export const BAD_TOKEN = { key: "token", reason: "GitHub refused the token", mend: "Make a new one.", needsUser: true };

export function finding(key, { subject = key, ...more } = {}) {
  const url = `https://github.com/acme/app/actions/runs/${encodeURIComponent(key)}`;
  return {
    key,
    kind: "watched",
    target: { name: subject },
    detail: "CI › test",
    url,
    since: null,
    marks: ["1"],
    ...more,
  };
}

export function inspection(findings = [], cause = null, scope = {}) {
  return { check: "ci", repo: "acme/app", ...scope, findings, unchecked: cause, endOf: () => RESOLVED };
}

export function observation(inspections, more = {}) {
  const repos = [...new Set(inspections.flatMap(({ repo }) => repo ?? []))];
  return { inspections, repos, coverage: "all", notices: [], ...more };
}

/** Plays beats through the ledger, half an hour apart. */
export class Beats {
  ledger = emptyLedger();
  mutes = [];
  grace = 0;
  now = START - 30 * MINUTE;

  next(inspections, { delivered = true, after = 30 * MINUTE, ...more } = {}) {
    this.now += after;
    const seen = observation(inspections, more);
    this.ledger = observe(this.ledger, seen, this.now);
    this.observed = this.ledger;
    const report = reportOf(this.ledger, seen, {
      now: this.now,
      mutes: this.mutes,
      remindAfter: REMIND_AFTER,
      grace: this.grace,
    });
    if (delivered) this.ledger = acknowledge(this.ledger, report);
    return report;
  }
}
