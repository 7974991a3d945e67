import * as z from "zod";
import type { Context } from "../app/context.ts";

export interface Tool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  description: string;
  input: z.ZodObject<Shape>;
  isReadOnly?: boolean;
  /** Its context's `cwd` is the clone that the client works in. */
  actsAsWorkspace?: boolean;
  run(context: Context, input: z.infer<z.ZodObject<Shape>>): Promise<string>;
}

// Operations are loaded by the first call that needs them, so that a client's start does not wait for them.
const board = () => import("./board.ts");
const findings = () => import("./findings.ts");
const memory = () => import("./memory.ts");

const NO_INPUT = z.strictObject({});

export const TOOLS = {
  status: tool({
    description: "What the last beat found open: failing CI, review feedback, blockers, and what could not be checked.",
    input: NO_INPUT,
    isReadOnly: true,
    run: async (context) => (await findings()).status(context),
  }),
  show: tool({
    description: "What is needed to fix one finding: the failing lines of its log, or its review threads.",
    input: z.strictObject({ id: z.string().describe("A finding's id, as `status` gives it") }),
    isReadOnly: true,
    run: async (context, { id }) => (await findings()).show(context, id),
  }),
  workspaces: tool({
    description: "Which agents on this machine are working on what, and which are blocked.",
    input: NO_INPUT,
    isReadOnly: true,
    run: async (context) => (await board()).workspaces(context),
  }),
  inbox: tool({
    description: "Your unread messages: the owner's answers, your findings and other agents' posts. Marks them read.",
    input: NO_INPUT,
    actsAsWorkspace: true,
    run: async (context) => (await board()).inbox(context),
  }),
  claim: tool({
    description: "Take work before you start on it. If another workspace has it, you are told which.",
    input: z.strictObject({ work: z.string().describe("Such as #14, acme/app#14, a link, or a few words") }),
    actsAsWorkspace: true,
    run: async (context, { work }) => (await board()).claim(context, work),
  }),
  done: tool({
    description: "Release all your claims and your blocker, or only the claim that `text` names.",
    input: z.strictObject({ text: z.string().optional().describe("The claimed work, or the result, for the owner") }),
    actsAsWorkspace: true,
    run: async (context, { text }) => (await board()).done(context, text),
  }),
  block: tool({
    description: "Ring the owner, when you cannot go on without a person. The answer comes to your inbox.",
    input: z.strictObject({ reason: z.string().describe("What you need") }),
    actsAsWorkspace: true,
    run: async (context, { reason }) => (await board()).block(context, reason),
  }),
  unblock: tool({
    description: "Clear your blocker, once you can go on.",
    input: NO_INPUT,
    actsAsWorkspace: true,
    run: async (context) => (await board()).unblock(context),
  }),
  post: tool({
    description: "Tell all other workspaces, one of them, or the owner.",
    input: z.strictObject({
      text: z.string(),
      to: z.string().optional().describe("A workspace's name, or `owner`. By default, all other workspaces"),
    }),
    actsAsWorkspace: true,
    run: async (context, { text, to }) => (await board()).post(context, text, to),
  }),
};

export const MEMORY_TOOLS = {
  memory_add: tool({
    description: "Remember a decision, a lesson or a mistake, with its reason.",
    input: z.strictObject({
      text: z.string(),
      kind: z.enum(["decision", "learning", "error"]).optional(),
      permanent: z.boolean().optional().describe("It will still matter in a year"),
    }),
    run: async (context, entry) => (await memory()).add(context, entry),
  }),
  memory_search: tool({
    description: "Find what was remembered, the best match first.",
    input: z.strictObject({ query: z.string().describe("A few words") }),
    isReadOnly: true,
    run: async (context, { query }) => (await memory()).search(context, query),
  }),
};

/** Gives `run` the type of its input. */
function tool<Shape extends z.ZodRawShape>(definition: Tool<Shape>): Tool {
  return definition as Tool;
}
