import type { Role } from "./signs.ts";
import type { Line } from "./steps.ts";
import type { Clue, WeighedStep } from "./weigh.ts";

/** A step's last lines are its tool's own summary, whatever they look like. */
const LINES_AT_END = 4;
/** What a chosen line lends to those after and before it, nearest first. */
const LENT_AFTER = [0.62, 0.52, 0.44, 0.38, 0.32, 0.27, 0.22, 0.18];
const LENT_BEFORE = [0.45, 0.3, 0.2];
/** A chosen line leaves this share of their weight to the others of its role, and to those worded like it. */
const SAME_ROLE = 0.86;
const SAME_SHAPE = 0.6;
/** Below this a line is not worth reading, even if there is room. */
const LEAST_WEIGHT = 3;
/** Nor is one of which so many like it are shown. */
const LEAST_WORTH = 0.1;
/** Without an error mark nothing says that the log reaches the failure, so only a plain report of one counts. */
const SURELY_SAYS_WHY: Role[] = ["test", "diagnostic", "crash", "assertion", "error"];
const SAYS_WHY: Role[] = [...SURELY_SAYS_WHY, "suite", "tally", "trouble"];

/** The line that says most, if any says more than that the step failed. */
export function chooseWhy(steps: WeighedStep[], isMarked: boolean): Line | undefined {
  const roles = isMarked ? SAYS_WHY : SURELY_SAYS_WHY;
  const clues = steps.flatMap(({ clues }) => clues).filter(({ role }) => roles.includes(role));
  const best = heaviest(clues, ({ weight }) => weight);
  if (best || !isMarked || !steps[0]) return best;
  const { script, clues: output } = steps[0];
  const last = output.findLast(({ role }) => role !== "exit");
  if (last) return last.role !== "noise" && /\p{L}{3}/u.test(last.core) ? last : undefined;
  // A script that printed nothing and chose to fail: its condition is the reason.
  return script.length > 2 && script.some(({ text }) => /\bexit [1-9]/.test(text)) ? script[0] : undefined;
}

/** At most `room` lines in the log's order: the command, its end, and the weightiest lines with what surrounds them. */
export function chooseLines(steps: WeighedStep[], why: Line | undefined, room: number): Line[] {
  const [main] = steps;
  if (!main) return [];
  const choice = new Choice(steps);
  const { script, clues, end } = main;
  const ending = clues.slice(0, end + 1).filter(({ role }) => role !== "noise");
  for (const clue of steps.flatMap(({ clues }) => clues).filter((each) => each === why)) choice.take(clue);
  for (const clue of ending.slice(-LINES_AT_END)) choice.take(clue);
  // Where little was printed, the script says more than the output. Its first line repeats the title.
  const commands = ending.length <= 2 ? script.toSpliced(1, 1).slice(0, room / 2) : script.slice(0, 1);
  choice.fill(room - commands.length);
  return [...commands, ...choice.taken].sort((one, other) => one.at - other.at);
}

/** Takes one line after another. Each makes its neighbours worth more, and its like worth less. */
class Choice {
  readonly taken: Clue[] = [];
  private readonly clues: Clue[];
  private readonly shapes: Map<Clue, string>;
  private readonly lent = new Map<Clue, number>();
  private readonly worn = new Map<string, number>();
  private readonly said = new Set<string>();

  constructor(steps: WeighedStep[]) {
    this.clues = steps.flatMap(({ clues }) => clues).filter(({ role }) => role !== "noise");
    this.shapes = new Map(this.clues.map((clue) => [clue, shapeOf(clue.core)]));
  }

  fill(room: number): void {
    while (this.taken.length < room) {
      const next = heaviest(this.clues, (clue) => this.worth(clue));
      if (!next || this.worth(next) < LEAST_WORTH) return;
      this.take(next);
    }
  }

  take(clue: Clue): void {
    if (this.said.has(clue.core)) return;
    const weight = this.ownWorth(clue);
    const index = this.clues.indexOf(clue);
    const lendAt = (offset: number, share: number) => {
      const neighbour = this.clues[index + offset];
      if (!neighbour || Math.abs(neighbour.at - clue.at) > 2 * Math.abs(offset) + 1) return;
      // The next error in a list is no context for this one.
      if (neighbour.role === clue.role && clue.role !== "other" && clue.role !== "assertion") return;
      const interest = neighbour.role === "other" || neighbour.role === "warning" ? 1 : 1.3;
      this.lend(neighbour, weight * share * interest);
    };
    for (const [distance, share] of LENT_AFTER.entries()) lendAt(distance + 1, share);
    for (const [distance, share] of LENT_BEFORE.entries()) lendAt(-distance - 1, share);
    // Of something that is repeated, the first time is worth seeing too.
    const first = this.clues.find(
      (other) => other.role === clue.role && this.shapes.get(other) === this.shapes.get(clue),
    );
    if (first) this.lend(first, clue.weight * this.left(clue.role));
    this.wear(clue.role, clue.role === "other" ? 1 : SAME_ROLE);
    this.wear(this.shapes.get(clue) ?? "", SAME_SHAPE);
    this.said.add(clue.core);
    this.taken.push(clue);
  }

  private worth(clue: Clue): number {
    const lent = this.lent.get(clue) ?? 0;
    if (this.said.has(clue.core) || Math.max(clue.weight, lent) < LEAST_WEIGHT) return 0;
    return Math.max(this.ownWorth(clue), lent * this.left(this.shapes.get(clue) ?? ""));
  }

  private ownWorth(clue: Clue): number {
    return clue.weight * this.left(clue.role) * this.left(this.shapes.get(clue) ?? "");
  }

  private lend(clue: Clue, weight: number): void {
    this.lent.set(clue, Math.max(this.lent.get(clue) ?? 0, weight));
  }

  private wear(key: string, share: number): void {
    this.worn.set(key, this.left(key) * share);
  }

  private left(key: string): number {
    return this.worn.get(key) ?? 1;
  }
}

/** The same for lines that differ only in names, paths and numbers. */
function shapeOf(core: string): string {
  const words = core.replace(/"[^"]*"|'[^']*'|`[^`]*`/g, "_").split(/\s+/, 8);
  return ` ${words.map((word) => (/[\d/\\_]|\w\.\w/.test(word) ? "_" : word)).join(" ")}`;
}

/** The first of them, where several weigh the same. */
function heaviest(clues: Clue[], weigh: (clue: Clue) => number): Clue | undefined {
  let best: Clue | undefined;
  let most = 0;
  for (const clue of clues) {
    const weight = weigh(clue);
    if (weight > most) [best, most] = [clue, weight];
  }
  return best;
}
