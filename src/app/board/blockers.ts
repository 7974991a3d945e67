import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { diskOf, findClone, isClone } from "../../workspace/clones.ts";
import { findEntry } from "../../workspace/entries.ts";
import type { Reference } from "../../workspace/format.ts";
import { parseReference } from "../../workspace/reference.ts";
import type { Context } from "../context.ts";
import { storable } from "../input.ts";
import { type Acting, openBoard } from "./open.ts";

const LOOK_EVERY = 250;

export interface Blocked {
  name: string;
  on: Reference | undefined;
}

export interface Unblocked {
  name: string;
  wasBlocked: boolean;
}

export type Awaited =
  /** Call `accept` once the text has been shown: it marks it read, and unblocks. */
  | { outcome: "answered"; text: string; accept(): void }
  /** `cleared`: the blocker ended in another way. `silence`: it stands. */
  | { outcome: "cleared" | "silence" };

export function block(context: Context, typed: string, options: Acting & { on?: string } = {}): Blocked {
  const text = oneLine(storable(context, "reason", typed));
  const on = options.on === undefined ? undefined : requireReference(options.on, findClone(context.cwd));
  const { board, by } = openBoard(context, options);
  // Saying the same again is not news, and does not restart the wait, unless the owner's answer did not help.
  const raised = board.member(by)?.blocker;
  const isSame = raised?.reason === text && raised.on?.repo === on?.repo && raised.on?.number === on?.number;
  if (!isSame || raised.isAnswered) board.record({ type: "block", by, text, on, disk: diskOf(by) }, context.now());
  return { name: board.nameOf(by), on };
}

/** It is recorded without a blocker too, since it also ends the report of an agent that died there. */
export function unblock(context: Context, options: Acting = {}): Unblocked {
  const { board, by } = openBoard(context, options);
  const member = board.member(by);
  const wasBlocked = Boolean(member?.blocker);
  if (member || isClone(by)) board.record({ type: "unblock", by }, context.now());
  return { name: board.nameOf(by), wasBlocked };
}

/** Waits up to `duration` for the owner to answer this workspace's blocker. */
export async function awaitAnswer(context: Context, duration: number, options: Acting = {}): Promise<Awaited> {
  const { board, by } = openBoard(context, options);
  const deadline = context.now() + duration;
  while (true) {
    const blocker = board.member(by)?.blocker;
    if (!blocker) return { outcome: "cleared" };
    const answer = blocker.answer && findEntry(context.home, blocker.answer);
    if (answer && answer.type === "tell") {
      const accept = () => {
        board.record({ type: "read", by, ids: [answer.id] }, context.now());
        if (board.member(by)?.blocker?.id === blocker.id) board.record({ type: "unblock", by }, context.now());
      };
      return { outcome: "answered", text: answer.text, accept };
    }
    if (context.now() >= deadline) return { outcome: "silence" };
    await sleep(LOOK_EVERY);
    board.catchUp();
  }
}

function requireReference(typed: string, clone: string): Reference {
  const reference = parseReference(typed, clone);
  if (reference) return reference;
  throw new UserError(`--on is "${oneLine(typed)}", which is not an issue or a pull request.`, {
    mend: "Write one like acme/app#23, or paste its link.",
  });
}
