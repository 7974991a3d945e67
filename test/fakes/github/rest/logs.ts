import type { RepoRoute } from "./call.ts";

export const logRoutes: RepoRoute[] = [];
