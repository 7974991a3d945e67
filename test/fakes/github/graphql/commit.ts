import type { GraphQLResolveInfo } from "graphql";
import type { CheckRun, Commit, Status } from "../world/commit.ts";
import { progress } from "../world/run.ts";
import { timestamp } from "../world/world.ts";
import { type Context, connection, type Node, need, type Paging } from "./context.ts";
import { fieldsOf } from "./cost.ts";

export function commitNode(context: Context, commit: Commit): Node {
  return {
    __typename: "Commit",
    oid: commit.sha,
    url: `${commit.repo.url}/commit/${commit.sha}`,
    committedDate: timestamp(commit.createdAt),
    statusCheckRollup: rollupField(context, commit),
    status: () => {
      need(context, "statuses");
      const state = commit.statusState();
      return state && { state, contexts: [...commit.statuses.values()].map(statusNode) };
    },
  };
}

/** Asking for `contexts` needs the right to read checks, and makes `state` count superseded runs. */
export function rollupField(context: Context, commit: Commit) {
  return (_parameters: unknown, { fieldNodes, fragments }: GraphQLResolveInfo): Node | null => {
    need(context, "rollups");
    const definitions = Object.values(fragments);
    const selected = fieldNodes.flatMap(({ selectionSet }) => fieldsOf({ definitions }, selectionSet));
    const superseded = selected.some(({ name }) => name.value === "contexts");
    const state = commit.rollupState({ superseded });
    const contexts = (paging: Paging) => {
      need(context, "checks");
      const checks = commit.checkRuns({ superseded }).map(checkRunNode);
      return connection([...checks, ...[...commit.statuses.values()].map(statusNode)], paging, (node) => node);
    };
    return state ? { state, contexts } : null;
  };
}

function statusNode({ context, state, url, at }: Status): Node {
  return { __typename: "StatusContext", context, state: state.toUpperCase(), targetUrl: url, createdAt: timestamp(at) };
}

function checkRunNode({ name, outcome, app, url }: CheckRun): Node {
  const { status, conclusion } = progress(outcome);
  return {
    __typename: "CheckRun",
    name,
    status: status.toUpperCase(),
    conclusion: conclusion?.toUpperCase() ?? null,
    url,
    detailsUrl: url,
    checkSuite: { app: { slug: app, name: app } },
  };
}
