/** A fault that the user can mend. It is shown as its message and mend, never as a stack trace. */
export class UserError extends Error {
  readonly mend: string | null;
  readonly exitCode: number;

  /** Exit code 2, the default, means bad usage or config; 1 means that the work itself failed. */
  constructor(message: string, { mend, exitCode = 2 }: { mend?: string; exitCode?: number } = {}) {
    super(message);
    this.mend = mend ?? null;
    this.exitCode = exitCode;
  }
}

/** The `code` of a Node or undici error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The problem and, where one is known, its mend. */
export function explain(error: unknown): string {
  return error instanceof UserError && error.mend ? `${error.message} ${error.mend}` : errorMessage(error);
}
