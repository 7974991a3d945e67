import { dropped, type Ending, RESOLVED } from "../ledger/types.ts";
import { DAY } from "../system/duration.ts";
import { markOf } from "./marks.ts";
import type { Ask } from "./sessions.ts";
import type { Activity, Sighting } from "./types.ts";

/** So long a closed session still marks its clone as one where an agent works. */
const KEEP_CLOSED = 7 * DAY;

/** What earlier looks saw of a session, beyond what its hooks tell. */
export interface Seen {
  /** The last look found it idle. */
  idleAt?: number;
  /** The last look that found it at no prompt. */
  movedAt?: number;
  waitingSince?: number;
  /** The first look that found it dead. */
  diedAt?: number;
}

export interface Trouble {
  kind: "blocker" | "death";
  /** They follow the program's name: `asks: Which database?` */
  words: string;
  why?: string;
  since: number;
  mark: string;
}

export interface Verdict {
  seen: Seen;
  trouble: Trouble | null;
  /** Without trouble: what became of any that it had. Null if that is not known. */
  ending: Ending | null;
  /** Nothing more will come of this session. */
  isOver?: boolean;
}

interface Circumstances {
  now: number;
  waitingAfter: number;
  /** When its workspace last ran `unblock`. */
  unblockedAt: number;
}

export function judge(sighting: Sighting, before: Seen, circumstances: Circumstances): Verdict {
  const { activity, session } = sighting;
  const { now } = circumstances;
  const lastHook = session?.at ?? 0;
  const closed = {
    seen: before,
    trouble: null,
    ending: dropped("its agent was closed"),
    isOver: now - lastHook > KEEP_CLOSED,
  };
  switch (activity.is) {
    case "unknown":
      return { seen: before, trouble: null, ending: null };
    case "idle":
      return { seen: { idleAt: now, movedAt: now }, trouble: null, ending: RESOLVED };
    case "busy":
      return { seen: { movedAt: now }, trouble: null, ending: RESOLVED };
    case "closed":
      return closed;
    case "waiting":
      return waiting(activity.ask, before, circumstances);
    case "failed":
      if (!session?.isUnattended) return failed(activity, circumstances);
      return died(`stopped on ${activity.failure}`, "script", before, circumstances);
    case "dead":
      if ((before.idleAt ?? 0) > lastHook) return closed;
      return died("died in mid-turn", session?.isUnattended ? "script" : lastHook, before, circumstances);
  }
}

function waiting(lastAsk: Ask | undefined, before: Seen, { now, waitingAfter }: Circumstances): Verdict {
  // An ask from before the agent was last seen moving has been answered, and this is another prompt.
  const ask = lastAsk && lastAsk.at >= (before.movedAt ?? 0) ? lastAsk : undefined;
  const since = ask?.at ?? before.waitingSince ?? now;
  const seen = { movedAt: before.movedAt, waitingSince: since };
  if (Math.max(0, now - since) < waitingAfter) return { seen, trouble: null, ending: RESOLVED };
  const words = !ask?.text
    ? "waits at a prompt"
    : ask.kind === "permission"
      ? `waits for permission to use ${ask.text}`
      : `asks: ${ask.text}`;
  const trouble: Trouble = { kind: "blocker", words, why: ask?.why, since, mark: markOf(ask?.kind ?? "dialog", since) };
  return { seen, trouble, ending: null };
}

function failed({ failure, at }: Extract<Activity, { is: "failed" }>, { now, unblockedAt }: Circumstances): Verdict {
  const seen = { idleAt: now, movedAt: now };
  if (unblockedAt > at) return { seen, trouble: null, ending: dropped("its workspace was unblocked") };
  const trouble: Trouble = { kind: "blocker", words: `stopped on ${failure}`, since: at, mark: markOf("failure", at) };
  return { seen, trouble, ending: null };
}

function died(words: string, occasion: number | string, before: Seen, { now, unblockedAt }: Circumstances): Verdict {
  const { diedAt = now } = before;
  const seen = { diedAt };
  const reason = unblockedAt > diedAt ? "its workspace was unblocked" : now - diedAt >= DAY && "a day has passed";
  if (reason) return { seen, trouble: null, ending: dropped(reason), isOver: true };
  return { seen, trouble: { kind: "death", words, since: diedAt, mark: markOf("death", occasion) }, ending: null };
}
