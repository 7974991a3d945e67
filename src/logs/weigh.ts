import { coreOf, type Role, roleOf } from "./signs.ts";
import { ERROR_MARK, type Line, type Step } from "./steps.ts";

/**
 * `far` is the share of its weight that a line keeps a long way from the step's end. A tool reports failures anywhere,
 * but an error message that the step long outlived was probably printed by a test that passed.
 */
const ROLES: Record<Role, { weight: number; far: number }> = {
  test: { weight: 100, far: 0.85 },
  diagnostic: { weight: 88, far: 0.85 },
  crash: { weight: 84, far: 0.8 },
  assertion: { weight: 74, far: 0.75 },
  error: { weight: 74, far: 0.45 },
  suite: { weight: 54, far: 0.85 },
  tally: { weight: 50, far: 0.8 },
  trouble: { weight: 44, far: 0.45 },
  exit: { weight: 22, far: 0.3 },
  place: { weight: 16, far: 0.3 },
  other: { weight: 6, far: 0.1 },
  warning: { weight: 6, far: 0.3 },
  noise: { weight: 0, far: 0 },
};
/** At this many lines from the end, a line has lost half of what it can lose. */
const HALF_WAY = 60;
/** Lines this close belong to one report. */
const SAME_REPORT = 30;
const NEXT_LINES = 5;
/** The first of several errors is their cause more often than the others. */
const FIRST_OF_ITS_KIND = 1.2;
const ANNOTATED = 1.1;
const LATER_STEP = 0.8;
const UNLIKELY_STEP = 0.5;
const EXIT_MARK = `${ERROR_MARK}Process completed with exit code`;
const FAILS_ON_WARNINGS =
  /warnings? (?:\w+ )?treated as errors?|too many warnings|warnings found and -Werror|warnings in strict mode/i;
/** A test's name with its reason or its whole path. */
const NAMES_MORE = /^(?:FAILED|ERROR) .* - \S|^● |^FAIL .* > |: error: |^\w+\.\w+:\d+\b/;
const RELAYED =
  /did not complete successfully|failed with (?:exit )?code|non-zero exit|[Cc]ommand failed|exited with|was canceled/;

export interface Clue extends Line {
  /** The text without prefixes. */
  core: string;
  role: Role;
  /** How much it is likely to say about the failure. */
  weight: number;
}

export interface WeighedStep {
  script: Line[];
  clues: Clue[];
  /** The index of the line at which it failed. */
  end: number;
  /** How likely it is to be the step that failed the job, from 0 to 1. */
  share: number;
}

/** The likeliest step comes first. `name` is GitHub's for the failed step; a log shows it only if it is the default. */
export function weighSteps(steps: Step[], name: string | undefined): WeighedStep[] {
  const named = steps.find(({ script }) => name && script[0]?.text.endsWith(`]${name}`));
  // A script that printed an error mark and went on has passed.
  const failed = steps.filter(({ script, output }) => script.length < 2 || output.some(isEnd));
  const shareOf = (step: Step) => {
    if (step === (named ?? failed[0] ?? steps[0])) return 1;
    return !named && failed.includes(step) ? LATER_STEP : UNLIKELY_STEP;
  };
  return steps.map((step) => weighStep(step, shareOf(step))).sort((one, other) => other.share - one.share);
}

function isEnd({ text }: Line): boolean {
  return text.startsWith(EXIT_MARK) || /^##\[error\]The (?:operation was canceled|action .* has timed out)/.test(text);
}

function weighStep({ script, output: all }: Step, share: number): WeighedStep {
  const output = all.slice(0, all.findLastIndex(({ text }) => text.startsWith(EXIT_MARK)) + 1 || all.length);
  const mark = output.findLastIndex(({ text }) => text.startsWith(ERROR_MARK));
  const end = mark === -1 ? output.length - 1 : mark;
  const lines = withRoles(output);
  const lastSeen = new Map<string, { at: number; index: number }>();

  const clues = lines.map(({ at, text, core, role }, index): Clue => {
    const follows = (kind: string) => {
      const last = lastSeen.get(kind);
      // The middle of a very long list is not kept, so its neighbours can be far apart in the log.
      return last !== undefined && (at - last.at <= SAME_REPORT || index - last.index <= NEXT_LINES);
    };
    const { weight, far } = ROLES[role];
    const detail = detailOf(text, core, role);
    const kind = `${role} ${detail}`;
    // What follows a failed test's name is its report, however early it came.
    const floor = follows("test") && weight >= ROLES.trouble.weight ? ROLES.test.far : far;
    const nearness = floor + ((1 - floor) * HALF_WAY) / (HALF_WAY + Math.abs((output[end]?.at ?? at) - at));
    const bonus = (follows(kind) ? 1 : FIRST_OF_ITS_KIND) * (text.startsWith(ERROR_MARK) ? ANNOTATED : 1);
    lastSeen.set(role, { at, index }).set(kind, { at, index });
    return { at, text, core, role, weight: share * weight * detail * nearness * bonus };
  });
  return { script, clues, end, share };
}

/** Each line's role, also where that depends on other lines. */
function withRoles(output: Line[]): Omit<Clue, "weight">[] {
  const failsOnWarnings = output.slice(-SAME_REPORT).some(({ text }) => FAILS_ON_WARNINGS.test(text));
  let lastSuite = Number.NEGATIVE_INFINITY;
  return output.map(({ at, text }) => {
    const core = coreOf(text);
    let role = roleOf(text, core);
    if (role === "suite") lastSuite = at;
    if (role === "warning" && failsOnWarnings && /:\d+\b.*warning|^\d+:\d+ /i.test(core)) role = "diagnostic";
    // Right below the name of what failed comes the reason.
    if (role === "trouble" && at === lastSuite + 1) role = "error";
    return { at, text, core, role };
  });
}

/** Within a role, a line that gives a reason says more than one that passes on a verdict. */
function detailOf(text: string, core: string, role: Role): number {
  if (role === "test") return NAMES_MORE.test(core) ? 1.1 : 1;
  // Source code, diffs and dumped values are full of such words.
  if (role === "trouble") return /^(?:\s{4}|[+-])/.test(text) || / = |[{(]$/.test(core) ? 0.6 : 1;
  if (role === "error") return RELAYED.test(core) || !/\s.*\s/.test(core) ? 0.7 : 1;
  return 1;
}
