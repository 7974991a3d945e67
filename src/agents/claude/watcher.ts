import { asRecord, asRecords, asText } from "../asks.ts";
import { isAlive, type Session } from "../sessions.ts";
import { lastEntries } from "../transcript.ts";
import type { Activity, Run, Sighting, Watcher } from "../types.ts";
import { failureText } from "./dialect.ts";

/** A session is listed a moment after its first hook. */
const TIME_TO_BE_LISTED = 15_000;
const PRESSING: Activity["is"][] = ["waiting", "unknown", "busy", "failed", "idle"];

interface Listed {
  sessionId: string;
  cwd: string;
  status: unknown;
  waitingFor: unknown;
}

/** No hook tells of a denial, of Esc or of a kill. So the listing says what an agent does, and its hooks add detail. */
export const look: Watcher["look"] = async (run, readSessions, now) => {
  const listing = run ? await list(run) : [];
  const sessions = readSessions();
  const listedAs = (id: string, session?: Session) =>
    mostPressing(listing.filter(({ sessionId }) => sessionId === id).map((listed) => activityOf(listed, session)));
  const known = sessions.map(
    (session): Sighting => ({
      id: session.id,
      session,
      activity: listedAs(session.id, session) ?? whenUnlisted(session, now),
    }),
  );
  const folders = new Map(listing.map(({ sessionId, cwd }) => [sessionId, cwd]));
  const others = [...folders].flatMap(([id, cwd]) => {
    const activity = !sessions.some((session) => session.id === id) && listedAs(id);
    return activity ? { id, cwd, activity } : [];
  });
  return [...known, ...others];
};

/** `claude --continue` opens one session in a second window, and an idle one must not hide the other. */
function mostPressing(activities: Activity[]): Activity | undefined {
  return PRESSING.flatMap((state) => activities.filter(({ is }) => is === state))[0];
}

async function list(run: Run): Promise<Listed[]> {
  const printed = await run("agents", "--json");
  try {
    return JSON.parse(printed).map(({ sessionId, cwd, status, waitingFor }: Partial<Listed>) => {
      if (typeof sessionId !== "string" || typeof cwd !== "string") throw new Error();
      return { sessionId, cwd, status, waitingFor };
    });
  } catch {
    throw new Error('"claude agents --json" printed something that heartbeat does not know');
  }
}

function activityOf({ status, waitingFor }: Listed, session?: Session): Activity {
  if (status === "busy") return { is: "busy" };
  // A menu that the person left open between turns holds nothing up.
  const isInMenu = status === "waiting" && waitingFor === "dialog open" && session?.state !== "working";
  if (status === "idle" || isInMenu) return session?.failure ? failed(session.failure) : { is: "idle" };
  if (status !== "waiting") return { is: "unknown", why: `it gives the unknown status ${JSON.stringify(status)}` };
  const ask = session?.ask;
  const isShown = waitingFor === (ask?.kind === "permission" ? "permission prompt" : "input needed");
  return { is: "waiting", ask: isShown ? ask : undefined };
}

function whenUnlisted(session: Session, now: number): Activity {
  const { state, failure, at } = session;
  if (!isAlive(session)) return whenGone(session);
  if (failure) return failed(failure);
  if (state !== "working") return { is: "idle" };
  return now - at < TIME_TO_BE_LISTED
    ? { is: "busy" }
    : { is: "unknown", why: "it does not list an agent that is at work" };
}

function failed({ text, at }: { text: string; at: number }): Activity {
  return { is: "failed", failure: text, at };
}

function whenGone(session: Session): Activity {
  const { state, isUnattended, at } = session;
  if (state !== "working" && !isUnattended) return { is: "closed" };
  const { error, isApiErrorMessage, message, timestamp } = lastMessage(session);
  const [text] = asRecords(asRecord(message).content).flatMap((block) => asText(block.text) ?? []);
  // A script's run exits without waiting for the hook that tells of an error.
  if (isUnattended && isApiErrorMessage) return failed({ text: failureText(error, text), at });
  // The person may have pressed Esc, and closed the window before anyone saw the agent idle.
  const wasStopped = text?.startsWith("[Request interrupted") && Date.parse(String(timestamp)) >= at;
  return { is: state === "working" && !wasStopped ? "dead" : "closed" };
}

function lastMessage({ transcript = "" }: Session): Record<string, unknown> {
  try {
    return lastEntries(transcript).findLast(({ type }) => type === "user" || type === "assistant") ?? {};
  } catch {
    return {};
  }
}
