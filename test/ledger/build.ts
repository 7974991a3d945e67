import { emptyLedger } from "../../src/ledger/ledger.ts";
import { observe } from "../../src/ledger/observe.ts";
import { acknowledge, compose } from "../../src/ledger/report.ts";
import { HOUR, MINUTE } from "../../src/system/duration.ts";

export const START = Date.parse("2027-03-01T09:00:00Z");
export const REMIND_AFTER = 4 * HOUR;
export const OUTAGE = { key: "outage", reason: "GitHub answered 502", mend: null, needsUser: false };
export const BAD_TOKEN = { key: "token", reason: "GitHub refused the token", mend: "Make a new one.", needsUser: true };

export function finding(key, more = {}) {
  const url = `https://github.com/acme/app/actions/runs/${encodeURIComponent(key)}`;
  return { key, kind: "watched", subject: key, detail: "CI › test", url, since: null, marks: ["1"], ...more };
}

export function inspection(findings = [], cause = null, scope = {}) {
  return { check: "ci", repo: "acme/app", ...scope, findings, cause };
}

export function observation(inspections, more = {}) {
  const repos = [...new Set(inspections.flatMap(({ repo }) => repo ?? []))];
  return { inspections, repos, coverage: "all", notices: [], ...more };
}

/** Plays beats through the ledger, half an hour apart. */
export class Beats {
  ledger = emptyLedger();
  mutes = [];
  now = START - 30 * MINUTE;

  next(inspections, { delivered = true, after = 30 * MINUTE, ...more } = {}) {
    this.now += after;
    const seen = observation(inspections, more);
    this.ledger = observe(this.ledger, seen, this.now);
    const report = compose(this.ledger, seen, { now: this.now, mutes: this.mutes, remindAfter: REMIND_AFTER });
    if (delivered) this.ledger = acknowledge(this.ledger, report);
    return report;
  }
}
