import { dropped, type Ending, RESOLVED } from "../ledger/types.ts";
import { DAY, SECOND } from "../system/duration.ts";
import { markOf } from "./marks.ts";
import type { Ask } from "./sessions.ts";
import type { Activity, Sighting } from "./types.ts";

/** So long a closed session still marks its clone as one where an agent works. */
const KEEP_CLOSED = 7 * DAY;

/** A program's listing and its hooks tell of one change at slightly different times. */
const TIME_TO_AGREE = 2 * SECOND;

/** What earlier looks saw of a session, beyond what its hooks tell. A hook is named by its time. */
export interface Seen {
  /** The hook after which it was found idle. */
  idleAfter?: number;
  /** The hook after which it was found at no prompt. */
  movedAfter?: number;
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
  const after = now - lastHook > TIME_TO_AGREE ? lastHook : undefined;
  switch (activity.is) {
    case "unknown":
      return { seen: before, trouble: null, ending: null };
    case "idle":
      return { seen: { idleAfter: after, movedAfter: after }, trouble: null, ending: RESOLVED };
    case "busy":
      return { seen: { movedAfter: after }, trouble: null, ending: RESOLVED };
    case "closed":
      return closed;
    case "waiting":
      return waiting(activity.ask, before, circumstances);
    case "failed":
      if (!session?.isUnattended) return failed(activity, circumstances);
      return died(`stopped on ${activity.failure}`, "script", before, circumstances);
    case "dead":
      if (before.idleAfter === lastHook) return closed;
      return died("died in mid-turn", session?.isUnattended ? "script" : lastHook, before, circumstances);
  }
}

function waiting(lastAsk: Ask | undefined, before: Seen, { now, waitingAfter }: Circumstances): Verdict {
  // An ask from before the agent was last seen moving has been answered, and this is another prompt.
  const ask = lastAsk?.at === before.movedAfter ? undefined : lastAsk;
  const since = ask?.at ?? before.waitingSince ?? now;
  const seen = { movedAfter: before.movedAfter, waitingSince: since };
  if (Math.max(0, now - since) < waitingAfter) return { seen, trouble: null, ending: RESOLVED };
  const words = !ask?.text
    ? "waits at a prompt"
    : ask.kind === "permission"
      ? `waits for permission to use ${ask.text}`
      : `asks: ${ask.text}`;
  const trouble: Trouble = { kind: "blocker", words, why: ask?.why, since, mark: markOf(ask?.kind ?? "dialog", since) };
  return { seen, trouble, ending: null };
}

function failed({ failure, at }: Extract<Activity, { is: "failed" }>, { unblockedAt }: Circumstances): Verdict {
  const seen = {};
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
