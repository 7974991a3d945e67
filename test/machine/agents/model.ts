import type { Reply } from "../../fakes/exchange.ts";
import { FakeServer } from "../../fakes/server.ts";

/** What the model does next: say something, call a tool, fail with an HTTP status, or never answer. */
export type Move =
  | { say: string; inputTokens?: number }
  | { tool: string; input: object; namespace?: string }
  | { status: number; message?: string }
  | { hang: true };

/** A model API whose answers the test writes. With no move left, it says "Done." */
export abstract class ScriptedModel extends FakeServer {
  /** The bodies of the requests that were a turn of the conversation, as opposed to one for its title. */
  // biome-ignore lint/suspicious/noExplicitAny: each API has its own shape, which tests assert on
  readonly turns: any[] = [];
  /** Which requests get the moves. By default those that offer tools; `claude -p --tools ""` offers none. */
  isTurn = (body) => body.tools?.length > 0;
  private moves: Move[] = [];

  /** Replaces the moves that are left. A failure repeats until then, since the programs retry. */
  will(...moves: Move[]): void {
    this.moves = moves;
  }

  /** Every text that the model was sent in the latest turn, which includes the conversation so far. */
  heard(): string {
    return texts(this.turns.at(-1)).join("\n");
  }

  protected async nextMove(body): Promise<Exclude<Move, { hang: true }>> {
    if (!this.isTurn(body)) return { say: "Done." };
    this.turns.push(body);
    const [move = { say: "Done." }] = this.moves;
    if (!("status" in move)) this.moves.shift();
    return "hang" in move ? new Promise(() => {}) : move;
  }
}

function texts(value): string[] {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(texts) : [];
}

export function eventStream(events: { type: string; [field: string]: unknown }[]): Reply {
  const body = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  return { status: 200, headers: { "content-type": "text/event-stream" }, body };
}
