// Kills the process at step SANDBOX_KILL_AT_STEP, counted from 1. A step is the moment before a change to the disk,
// the middle of a `writeFile`, the moment before an HTTP request, or the moment its reply arrives.
import { subscribe } from "node:diagnostics_channel";
import { writeSync } from "node:fs";
import { interceptWrites, openWithoutWriting } from "./writes.js";

let stepsLeft = Number(process.env.SANDBOX_KILL_AT_STEP);
delete process.env.SANDBOX_KILL_AT_STEP;

function step(name, lastAct = () => {}) {
  if (--stepsLeft !== 0) return;
  lastAct();
  writeSync(2, `Killed ${name}\n`);
  process.kill(process.pid, "SIGKILL");
}

const endOfPath = ({ request }) => request.path.split("?")[0].split("/").at(-1);

subscribe("http.client.request.start", (event) => step(`before asking ${endOfPath(event)}`));
subscribe("http.client.response.finish", (event) => step(`at the reply to ${endOfPath(event)}`));
await interceptWrites((operation, parameters) => {
  step(`before ${operation} ${parameters[0]}`);
  if (operation === "writeFile")
    step(`inside writeFile ${parameters[0]}`, () => openWithoutWriting(operation, parameters));
});
