import fc from "fast-check";
import { expect, test } from "vitest";
import { Bot } from "../../src/channels/telegram/bot.ts";
import { Chat } from "../../src/channels/telegram/chat.ts";
import { renderMessage } from "../../src/channels/telegram/message.ts";
import { clean } from "../../src/ledger/clean.ts";
import { KIND_NAMES } from "../../src/ledger/kinds.ts";
import { layOut } from "../../src/report/layout.ts";
import { HOUR, MINUTE } from "../../src/system/duration.ts";
import { createHttp } from "../../src/system/http.ts";
import { BAD_TOKEN, Beats, finding, inspection, OUTAGE, observation, START } from "../ledger/build.ts";
import { autoLinks, FakeTelegram, serve } from "../support/index.ts";

const render = (report, tappable = false) =>
  renderMessage(layOut(report, { now: report.now, zone: "UTC", tappable, brief: true, details: true }));
const withoutIds = (text) => text.replace(/\[\w{5}\]/g, "[id]");
const repos = (count) => Array.from({ length: count }, (_, index) => `acme/repo-${index}`);

test.each([
  [[inspection()], {}, "Heartbeat: all clear (CI ok, 0 PR comments, 0 blockers)"],
  [[inspection()], { coverage: "some" }, "Heartbeat: all clear (CI ok, 0 PR comments, 0 blockers) in acme/app only"],
  [[inspection([], null, { check: "blockers", repo: null })], {}, "Heartbeat: all clear (0 blockers)"],
  [[inspection([], null, { check: "commands", repo: null })], {}, "Heartbeat: all clear (0 blockers, 1 command ok)"],
])("an all-clear is one line that claims only what was checked %#", (inspections, more, text) => {
  expect(render(new Beats().next(inspections, more))).toEqual({ text, entities: [] });
});

test("the sections come in order, with the most urgent first in each", () => {
  const review = finding("23", {
    kind: "review",
    subject: "#23 Fix login",
    detail: "3 threads from Copilot",
    count: 3,
    since: START - 4.5 * HOUR,
  });
  const reviews = inspection([review], null, { check: "reviews", repo: "acme/site" });
  const blocker = finding("w", {
    kind: "blocker",
    subject: "workspace app-2",
    detail: "needs the staging key",
    url: null,
    since: START + 18 * MINUTE,
  });
  const beats = new Beats();
  beats.next([reviews, inspection([finding("v1.2", { kind: "release" })])]);
  const report = beats.next([
    reviews,
    inspection([blocker], null, { check: "blockers", repo: null }),
    inspection([finding("#7 Add search", { kind: "pull" }), finding("main")]),
    inspection([], BAD_TOKEN, { repo: "acme/api" }),
  ]);
  expect(
    withoutIds(render(report).text),
  ).toBe(`Heartbeat: 2 CI failures, 3 PR comments, 1 blocker, 1 of 3 repositories not fully checked

New
🔴 acme/app main · CI › test  [id]
🚧 workspace app-2 · needs the staging key · 12 min  [id]
🟠 acme/app #7 Add search · CI › test  [id]

Not checked
⚠️ acme/api (CI): GitHub refused the token. Make a new one.

Resolved
✅ acme/app v1.2 · CI › test

Still open
💬 acme/site #23 Fix login · 3 threads from Copilot · 5 h  [id]`);
});

test("one cause is one line, however many repositories it stops", () => {
  const inspections = repos(100).flatMap((repo) =>
    ["ci", "reviews"].map((check) => inspection([], BAD_TOKEN, { repo, check })),
  );
  expect(
    render(new Beats().next(inspections)).text,
  ).toBe(`Heartbeat: incomplete, 100 of 100 repositories not fully checked

Not checked
⚠️ 100 repositories (CI, reviews): GitHub refused the token. Make a new one.`);
});

test("a flood of news is counted, and does not hide what was not checked", () => {
  const flood = repos(300).map((repo) => inspection([finding("main")], null, { repo }));
  const { text } = render(new Beats().next([...flood, inspection([], OUTAGE)]));
  const listed = text.match(/🔴/g).length;
  expect(text).toContain(`… and ${300 - listed} more: see heartbeat status\n\nNot checked\n⚠️ acme/app (CI)`);
});

test("whatever people write, Telegram takes the message whole, and nothing in it is theirs to tap", async () => {
  const telegram = await serve(new FakeTelegram());
  const http = createHttp({ httpProxy: "", httpsProxy: "", noProxy: "" });
  const chat = new Chat(
    new Bot(http, { apiUrl: telegram.url, token: telegram.token, tokenSource: "" }),
    String(telegram.chat.id),
  );
  const pieces = [
    " ",
    "\n",
    "*",
    "_",
    "<b>",
    "\x1b[2J",
    "\u202e",
    "\ud83d",
    "👩‍👩‍👧",
    "@everyone",
    "/mute_abcde",
    "#tag",
    "evil.example.com",
    "https://evil.example.com/x",
    "README.md",
    "$USD",
    "10.0.0.1",
    "word",
    "字",
    "x".repeat(300),
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 40 }).map((parts) => parts.join(""));
  const url = fc.constantFrom(
    null,
    "https://github.com/acme/app",
    `https://ci.example.com/${"é".repeat(70)}`,
    "javascript:alert(1)",
    "http://intranet/job",
    "https://a b",
  );
  const someFinding = fc.record({ subject: text, detail: text, why: text, url, kind: fc.constantFrom(...KIND_NAMES) });
  const someCause = fc.option(text.map((reason) => ({ ...BAD_TOKEN, reason })));
  const scope = fc.record({ findings: fc.array(someFinding, { maxLength: 15, size: "max" }), cause: someCause });
  const beat = fc.record({ scopes: fc.array(scope, { maxLength: 20, size: "max" }), notices: fc.array(text) });

  await fc.assert(
    fc.asyncProperty(beat, beat, fc.boolean(), async (first, second, tappable) => {
      const beats = new Beats();
      for (const { scopes, notices } of [first, second]) {
        const inspections = scopes.map(({ findings, cause }, index) =>
          inspection(
            findings.map((more, key) => finding(String(key), more)),
            cause,
            { repo: `acme/site-${index}.io` },
          ),
        );
        const seen = clean(
          observation(inspections, { notices: notices.map((text) => ({ text, lasting: true })) }),
          String,
        );
        const report = beats.next(seen.inspections, seen);
        const message = render(report, tappable);
        await chat.send(message, { silent: true });

        const ids = report.findings.map((item) => `/mute_${item.id}`);
        expect(message.entities.length).toBeLessThanOrEqual(100);
        expect(message.text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
        expect(autoLinks(telegram.lastMessage).filter((link) => !ids.includes(link))).toEqual([]);
      }
    }),
    { seed: 4096, numRuns: 60, endOnFailure: true },
  );
  await http.close();
});
