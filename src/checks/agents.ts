import { allEnded, RESOLVED } from "../ledger/types.ts";
import type { MachineCheck } from "./types.ts";

export const agents: MachineCheck = {
  name: "blockers",
  on: "machine",
  parts: () => [],
  run: async () => allEnded(RESOLVED),
};
