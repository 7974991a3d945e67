import { errorMessage, UserError } from "../../system/errors.ts";

/** One line of the doctor's report. A warning is worth knowing, but beats may be fine. */
export interface Verdict {
  level: "ok" | "warning" | "fault";
  text: string;
  mend?: string | null;
}

export function ok(text: string): Verdict {
  return { level: "ok", text };
}

export function warning(text: string, mend: string | null): Verdict {
  return { level: "warning", text, mend };
}

export function fault(text: string, mend: string | null): Verdict {
  return { level: "fault", text, mend };
}

export function faultFrom(error: unknown): Verdict {
  return fault(errorMessage(error), error instanceof UserError ? error.mend : null);
}
