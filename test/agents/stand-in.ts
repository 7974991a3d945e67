import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { inspectIn } from "../checks/watch.ts";
import { sandbox } from "../support/index.ts";

export const QUESTION = {
  tool_name: "AskUserQuestion",
  tool_input: { questions: [{ question: "Which database?", options: [{ label: "SQLite" }, { label: "Postgres" }] }] },
};

/** A connected stand-in for `program`, which notes its calls and prints what `lists` was given. */
export async function connectedTo(program, config = {}) {
  const box = await sandbox({ config: { repos: [], ...config } });
  const clone = await box.clone("app");
  const [calls, listing] = ["calls", "listing"].map((name) => box.write(join(box.root, name), ""));
  box.program(program, `echo "$*" >> ${calls}; cat ${listing}`);
  const lists = (value) => box.write(listing, typeof value === "string" ? value : JSON.stringify(value));
  lists([]);
  await box.run(["connect", program]);

  /** A session with a real process, whose hooks the test runs. */
  function agent(id = "first", env = {}) {
    const child = spawn("sleep", ["600"]);
    onTestFinished(() => void child.kill());
    const transcript = box.write(join(box.root, `${id}.jsonl`), "");
    const hook = (event, fields = {}, role = "note") =>
      box.run(["hook", program, ...role.split(" ")], {
        input: JSON.stringify({
          session_id: id,
          cwd: clone,
          transcript_path: transcript,
          hook_event_name: event,
          ...fields,
        }),
        env: { CLAUDE_PID: String(child.pid), ...env },
      });
    return {
      hook,
      is: (status, waitingFor = undefined) => lists([{ sessionId: id, cwd: clone, status, waitingFor }]),
      writes: (...entries) =>
        box.write(transcript, box.read(transcript) + entries.map((entry) => `${JSON.stringify(entry)}\n`).join("")),
      async dies() {
        child.kill();
        await once(child, "exit");
        lists([]);
      },
    };
  }

  async function beat(after = 0) {
    box.clock.advance(after);
    const seen = await inspectIn(box);
    const ended = seen.ended.map(({ dropped }) => dropped ?? "resolved");
    return { ...seen, ended, details: seen.findings.map(({ detail }) => detail) };
  }

  return { box, clone, agent, lists, beat, calls: () => box.read(calls).split("\n").filter(Boolean) };
}
