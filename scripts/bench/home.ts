import { seededRandom } from "../../test/fakes/faults.ts";
import { DAY, MINUTE } from "../../test/fakes/index.ts";
import type { Sandbox } from "../../test/support/sandbox.ts";

const WORKSPACES = 16;
const ENTRIES_A_DAY = 20;
const COMMON_WORDS = "the a to of in deploy staging cache token review flaky test migration queue login".split(" ");
const RARE_WORDS = 20_000;

/** A board on which sixteen workspaces have posted, one message in five to a single reader. */
export function fillBoard(box: Sandbox, messages: number): void {
  const random = seededRandom(1);
  const workspace = (index: number) => `app-${index % WORKSPACES}`;
  const lines = Array.from({ length: messages }, (_unused, index) => {
    const to = index % 5 === 0 ? workspace(index + 1) : undefined;
    const at = box.clock.ago((messages - index) * MINUTE);
    return JSON.stringify({
      v: 1,
      id: `e${index}`,
      at,
      type: "post",
      by: workspace(index),
      to,
      text: sentence(random),
    });
  });
  box.write("board/entries.jsonl", `${lines.join("\n")}\n`);
}

export function fillMemory(box: Sandbox, days: number): void {
  const random = seededRandom(2);
  for (let age = 0; age < days; age++) {
    const day = new Date(box.clock.ago(age * DAY)).toISOString().slice(0, 10);
    const entries = Array.from({ length: ENTRIES_A_DAY }, () => `- 09:30 [learning] ${sentence(random)}\n`);
    box.write(`agent/memory/${day}.md`, entries.join(""));
  }
}

/** As in real prose, a few words are everywhere and most are rare. */
function sentence(random: () => number): string {
  const word = () => {
    const rank = Math.floor(RARE_WORDS ** random()) - 1;
    return COMMON_WORDS[rank] ?? `term${rank.toString(36)}`;
  };
  return Array.from({ length: 14 }, word).join(" ");
}
