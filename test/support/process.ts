import { type ChildProcess, spawn } from "node:child_process";

export interface Result {
  /** Null when a signal ended it. */
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
  /** Standard output as JSON, or undefined where it is not. */
  // biome-ignore lint/suspicious/noExplicitAny: each command prints its own shape, which tests assert on
  json: any;
}

/** Await it for the result, or signal `child` while it runs. */
export type Running = Promise<Result> & { child: ChildProcess };

export interface ProcessOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  input?: string;
}

export function startProcess(command: string, parameters: string[], { cwd, env, input }: ProcessOptions): Running {
  const child = spawn(command, parameters, { cwd, env });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (chunk) => {
      output[stream] += chunk;
    });
  }
  // A process may exit without reading its input.
  child.stdin.on("error", () => {}).end(input);

  const result = new Promise<Result>((resolve, reject) => {
    child.on("error", reject);
    child.on("close", (code, signal) => resolve({ code, signal, ...output, json: parseJson(output.stdout) }));
  });
  return Object.assign(result, { child });
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
