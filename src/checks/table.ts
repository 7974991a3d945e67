import { agents } from "./agents.ts";
import { blockers } from "./blockers.ts";
import { board } from "./board.ts";
import { ci } from "./ci/check.ts";
import { commands } from "./commands.ts";
import { reviews } from "./reviews.ts";
import { stale } from "./stale.ts";
import type { MachineCheck, RepoCheck } from "./types.ts";

export const CHECKS: (RepoCheck | MachineCheck)[] = [ci, reviews, blockers, stale, board, agents, commands];
