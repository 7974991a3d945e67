import { errorCode } from "./errors.ts";

const GRACE_AFTER_SIGTERM = 1000;
const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export interface ProcessOptions {
  /** The child's whole environment: nothing is inherited. */
  env: Record<string, string>;
  timeout: number;
  cwd?: string;
  input?: string;
  signal?: AbortSignal;
  /** How many characters of each stream are kept, counted from its end. */
  maxOutput?: number;
  /** End the process once it prints more than `maxOutput`. */
  stopOnOverflow?: boolean;
}

export interface ProcessResult {
  outcome: "exited" | "timeout" | "overflow" | "not-started";
  /** Null unless the process exited by itself. */
  exitCode: number | null;
  stdout: string;
  stderr: string;
}

/** Runs a program without a shell. Nothing that it started is left running when this returns. */
export async function runProcess(command: readonly string[], options: ProcessOptions): Promise<ProcessResult> {
  const { execa } = await import("execa");
  const { env, cwd, input = "", maxOutput = 1_000_000 } = options;
  const [file = "", ...args] = command;
  const result: ProcessResult = { outcome: "exited", exitCode: null, stdout: "", stderr: "" };
  const child = execa(file, args, { env, cwd, input, extendEnv: false, detached: true, buffer: false, reject: false });
  const { pid } = child;
  if (pid === undefined) return { ...result, outcome: "not-started", stderr: (await child).originalMessage ?? "" };

  const tree = new ProcessTree(pid);
  const stop = (outcome: ProcessResult["outcome"]) => {
    if (result.outcome === "exited") result.outcome = outcome;
    void tree.end().then(() => closePipes());
  };
  const closePipes = () => {
    child.stdout.destroy();
    child.stderr.destroy();
  };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (chunk: string) => {
      const text = result[name] + chunk;
      if (text.length > maxOutput && options.stopOnOverflow) stop("overflow");
      result[name] = text.slice(-maxOutput);
    });
  }
  const expire = () => stop("timeout");
  const timer = setTimeout(expire, options.signal?.aborted ? 0 : options.timeout);
  options.signal?.addEventListener("abort", expire);
  // A grandchild left behind would hold the pipes open.
  child.once("exit", () => {
    clearTimeout(timer);
    tree.kill();
    setTimeout(closePipes, GRACE_AFTER_SIGTERM).unref();
  });

  const { exitCode } = await child;
  options.signal?.removeEventListener("abort", expire);
  tree.release();
  return { ...result, exitCode: result.outcome === "exited" ? (exitCode ?? null) : null };
}

/** A detached child and everything it started, which ends with heartbeat itself. */
class ProcessTree {
  private readonly groups: Set<number>;
  private ending: Promise<void> | undefined;

  constructor(private readonly root: number) {
    this.groups = new Set([root]);
    process.on("exit", this.kill);
    for (const signal of ENDING_SIGNALS) process.once(signal, this.killAndLeave);
  }

  end(): Promise<void> {
    this.ending ??= this.askThenKill();
    return this.ending;
  }

  readonly kill = (): void => this.signal("SIGKILL");

  release(): void {
    process.off("exit", this.kill);
    for (const signal of ENDING_SIGNALS) process.off(signal, this.killAndLeave);
  }

  private readonly killAndLeave = (signal: NodeJS.Signals): void => {
    this.kill();
    process.kill(process.pid, signal);
  };

  private async askThenKill(): Promise<void> {
    for (const group of await descendantGroups(this.root)) this.groups.add(group);
    this.signal("SIGTERM");
    await new Promise((resolve) => setTimeout(resolve, GRACE_AFTER_SIGTERM).unref());
    this.kill();
  }

  private signal(name: NodeJS.Signals): void {
    for (const group of this.groups) {
      try {
        process.kill(-group, name);
      } catch (error) {
        if (errorCode(error) === "ESRCH") this.groups.delete(group);
      }
    }
  }
}

/** Descendants can leave the child's process group, as servers that a model starts often do. */
async function descendantGroups(root: number): Promise<number[]> {
  const { execa } = await import("execa");
  const options = { env: { PATH: "/bin:/usr/bin" }, extendEnv: false, reject: false, timeout: 2000 };
  const { stdout = "" } = await execa("ps", ["-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid="], options);
  const table = stdout.split("\n").map((line) => line.trim().split(/\s+/).map(Number));
  const family = new Set([root]);
  const groups: number[] = [];
  for (const member of family) {
    for (const [pid, parent, group] of table) {
      if (parent !== member || !pid || !group) continue;
      family.add(pid);
      groups.push(group);
    }
  }
  return groups;
}
