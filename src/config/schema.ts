import * as z from "zod";
import { DAY, isOnTheClock, MINUTE, SECOND } from "../system/duration.ts";
import { knownZone } from "../system/time.ts";
import { parseRepoPattern, REPO_EXAMPLE } from "./repos.ts";
import { duration, list, number, oneOf, parsed, parseHours, section, toggle, word } from "./values.ts";

// zod would write and compile a parser for each schema made after this, which costs a short run more than it saves.
z.config({ jitless: true });

export const MAX_REPOS = 2000;

const words = list(word);
// Each of these slips would match nothing, and so hide findings without a word.
const logins = list(word.refine((login) => !/\s/.test(login), "must be logins with commas between"));
const branches = list(word.transform((branch) => branch.replace(/^refs\/heads\//, "")));
const timeout = duration.refine((span) => span >= SECOND && span <= DAY, "must be between 1s and 24h");
const period = duration.refine((span) => span >= MINUTE, "must be at least 1m");

const ci = section({
  branches: branches.prefault([]).describe("Globs of branches that are watched like the default branch"),
  recent: duration.prefault("24h").describe("How long a failure on any other branch or tag counts; 0s for never"),
  ignoreBranches: branches.prefault(["release-please--*"]).describe("Globs of branches and pull request heads to skip"),
  ignoreWorkflows: words.prefault([]).describe("Globs on a workflow's name or file name"),
  external: toggle.prefault(true).describe("Whether CI services other than GitHub Actions count"),
});

const pulls = section({
  drafts: toggle.prefault(true).describe("Whether drafts count"),
  authors: logins.prefault([]).describe("Only these authors' pull requests count; empty for everyone's"),
  ignoreAuthors: logins.prefault([]).describe("Authors whose pull requests do not count"),
  ignoreLabels: words.prefault([]).describe("Pull requests with one of these labels do not count"),
  grace: duration.prefault("1h").describe("How long work in progress may sit still before it sounds; 0s for at once"),
  staleAfter: period.optional().describe("Report a pull request that has had no activity for this long"),
});

const blockers = section({
  labels: words.prefault(["blocked"]).describe("An open issue or pull request with one of these labels is a blocker"),
});

const command = section({
  name: word.describe("Shown in the message"),
  run: word.describe("A shell command, run in the home folder; a non-zero exit is a finding"),
  timeout: timeout.prefault("30s").describe("After this it is ended, and counts as unchecked"),
});

const telegram = section({
  report: oneOf(["always", "edit", "news"])
    .prefault("always")
    .describe("A beat without news: always sends, edit rewrites the last such message, news skips it"),
  listen: toggle.prefault(false).describe("Read replies and commands; needs a bot that nothing else polls"),
  topic: number(z.int("must be a whole number").positive("must be above 0"))
    .optional()
    .describe("The topic to post in, in a group with topics"),
});

const agents = section({
  waitingAfter: duration.prefault("2m").describe("How long an agent may wait at a prompt before it is a blocker"),
  wake: toggle.prefault(true).describe("Whether an idle agent is woken for its findings, which spends its tokens"),
});

/** Arguments are passed as they are, empty ones too. */
const argumentList = z.array(z.string()).refine(([program]) => Boolean(program), "must start with a program");

const model = section({
  command: z
    .union([oneOf(["claude"]), argumentList], "must be claude, or a list such as [ollama, run, llama3.2]")
    .prefault("claude")
    .describe("claude, or an argument list that reads a prompt and prints an answer"),
  name: word.prefault("haiku").describe("The model that Claude Code is asked for"),
  timeout: timeout.prefault("90s").describe("After this a call and everything it started is ended"),
  budgetUsd: number(z.number("must be a number").positive("must be above 0"))
    .prefault(0.05)
    .describe("The most that Claude Code may spend on one call"),
  dailyCalls: number(z.int("must be a whole number").nonnegative("must not be negative"))
    .prefault(12)
    .describe("The most calls in a day"),
});

export const configSchema = section({
  repos: list(parsed(parseRepoPattern, "a repository", REPO_EXAMPLE), MAX_REPOS)
    .optional()
    .describe('Names, GitHub URLs and globs; "!" excludes. Globs skip archived repositories and forks'),
  every: period
    .refine(isOnTheClock, "must divide an hour or a day, like 10m, 30m, 1h or 6h")
    .prefault("30m")
    .describe("The time between beats"),
  pulse: duration
    .refine((span) => span >= 10 * SECOND, "must be at least 10s")
    .optional()
    .describe("How often to look for news between beats; whole minutes, unless you run heartbeat watch"),
  timeout: timeout.prefault("10m").describe("The time allowed for a whole beat"),
  remindAfter: period.prefault("4h").describe("One reminder sounds after this much silence with something still open"),
  timezone: parsed(knownZone, "a time zone", "Write one like Europe/Oslo or America/New_York.")
    .optional()
    .describe("An IANA time zone; by default the machine's"),
  activeHours: parsed(parseHours, "an hour range", 'Write one like "08:00-22:00", on the 24-hour clock.')
    .optional()
    .describe("Messages are sent only in these hours, like 08:00-22:00"),
  ci: ci.prefault({}),
  pulls: pulls.prefault({}).describe("Which open pull requests count, for every check"),
  blockers: blockers.prefault({}),
  commands: list(command, 50)
    .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, "must each have a name of their own")
    .prefault([])
    .describe("Your own checks"),
  channel: oneOf(["telegram", "ntfy", "slack", "discord"]).prefault("telegram").describe("Where reports go"),
  details: toggle
    .optional()
    .describe("Whether log lines, comments and agents' commands are sent; by default only to a private Telegram chat"),
  telegram: telegram.prefault({}),
  agents: agents.prefault({}).describe("For agent programs that heartbeat connect has set up"),
  agentDir: word.optional().describe("The agent folder; by default agent/ in the home folder"),
  model: model.optional().describe("Without this, no model is ever started"),
});

/** Durations are in milliseconds. `repos` is undefined only where there is no config file. */
export type Config = z.output<typeof configSchema>;

export function defaultConfig(): Config {
  return configSchema.parse({});
}

export function configJsonSchema(): object {
  return { title: "heartbeat config", ...z.toJSONSchema(configSchema, { io: "input", target: "draft-7" }) };
}
