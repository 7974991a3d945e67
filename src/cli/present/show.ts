import { describeView, show } from "../../app/show/show.ts";
import type { Shell } from "../shell.ts";

export async function printFinding(shell: Shell, id: string, options: { json?: boolean; untrusted?: boolean }) {
  const { terminal } = shell;
  const view = await show(shell, id, { untrusted: options.untrusted ?? terminal.interactive });
  if (options.json) terminal.json(view);
  else terminal.print(describeView(view));
}
