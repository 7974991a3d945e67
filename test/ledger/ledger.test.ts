import { describe, expect, test } from "vitest";
import { endedMutes } from "../../src/ledger/mutes.ts";
import { dropped } from "../../src/ledger/types.ts";
import { withoutMemory } from "../../src/ledger/unsaved.ts";
import { DAY, HOUR, MINUTE } from "../../src/system/duration.ts";
import { BAD_TOKEN, Beats, finding, inspection, OUTAGE, REMIND_AFTER, START } from "./build.ts";

const green = [inspection()];
const red = [inspection([finding("main")])];
const redAgain = [inspection([finding("main", { marks: ["2"] })])];
const down = [inspection([], OUTAGE)];
const slow = [inspection([], { ...OUTAGE, key: "timeout" })];
const refused = [inspection([], BAD_TOKEN)];
const threads = (...marks) => [inspection([finding("#1", { kind: "review", marks })])];
const lost = (inspections) => ({ inspections, delivered: false });

/** A beat as its status, the reasons of its items, and a bell if it sounds. */
function describeReport({ status, findings, causes, sound }) {
  return [status, ...[...findings, ...causes].map((item) => item.reason), ...(sound ? ["🔔"] : [])].join(" ");
}

test.each([
  [
    "a failure sounds once and is resolved once",
    [red, red, green, green],
    ["alert new 🔔", "alert open", "clear resolved", "clear"],
  ],
  ["a new failing streak is news", [red, redAgain], ["alert new 🔔", "alert new 🔔"]],
  ["news stays news until it is delivered", [lost(red), red, red], ["alert new 🔔", "alert new 🔔", "alert open"]],
  [
    "a resolution waits for delivery too",
    [red, lost(green), green],
    ["alert new 🔔", "clear resolved", "clear resolved"],
  ],
  [
    "what came and went is mentioned silently",
    [lost(red), lost(green), green],
    ["alert new 🔔", "clear came-and-went", "clear came-and-went"],
  ],
  [
    "an outage resolves nothing and makes no old news",
    [red, down, red],
    ["alert new 🔔", "alert open open", "alert open"],
  ],
  [
    "a passing fault sounds on its second beat only",
    [down, down, down, green],
    ["incomplete open", "incomplete new 🔔", "incomplete open", "clear resolved"],
  ],
  ["faults that are not in a row stay silent", [down, green, down], ["incomplete open", "clear", "incomplete open"]],
  [
    "an outage that changes its face sounds once",
    [down, slow, down],
    ["incomplete open", "incomplete new 🔔", "incomplete open"],
  ],
  [
    "a refused token sounds at once, and once",
    [refused, down, refused],
    ["incomplete new 🔔", "incomplete open", "incomplete open"],
  ],
  [
    "a refused token sounds during an outage",
    [down, down, refused],
    ["incomplete open", "incomplete new 🔔", "incomplete new 🔔"],
  ],
  [
    "a new thread is news and a resolved one is not",
    [threads("a", "b"), threads("a"), threads("a", "c")],
    ["alert new 🔔", "alert open", "alert new 🔔"],
  ],
  [
    "a thread that half a look missed is not news later",
    [threads("a", "b"), [{ ...threads("a")[0], unchecked: OUTAGE }], threads("a", "b")],
    ["alert new 🔔", "alert open open", "alert open"],
  ],
])("%s", (_, steps, expected) => {
  const beats = new Beats();
  const reports = steps.map((step) => (Array.isArray(step) ? beats.next(step) : beats.next(step.inspections, step)));
  expect(reports.map(describeReport)).toEqual(expected);
});

test("an outage that spreads does not sound again, but a second missing repository does", () => {
  const both = (first, second) => [inspection([], first), inspection([], second, { repo: "acme/site" })];
  const sounds = (cause) => {
    const beats = new Beats();
    return [both(cause, null), both(cause, null), both(cause, cause), both(cause, cause)].map(
      (step) => beats.next(step).sound,
    );
  };
  expect(sounds(OUTAGE)).toEqual([false, true, false, false]);
  expect(sounds({ ...BAD_TOKEN, key: "not-found" })).toEqual([true, false, true, false]);
});

test("one repository's standing fault does not hush an outage of all", () => {
  const outage = (count) =>
    [1, 2, 3].map((index) => inspection([], index <= count ? OUTAGE : null, { repo: `acme/${index}` }));
  const beats = new Beats();
  expect([1, 1, 3, 3, 3].map((count) => beats.next(outage(count)).sound)).toEqual([false, true, false, true, false]);
});

test.each([
  ["is not resolved, and is no news", { lineage: "agent/x" }, "alert open"],
  ["is news with a new failure", { lineage: "agent/x", marks: ["2"] }, "alert new 🔔"],
  ["is told apart from another with the same marks", { lineage: "agent/y" }, "alert new resolved 🔔"],
])("a finding that moves %s", (_, more, expected) => {
  const beats = new Beats();
  beats.next([inspection([finding("agent/x", { kind: "branch", lineage: "agent/x" })])]);
  expect(describeReport(beats.next([inspection([finding("#1", { kind: "pull", ...more })])]))).toBe(expected);
});

describe("the reminder", () => {
  const soundingHours = (inspections, beats = new Beats()) =>
    Array.from({ length: 18 }, () => beats.next(inspections, { after: 30 * MINUTE - 900 }))
      .map((report, index) => (report.sound ? index / 2 : null))
      .filter((hour) => hour !== null);

  test.each([
    ["a watched branch", red, [0, 4, 8]],
    ["a blocker", [inspection([finding("app-2", { kind: "blocker" })])], [0, 4, 8]],
    ["an unchecked cause", refused, [0, 4, 8]],
    ["a review", threads("a"), [0]],
    ["a pull request's CI", [inspection([finding("#1", { kind: "pull" })])], [0]],
  ])("for %s, with beats that drift", (_, inspections, hours) => {
    expect(soundingHours(inspections)).toEqual(hours);
  });

  test("is not put off by a clock that was set back", () => {
    const beats = new Beats();
    beats.next(red, { after: 365 * DAY });
    expect(beats.next(red, { after: -365 * DAY }).sound).toBe(false);
    expect(beats.next(red, { after: REMIND_AFTER }).sound).toBe(true);
  });
});

describe("a mute", () => {
  function muted(until = null) {
    const beats = new Beats();
    const [{ id }] = beats.next(red).findings;
    beats.mutes = [{ id, marks: ["1"], until, by: null }];
    return beats;
  }
  const ended = (beats) => endedMutes(beats.mutes, beats.observed, beats.now).length;

  test.each([
    ["holds back the reminder, and is no all-clear", null, red, "alert muted", 0],
    ["outlasts an outage", null, down, "alert muted open", 0],
    ["ends at its time", START + HOUR, red, "alert reminder 🔔", 1],
    ["ends with news", null, redAgain, "alert new 🔔", 1],
    ["ends when the finding does", null, green, "clear resolved", 1],
  ])("%s", (_, until, inspections, expected, endings) => {
    const beats = muted(until);
    const report = beats.next(inspections, { after: 5 * HOUR });
    expect([describeReport(report), ended(beats)]).toEqual([expected, endings]);
  });

  test("outlasts the loss of the ledger, also during an outage", () => {
    const beats = Object.assign(new Beats(), { mutes: muted().mutes });
    beats.next(down);
    expect(ended(beats)).toBe(0);
    expect(describeReport(beats.next(red))).toBe("alert muted");
  });
});

describe("scope", () => {
  const site = inspection([], null, { repo: "acme/site" });

  test("a run over some repositories leaves the others' news as it was", () => {
    const beats = new Beats();
    beats.next([...red, site], { delivered: false });
    expect(describeReport(beats.next([site], { coverage: "some" }))).toBe("clear");
    expect(describeReport(beats.next([...red, site]))).toBe("alert new 🔔");
  });

  test("a repository that is no longer watched is mentioned once, and not as resolved", () => {
    const beats = new Beats();
    beats.next([...red, site]);
    const report = beats.next([site]);
    expect([describeReport(report), report.findings[0].dropped]).toEqual([
      "clear dropped",
      "the config no longer watches it",
    ]);
    expect(beats.next([site]).findings).toEqual([]);
  });

  test("a beat that could not learn what to watch drops nothing", () => {
    const beats = new Beats();
    beats.next(red);
    const report = beats.next([inspection([], OUTAGE, { repo: "acme/*" })], { coverage: "unsure" });
    expect(describeReport(report)).toBe("alert open open");
  });

  test("retyping a name in other letter case changes nothing", () => {
    const beats = new Beats();
    beats.next(red);
    expect(describeReport(beats.next([{ ...red[0], repo: "Acme/App" }]))).toBe("alert open");
  });
});

test("a pulse ends no fault of this machine, which it may not have looked at", () => {
  const beats = new Beats();
  const agents = (cause) => [inspection([], cause, { check: "blockers", repo: null, part: "claude" })];
  beats.next(agents(OUTAGE));
  beats.next(agents(null), { coverage: "pulse", after: MINUTE });
  expect(describeReport(beats.next(agents(OUTAGE)))).toBe("incomplete new 🔔");
});

test.each([
  ["stays open, and unchecked", null, "alert open open"],
  ["is dropped silently once it has sounded", dropped("too old", { isOwedSound: true }), "clear dropped"],
])("a finding that goes missing without a fix %s", (_, ending, expected) => {
  const beats = new Beats();
  beats.next(red);
  expect(describeReport(beats.next([{ ...inspection(), endOf: () => ending }]))).toBe(expected);
});

test("a failure that gets too old before it has sounded does so as it is dropped", () => {
  const beats = new Beats();
  beats.next(red, { delivered: false });
  const tooOld = [{ ...inspection(), endOf: () => dropped("too old", { isOwedSound: true }) }];
  expect(describeReport(beats.next(tooOld))).toBe("clear dropped 🔔");
});

test("ids are short, and differ even where their hashes collide", () => {
  const many = Array.from({ length: 30_000 }, (_, index) => finding(`#${index}`));
  const ids = new Beats().next([inspection(many)]).findings.map((item) => item.id);
  expect(new Set(ids).size).toBe(many.length);
  expect(new Set(ids.map((id) => /^[a-z0-9]+$/.test(id) && id.length))).toEqual(new Set([5, 6]));
});

test("a lasting notice is a change only the first time", () => {
  const beats = new Beats();
  const notices = [{ text: "The token expires on Friday.", lasting: true }];
  expect([1, 2].map(() => beats.next(green, { notices }).changed)).toEqual([true, false]);
});

test.each([
  ["nothing wrong", green, ["09:30"]],
  [
    "a failure at 10:05",
    [inspection([finding("main", { since: START + 65 * MINUTE })])],
    ["09:30", "10:30", "12:00", "16:00"],
  ],
  ["a failure of unknown age", red, ["09:30", "12:00", "16:00"]],
  ["an outage", down, ["09:30", "12:00", "16:00"]],
])("with a disk that is full from 09:15 and %s, the clock decides what sounds", (_, inspections, expected) => {
  const saved = { ...new Beats().ledger, beats: [{ at: START }] };
  const pace = { every: 30 * MINUTE, remindAfter: REMIND_AFTER };
  const sounded = [];
  for (let beat = 1; beat <= 16; beat++) {
    const hasBegun = (inspections[0].findings[0]?.since ?? 0) < START + beat * pace.every;
    const report = new Beats().next(hasBegun ? inspections : green, { after: (beat + 1) * pace.every });
    if (withoutMemory(report, saved, "The disk is full.", pace).sound)
      sounded.push(new Date(report.now).toISOString().slice(11, 16));
  }
  expect(sounded).toEqual(expected);
});
