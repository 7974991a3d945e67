import { writeSync } from "node:fs";
import { post } from "../../src/app/board/messages.ts";
import { createContext } from "../../src/app/context.ts";

// Posts until it is killed, and prints the start of each message once the board has acknowledged it.
const [as, life] = process.argv.slice(2);
for (let turn = 0; turn < 500; turn++) {
  post(createContext(process.env), `${as} ${life} ${turn} ${"🚧".repeat((turn % 50) * 90)}.`, { as });
  writeSync(1, `${as} ${life} ${turn}\n`);
}
