import { expect, test } from "vitest";
import { createContext } from "../../src/app/context.ts";
import { describeForAgent, describeView, show } from "../../src/app/show/show.ts";
import { isGraphql, watching } from "../checks/watch.ts";
import { failedLog } from "../logs/write.ts";
import { faults } from "../support/index.ts";

const STRANGER = { author: "visitor", association: "NONE" };

async function reviewed(prepare, options = {}) {
  const watch = await watching();
  const pull = watch.repo.pull(options);
  prepare(pull);
  const { ledger } = await watch.beat();
  const context = { ...createContext(watch.box.env), now: watch.clock.now };
  const { id } = ledger.findings[0];
  return { ...watch, pull, id, context, view: (untrusted = false) => show(context, id, { untrusted }) };
}

test("threads and reviews are shown comment by comment, without drafts or credentials", async () => {
  const { view, pull } = await reviewed((pull) => {
    const thread = pull.thread({ body: "This leaks \x1b[31mPASSWORD=hunter2\r\nhere." });
    pull.comment(thread, { author: "lead", body: "Agreed." });
    pull.comment(thread, { author: "owner", body: "A draft.", pending: true });
    pull.thread({ body: "Settled.", resolved: true });
    pull.review("CHANGES_REQUESTED", "lead", { body: "Add a test." });
  });
  const { threads, sha, excerpt, missing } = await view();
  const place = { id: threads[0].id, path: "src/login.ts", line: 12, trusted: true };
  expect(threads).toMatchObject([
    { ...place, author: "reviewer", text: "This leaks PASSWORD=[secret]\nhere." },
    { ...place, author: "lead", text: "Agreed." },
    { path: null, line: null, author: "lead", text: "Add a test.", url: expect.stringContaining(pull.url) },
  ]);
  expect({ sha, excerpt, missing }).toEqual({ sha: pull.head.sha, excerpt: [], missing: [] });
});

test("a stranger's comments reach an agent as their count and link, and a person whole", async () => {
  const { view, box, id, context } = await reviewed((pull) => {
    const thread = pull.thread({ author: "review-helper[bot]", association: "NONE", body: "Check for null." });
    for (const body of ["Planted one.", "Planted two."]) pull.comment(thread, { ...STRANGER, body });
  });
  const [piped, asked] = await Promise.all([box.run(["show", id, "--json"]), box.run(["show", id, "--untrusted"])]);
  expect(piped.json.threads).toMatchObject([
    { text: "Check for null.", trusted: true },
    { text: expect.stringContaining("2 comments"), trusted: false, url: (await view(true)).threads[1].url },
  ]);
  expect(piped.stdout + (await describeForAgent(context, id))).not.toContain("Planted");
  expect(asked.stdout).toContain("visitor (outside the project) replied:\n  Planted two.");
});

test("of a stranger's pull request an agent gets no log, title or branch", async () => {
  const log = failedLog("Error: planted in the log");
  const options = { fork: "visitor/app", ...STRANGER, title: "planted title", branch: "planted-branch" };
  const { view, context, id } = await reviewed((pull) => pull.run("failure", { log }), options);
  const withheld = await view();
  expect(withheld).toMatchObject({ why: null, excerpt: [], missing: [expect.stringMatching(/3 lines .* https?:/)] });
  const refusal = await show(context, "zzzzz", { untrusted: false }).catch(({ mend }) => mend);
  expect(refusal).toContain(id);
  expect(JSON.stringify([withheld, refusal, await describeForAgent(context, id)])).not.toContain("planted");
  expect(await view(true)).toMatchObject({ why: "Error: planted in the log", branch: "planted-branch", missing: [] });
});

test("comments that cannot be read are named as missing", async () => {
  const { view, github, pull } = await reviewed((pull) => [pull.thread(), pull.thread()]);
  pull.threads.pop();
  expect(await view()).toMatchObject({ threads: [{}], missing: [expect.stringContaining("not shown")] });
  github.fail(faults.reply({ status: 401 }), { on: isGraphql });
  expect(await view()).toMatchObject({ threads: [], missing: [expect.stringContaining("GitHub refused")] });
});

test("a long review is cut to fit, and says how to get the rest", async () => {
  const { view, context, id } = await reviewed((pull) => {
    for (let index = 0; index < 40; index++) pull.thread({ body: `Point ${index}. ${"More words. ".repeat(200)}` });
  });
  const text = await describeForAgent(context, id);
  expect(text.length).toBeLessThanOrEqual(8000);
  expect(text).toMatch(/Point 0\.[\s\S]*Point 12\.[\s\S]*\d+ more comments: heartbeat show /);
  expect(describeView(await view())).toContain("Point 39.");
});
