import { writeFileSync } from "node:fs";
import { runBeat } from "../../src/app/beat/beat.ts";
import { createContext } from "../../src/app/context.ts";
import { seededRandom } from "../../test/fakes/faults.ts";
import type { Pull } from "../../test/fakes/github/world/pull.ts";
import type { Repo } from "../../test/fakes/github/world/repo.ts";
import { DAY, HOUR, MINUTE } from "../../test/fakes/index.ts";
import type { Sandbox } from "../../test/support/sandbox.ts";
import { BEAT, inSandbox } from "./measure.ts";
import { atLeast, atMost, count, printTable, TARGET_COLUMNS } from "./table.ts";

const MONDAY = Date.parse("2027-03-01T00:00Z");
const AGENTS = 4;
const PULLS_A_DAY = 5;
const OLD_PULLS = 80;
const RED_PUSHES = 1 / 5;
const BROKEN_MAINS = [1 * DAY + 11 * HOUR, 2 * DAY + 15 * HOUR, 4 * DAY + 10 * HOUR];
/** Every so manyth pull request is left red, or with open threads. */
const ABANDONED_EVERY = 23;
const FAILING_LOG = "FAIL  test/login.test.ts > rejects an expired session\nAssertionError: expected 200 to be 401\n";

/** Seven days of agents at work, with a beat every half hour. The beats run in this process. */
export async function week(): Promise<void> {
  for (const token of ["classic", "fine-grained"]) {
    await inSandbox({ config: { repos: ["acme/*"] }, now: MONDAY - 40 * DAY }, async (box) => {
      if (token === "fine-grained") box.github.access.fineGrainedFor = "acme";
      const story = new Story(box);
      await story.play();
      const { messages } = box.telegram;
      const sounds = messages
        .filter(({ silent }) => !silent)
        .map(({ text }) => /\n\nNew\n(.+\n?)+/.exec(text)?.[0] ?? "");
      const rang = (name: string) => sounds.filter((news) => news.includes(name)).length;
      printTable(`A busy week with a ${token} token: ${story.pulls} pull requests`, TARGET_COLUMNS, [
        ["Sounds", ...atMost(sounds.length, 15, count)],
        ["Broken mains that sounded", ...atLeast(rang("acme/app main"), BROKEN_MAINS.length, count)],
        [
          "Abandoned pull requests that sounded",
          ...atLeast(story.abandoned.filter(rang).length, story.abandoned.length, count),
        ],
      ]);
      const transcript = process.env.WEEK_TRANSCRIPT;
      const told = messages.map(
        ({ at, silent, text }) => `${new Date(at).toUTCString()}${silent ? "" : " 🔔"}\n${text}`,
      );
      if (transcript) writeFileSync(`${transcript}-${token}.txt`, told.join("\n\n――――\n"));
    });
  }
}

class Story {
  pulls = 0;
  /** Their titles. */
  readonly abandoned: string[] = [];
  private readonly random = seededRandom(7);
  private readonly events: { at: number; happen(): unknown }[] = [];
  private readonly app: Repo;
  private readonly site: Repo;

  constructor(private readonly box: Sandbox) {
    this.app = box.github.repo("acme/app");
    this.site = box.github.repo("acme/site");
    for (const repo of [this.app, this.site]) repo.run("success");
    for (let index = 0; index < OLD_PULLS; index++) {
      const pull = this.app.pull({ title: `An old idea, number ${index + 1}` });
      pull.run(index % 10 === 0 ? "cancelled" : "success");
      pull.thread();
    }
    for (let day = 0; day < 5; day++) this.planDay(MONDAY + day * DAY);
    for (const at of BROKEN_MAINS) {
      this.at(MONDAY + at, () => this.app.push() && this.app.run("failure", { log: FAILING_LOG }));
      this.at(MONDAY + at + this.minutes(45, 150), () => this.app.push() && this.app.run("success"));
    }
  }

  async play(): Promise<void> {
    const { clock, env } = this.box;
    for (let beat = MONDAY; beat < MONDAY + 7 * DAY; beat += BEAT) {
      for (;;) {
        const [next] = this.events.sort((one, other) => one.at - other.at);
        if (!next || next.at >= beat) break;
        clock.set(next.at);
        this.events.shift()?.happen();
      }
      clock.set(beat);
      await runBeat({ ...createContext(env), now: clock.now }, { repos: [], dryRun: false });
    }
  }

  /** The agents work from morning until late at night, and Dependabot comes at five. */
  private planDay(midnight: number): void {
    for (let agent = 1; agent <= AGENTS; agent++) {
      for (let turn = 0; turn < PULLS_A_DAY; turn++) {
        this.at(midnight + (8 + 3 * turn) * HOUR + this.minutes(0, 90), () =>
          this.open(agent % 2 ? this.app : this.site),
        );
      }
    }
    this.at(midnight + 5 * HOUR, () => {
      const workflow = this.site.workflow("Dependabot Updates", { path: "dynamic/dependabot/dependabot-updates" });
      this.site.run(this.random() < 0.4 ? "failure" : "success", { workflow, event: "dynamic" });
      const pull = this.site.pull({ title: "Bump a dependency", author: "dependabot[bot]" });
      pull.run("success");
      this.after(this.minutes(240, 400), () => this.merge(pull));
    });
  }

  private open(repo: Repo): void {
    const number = ++this.pulls;
    const pull = repo.pull({ title: `Agent task ${number}.` });
    if (number % ABANDONED_EVERY > 0) {
      this.test(pull, this.random() < 0.5);
      return;
    }
    this.abandoned.push(pull.title);
    pull.run(number % 2 ? "failure" : "success", { log: FAILING_LOG });
    if (number % 2 === 0) this.after(10 * MINUTE, () => pull.thread({ author: "review-bot[bot]" }));
  }

  /** CI runs on a push. The agent mends a red one, answers the bot, and merges. */
  private test(pull: Pull, isReviewed: boolean): void {
    const run = pull.run("in_progress", { log: FAILING_LOG });
    const isRed = this.random() < RED_PUSHES;
    this.after(this.minutes(4, 12), () => {
      run.finish(isRed ? "failure" : "success");
      if (isRed) return this.after(this.minutes(5, 45), () => this.test(pull.push(), isReviewed));
      if (!isReviewed) return this.after(this.minutes(5, 60), () => this.merge(pull));
      const threads = [1, 2].map(() => pull.thread({ author: "review-bot[bot]" }));
      return this.after(this.minutes(5, 45), () => {
        for (const thread of threads) thread.resolved = true;
        this.test(pull.push(), false);
      });
    });
  }

  private merge(pull: Pull): void {
    const { repo } = pull.merge();
    const wasRed = repo.runs.find(({ branch, event }) => branch === "main" && event === "push")?.outcome === "failure";
    repo.deleteBranch(pull.branch);
    repo.push();
    repo.run(wasRed ? "failure" : "success", { log: FAILING_LOG });
  }

  private at(at: number, happen: () => unknown): void {
    this.events.push({ at, happen });
  }

  private after(delay: number, happen: () => unknown): void {
    this.at(this.box.clock.now() + delay, happen);
  }

  private minutes(least: number, most: number): number {
    return Math.round(least + this.random() * (most - least)) * MINUTE;
  }
}
