import { blockers } from "./blockers.ts";
import { ci } from "./ci/check.ts";
import { commands } from "./commands.ts";
import { reviews } from "./reviews.ts";
import { stale } from "./stale.ts";
import type { MachineCheck, RepoCheck } from "./types.ts";

/** Run on every repository. */
export const REPO_CHECKS: RepoCheck[] = [ci, reviews, blockers, stale];

/** Run once a beat, on this machine. */
export const MACHINE_CHECKS: MachineCheck[] = [commands];
