import fc from "fast-check";
import { expect, test } from "vitest";
import { renderMessage } from "../../src/channels/telegram/message.ts";
import { acknowledge } from "../../src/ledger/acknowledge.ts";
import { emptyLedger } from "../../src/ledger/ledger.ts";
import { endedMutes } from "../../src/ledger/mutes.ts";
import { observe } from "../../src/ledger/observe.ts";
import { reportOf } from "../../src/ledger/report.ts";
import { layOut } from "../../src/report/layout.ts";
import { HOUR, MINUTE } from "../../src/system/duration.ts";
import { BAD_TOKEN, finding, inspection, OUTAGE, observation, REMIND_AFTER, START } from "./build.ts";

const REPOS = ["acme/app", "acme/site", "acme/api"];
const KINDS = ["watched", "blocker", "pull", "review"];
const IN_PROGRESS = ["pull", "review"];
const GRACE = HOUR;
const BEATS_IN_A_WEEK = 7 * 48;

const repo = fc.constantFrom(...REPOS);
const kind = fc.constantFrom(...KINDS);
const event = fc.oneof(
  { weight: 30, arbitrary: fc.constant({ type: "nothing" }) },
  { weight: 3, arbitrary: fc.record({ type: fc.constant("break"), repo, kind }) },
  { weight: 5, arbitrary: fc.record({ type: fc.constant("fix"), repo, kind }) },
  { weight: 6, arbitrary: fc.record({ type: fc.constant("push"), repo }) },
  { weight: 1, arbitrary: fc.record({ type: fc.constant("loop"), repo, kind: fc.constantFrom(...IN_PROGRESS) }) },
  { weight: 1, arbitrary: fc.constant({ type: "fix everything" }) },
  {
    weight: 3,
    arbitrary: fc.record({ type: fc.constant("github"), repo, cause: fc.constantFrom(null, null, OUTAGE, BAD_TOKEN) }),
  },
  { weight: 2, arbitrary: fc.record({ type: fc.constant("telegram"), up: fc.boolean() }) },
  {
    weight: 2,
    arbitrary: fc.record({ type: fc.constant("kill"), at: fc.constantFrom("gathering", "sending", "sent") }),
  },
  { weight: 1, arbitrary: fc.record({ type: fc.constant("sleep"), hours: fc.integer({ min: 1, max: 12 }) }) },
  { weight: 2, arbitrary: fc.record({ type: fc.constant("mute"), repo, kind, hours: fc.constantFrom(null, 1, 9) }) },
);

/** The world as it really is, and a user's own record of what reached them, kept apart from the ledger's. */
class Week {
  now = START;
  broken = new Map();
  causes = new Map();
  /** The newest push to the work in progress of each repository, and the one that the last beat saw. */
  heads = new Map();
  seenHeads = new Map();
  telegramUp = true;
  marks = 0;

  ledger = emptyLedger();
  mutes = [];

  /** Names that a beat saw, and that no delivered message has held since. */
  owed = new Set();
  /** Names whose last complete look found them fine. */
  seenFixed = new Set();
  heardMarks = new Set();
  listedMarks = new Set();
  /** For each name that is open: the break that a beat last saw, and the pushes seen since it last sounded. */
  seen = new Map();
  /** For each repository in an outage: its length in beats, and the causes heard of. */
  outages = new Map();
  lastSound = 0;
  tally = { clear: 0, sounds: 0, reminders: 0, resolved: 0, muted: 0, cameAndWent: 0, working: 0, looped: 0 };

  play(happening) {
    const name = `${happening.repo} ${happening.kind}`;
    if (["break", "loop"].includes(happening.type))
      this.broken.set(name, { ...happening, mark: String(++this.marks), at: this.now });
    if (happening.type === "push") this.heads.set(happening.repo, { sha: String(++this.marks), pushedAt: this.now });
    if (happening.type === "fix") this.broken.delete(name);
    if (happening.type === "fix everything") for (const all of [this.broken, this.causes]) all.clear();
    if (happening.type === "github") this.causes.set(happening.repo, happening.cause);
    if (happening.type === "telegram") this.telegramUp = happening.up;
    if (happening.type === "sleep") this.now += happening.hours * HOUR;
    if (happening.type === "mute") this.mute(name, happening.hours);
    this.now += 30 * MINUTE;
    if (happening.at !== "gathering") this.beat(happening.at);
    if (happening.type === "loop") for (let push = 0; push < 6; push++) this.play({ ...happening, type: "push" });
  }

  mute(name, hours) {
    const entry = this.ledger.findings.find((candidate) => candidate.finding.key === name && candidate.ended === null);
    if (!entry?.listed) return;
    const mute = { id: entry.id, marks: entry.listed, until: hours && this.now + hours * HOUR, by: null };
    this.mutes = [...this.mutes.filter(({ id }) => id !== entry.id), mute];
  }

  beat(killedAt) {
    const seen = observation(REPOS.map((name) => this.inspect(name)));
    this.ledger = observe(this.ledger, seen, this.now);
    const report = reportOf(this.ledger, seen, {
      now: this.now,
      mutes: this.mutes,
      remindAfter: REMIND_AFTER,
      grace: GRACE,
    });
    const ended = endedMutes(this.mutes, this.ledger, this.now);
    this.mutes = this.mutes.filter((mute) => !ended.includes(mute));
    if (killedAt === "sending" || !this.telegramUp) return;
    this.judge(report);
    // A message whose confirmation was lost is rightly told again.
    if (killedAt === "sent") return;
    this.hear(report);
    this.ledger = acknowledge(this.ledger, report);
  }

  inspect(repo) {
    const cause = this.causes.get(repo) ?? null;
    const outage = this.outages.get(repo) ?? { beats: 0, heard: new Set() };
    this.outages.set(repo, { ...outage, beats: cause ? outage.beats + 1 : 0 });
    if (cause) return inspection([], cause, { repo });
    const head = this.heads.get(repo) ?? { sha: "first", pushedAt: START };
    const isPushed = head.sha !== (this.seenHeads.get(repo) ?? head).sha;
    this.seenHeads.set(repo, head);
    const findings = KINDS.flatMap((kind) => {
      const name = `${repo} ${kind}`;
      const broken = this.broken.get(name);
      this.seenFixed[broken ? "delete" : "add"](name);
      if (!broken) this.seen.delete(name);
      if (!broken) return [];
      if (!this.listedMarks.has(broken.mark)) this.owed.add(name);
      const pushes = this.seen.has(name) ? this.seen.get(name).pushes + Number(isPushed) : 0;
      this.seen.set(name, { ...broken, pushes, pushedAt: head.pushedAt });
      return [finding(name, { kind, marks: [broken.mark], since: broken.at, target: { name, ...head } })];
    });
    return inspection(findings, null, { repo });
  }

  judge(report) {
    const { text } = renderMessage(
      layOut(report, { now: this.now, zone: "UTC", tappable: false, brief: true, details: false }),
    );
    const open = report.findings.filter((item) => item.ended === null);
    const outages = REPOS.filter((name) => this.causes.get(name));

    // No all-clear while anything is open or unchecked, and one whenever nothing is.
    expect(text.includes("all clear")).toBe(this.broken.size === 0 && outages.length === 0);

    // Every finding is told or counted.
    const reported = report.findings.map((item) => item.finding.key);
    expect([...this.owed].filter((name) => !reported.includes(name))).toEqual([]);
    const dropped = [...text.matchAll(/(?:… and |\n)(\d+) (?:more|older)/g)].reduce(
      (sum, [, count]) => sum + Number(count),
      0,
    );
    expect(reported.filter((name) => !text.includes(name)).length).toBe(dropped);

    // Nothing is resolved that was not checked.
    for (const item of report.findings) expect(item.ended !== null).toBe(this.seenFixed.has(item.finding.key));

    // Nothing sounds without news or a due reminder, and either always does.
    const serious = outages.filter((name) => this.causes.get(name).needsUser || this.outages.get(name).beats >= 2);
    const unheard = serious.filter((name) => {
      const { heard } = this.outages.get(name);
      return this.causes.get(name).needsUser ? !heard.has(BAD_TOKEN) : heard.size === 0;
    });
    const isMuted = (item) => this.mutes.some(({ id }) => id === item.id);
    const isNews = open.some((item) => !isMuted(item) && this.mustSound(item.finding.key));
    const nags = open.some((item) => ["watched", "blocker"].includes(item.finding.kind) && !isMuted(item));
    const isReminder = this.now - this.lastSound >= REMIND_AFTER && (nags || serious.length > 0);
    const heardOfAnOutage = [...this.outages.values()].some(({ heard }) => heard.size > 0);
    const mustHear = unheard.some((name) => this.causes.get(name).needsUser || !heardOfAnOutage);
    if (report.sound) expect(isNews || isReminder || unheard.length > 0).toBe(true);
    else expect(isNews || isReminder || mustHear).toBe(false);
  }

  /** Every finding that is not fixed sounds: at once, or when its grace is over or it has outlived five pushes. */
  mustSound(name) {
    const { kind, mark, at, pushedAt, pushes } = this.seen.get(name);
    const hasStalled = this.now - Math.max(at, pushedAt) >= GRACE || pushes >= 5;
    return !this.heardMarks.has(mark) && (hasStalled || !IN_PROGRESS.includes(kind));
  }

  hear(report) {
    this.owed.clear();
    for (const { finding, ended, mute } of report.findings) {
      this.listedMarks.add(finding.marks[0]);
      const seen = this.seen.get(finding.key);
      if (ended !== null || mute || !(this.heardMarks.has(seen.mark) || this.mustSound(finding.key))) continue;
      this.tally.looped += Number(seen.pushes >= 5 && this.now - seen.pushedAt < GRACE);
      this.heardMarks.add(seen.mark);
      seen.pushes = 0;
    }
    for (const [name, { beats, heard }] of this.outages) {
      const cause = this.causes.get(name);
      if (!cause) heard.clear();
      else if (cause.needsUser || beats >= 2) heard.add(cause);
    }
    if (report.sound) this.lastSound = this.now;

    const has = (reason) => Number(report.findings.some((item) => item.reason === reason));
    this.tally.clear += Number(report.status === "clear");
    this.tally.sounds += Number(report.sound);
    this.tally.reminders += has("reminder");
    this.tally.resolved += has("resolved");
    this.tally.working += has("working");
    this.tally.muted += has("muted");
    this.tally.cameAndWent += has("came-and-went");
  }
}

test("random weeks keep the promises", () => {
  const tallies = [];
  const week = fc.array(event, { minLength: BEATS_IN_A_WEEK, maxLength: BEATS_IN_A_WEEK });
  fc.assert(
    fc.property(week, (events) => {
      const played = new Week();
      for (const happening of events) played.play(happening);
      tallies.push(played.tally);
    }),
    { seed: 20270301, numRuns: 40, endOnFailure: true },
  );
  // The weeks must have held each thing that they claim to test.
  for (const name of Object.keys(tallies[0])) {
    expect(
      tallies.reduce((sum, tally) => sum + tally[name], 0),
      name,
    ).toBeGreaterThan(20);
  }
});
