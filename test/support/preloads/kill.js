// Kills the process at step SANDBOX_KILL_AT_STEP, counted from 1. A step is the moment before a change to the disk,
// the middle of a `writeFile`, the moment before a request of node:http, or the moment its reply arrives.
const { subscribe } = require("node:diagnostics_channel");
const { writeSync } = require("node:fs");
const { ClientRequest } = require("node:http");
const { interceptWrites, openWithoutWriting } = require("./writes.js");

let stepsLeft = Number(process.env.SANDBOX_KILL_AT_STEP);
delete process.env.SANDBOX_KILL_AT_STEP;

function step(name, lastAct = () => {}) {
  if (--stepsLeft !== 0) return;
  lastAct();
  writeSync(2, `Killed ${name}\n`);
  process.kill(process.pid, "SIGKILL");
}

const endOfPath = (request) => request.path.split("?")[0].split("/").at(-1);

// Node's own event for the start of a request comes only once it has been written.
ClientRequest.prototype.end = new Proxy(ClientRequest.prototype.end, {
  apply(end, request, parameters) {
    step(`before asking ${endOfPath(request)}`);
    return Reflect.apply(end, request, parameters);
  },
});
subscribe("http.client.response.finish", ({ request }) => step(`at the reply to ${endOfPath(request)}`));
interceptWrites((operation, parameters) => {
  step(`before ${operation} ${parameters[0]}`);
  if (operation === "writeFile")
    step(`inside writeFile ${parameters[0]}`, () => openWithoutWriting(operation, parameters));
});
