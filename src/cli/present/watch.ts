import { type Turn, watch } from "../../app/watch.ts";
import { renderScreen } from "../../channels/terminal.ts";
import { explain } from "../../system/errors.ts";
import { printable } from "../../system/text.ts";
import type { Shell } from "../shell.ts";

/** Prints a line for each message, and a fault only when it is not the same as the last. */
export async function printWatch(shell: Shell): Promise<void> {
  const { terminal } = shell;
  const stopping = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stopping.abort());
  let lastFault: string | null = null;
  for await (const turn of watch(shell, stopping.signal)) {
    const fault = faultOf(turn);
    if (fault && fault !== lastFault) terminal.warn(printable(`heartbeat: ${fault}`));
    lastFault = fault;
    if (!("result" in turn)) continue;
    const { json, layout } = turn.result;
    if (json.delivery === "off") terminal.print(renderScreen(layout, terminal));
    if (json.delivery === "sent") terminal.print(`${new Date(shell.now()).toISOString()} ${layout.headline}`);
  }
}

function faultOf(turn: Turn): string | null {
  if ("error" in turn) return explain(turn.error);
  const { fault, json, unsent } = turn.result;
  if (fault) return explain(fault);
  return json.delivery === "failed" ? `The message was not delivered. ${unsent}` : null;
}
