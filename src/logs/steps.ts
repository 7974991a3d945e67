import { eachLine } from "./lines.ts";

const STEP_START = "##[group]Run ";
export const ERROR_MARK = "##[error]";
const AFTER_STEPS =
  /^(?:Post job cleanup\.|Cleaning up orphan processes|Stop and remove container|Print service container logs)/;
const SETTINGS = /^(?:with:|env:|shell: |##\[endgroup\])/;
const KEY_BODY = /(?:^|[\s>|])[A-Za-z0-9+/=]+$/;
/** Cheap and generous: it only decides what is worth a closer look. */
const HINT =
  /err(?:or|!|_)|fail|fatal|panic|exception|assert|expect|denied|not found|no such|cannot|can't|could not|unable|timed? ?out|killed|fault|abort|refused|invalid|missing|undefined|not ok|went wrong|warn|diff|sever|vulnerab|signal|memory|space|conflict|mismatch|modified|DATA RACE|^\s*\d+\) |would |^E |[✕✖✗✘×❌●⨯]|:\d+:\d/i;
const LINES_BEFORE = 5;
const LINES_AFTER = 12;
const LINES_AT_END = 200;
/** Of the lines around hints, a step keeps this many of the first, and at least half as many of the last. */
const MOST_AROUND_HINTS = 3000;
const LONGEST_SCRIPT = 40;
const MOST_FAILED_STEPS = 5;

export interface Line {
  /** Its place among the log's lines that have text. */
  at: number;
  text: string;
}

/** One step of a job, without the long stretches in which nothing hints at trouble. */
export interface Step {
  /** The step's title, and the commands that the runner echoes below it. */
  script: Line[];
  output: Line[];
}

export interface Scan {
  /** The steps that have an error mark; where none has, the last that printed anything. */
  steps: Step[];
  /** `cut`: it has steps, but stops before any has failed. `bare`: it has no marks at all. */
  shape: "marked" | "cut" | "bare";
}

/** Reads a job's log once, in bounded memory, and keeps what could explain its failure. */
export async function scanSteps(bytes: AsyncIterable<Buffer>): Promise<Scan> {
  const scanner = new Scanner();
  await eachLine(bytes, (text) => scanner.take(text));
  return scanner.finish();
}

class Scanner {
  private readonly failed: Step[] = [];
  private step = new OpenStep();
  private lastWithOutput = this.step;
  private place: "script" | "settings" | "output" = "output";
  /** A line that starts a step, or only a group whose name begins with "Run". The next line tells. */
  private title: Line | null = null;
  private hasSteps = false;
  private isOver = false;
  /** A private key spans lines, and one of them alone may not look like a secret. */
  private isInKey = false;
  private count = 0;

  take(text: string): void {
    if (this.isInKey && KEY_BODY.test(text)) return;
    this.isInKey = text.includes("-----BEGIN ");
    const line = { at: this.count++, text };
    if (this.title) this.settleTitle(this.title, text);
    if (text.startsWith(STEP_START)) this.title = line;
    else if (this.place !== "output" && !text.startsWith(ERROR_MARK)) this.takeHeader(line);
    else if (AFTER_STEPS.test(text)) {
      this.nextStep();
      this.isOver = true;
    } else {
      this.step.add(line);
      if (!this.isOver) this.lastWithOutput = this.step;
    }
  }

  finish(): Scan {
    this.nextStep();
    if (this.failed.length > 0) return { steps: this.failed, shape: "marked" };
    return { steps: [this.lastWithOutput.close()], shape: this.hasSteps && !this.isOver ? "cut" : "bare" };
  }

  private settleTitle(title: Line, next: string): void {
    this.title = null;
    const isEcho = next.trim().startsWith(title.text.slice(STEP_START.length).trim().slice(0, 40));
    if (!isEcho && !SETTINGS.test(next)) {
      this.step.add(title);
      return;
    }
    this.nextStep();
    this.step.script.push(title);
    this.place = "script";
    this.hasSteps = true;
  }

  private takeHeader(line: Line): void {
    const { script } = this.step;
    if (SETTINGS.test(line.text)) this.place = line.text.startsWith("##") ? "output" : "settings";
    else if (this.place === "script" && script.length < LONGEST_SCRIPT) script.push(line);
  }

  private nextStep(): void {
    // A clean-up that fails after a step has is no cause.
    if (this.step.hasFailed && !(this.isOver && this.failed.length > 0)) {
      this.failed[Math.min(this.failed.length, MOST_FAILED_STEPS - 1)] = this.step.close();
    }
    this.step = new OpenStep();
  }
}

class OpenStep {
  readonly script: Line[] = [];
  hasFailed = false;
  private readonly kept: Line[] = [];
  private readonly recent: Line[] = [];
  private keepUntil = -1;

  add(line: Line): void {
    const { kept, recent } = this;
    if (recent.push(line) > 2 * LINES_AT_END) recent.splice(0, LINES_AT_END);
    if (HINT.test(line.text)) {
      this.hasFailed ||= line.text.startsWith(ERROR_MARK);
      if (line.at > this.keepUntil)
        kept.push(...recent.slice(-LINES_BEFORE - 1, -1).filter(({ at }) => at > this.keepUntil));
      this.keepUntil = line.at + LINES_AFTER;
    }
    if (line.at > this.keepUntil) return;
    if (kept.push(line) >= 2 * MOST_AROUND_HINTS) kept.splice(MOST_AROUND_HINTS, MOST_AROUND_HINTS / 2);
  }

  close(): Step {
    const end = this.recent.slice(-LINES_AT_END);
    return { script: this.script, output: [...this.kept.filter(({ at }) => at < (end[0]?.at ?? 0)), ...end] };
  }
}
