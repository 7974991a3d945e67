import { expect, test } from "vitest";
import { watching } from "../app/watching.ts";

test("a task that keeps failing for one reason is named in the same words, and so is news once", async () => {
  const { box, beat } = await watching({ model: { command: ["absent"] } });
  box.write("agent/HEARTBEAT.md", "## Mail\nwhen: every heartbeat\ndo: think\n\nLook at it.\n");
  await beat();
  for (const { message } of [await beat(), await beat()]) expect(message).toContain("(Mail): it failed at 09:30.");
});
