import { readFileSync } from "node:fs";
import {
  buildClientSchema,
  type DocumentNode,
  executeSync,
  GraphQLError,
  type GraphQLFieldResolver,
  type GraphQLSchema,
  getOperationAST,
  getVariableValues,
  parse,
  validate,
} from "graphql";
import { SECOND } from "../../clock.ts";
import { json, type Reply, type Request } from "../../exchange.ts";
import type { Access } from "../access.ts";
import { graphqlLimit, MESSAGES, restError } from "../errors.ts";
import type { World } from "../world/world.ts";
import { type Context, FieldError, type Node } from "./context.ts";
import { costOf } from "./cost.ts";
import { queryNode } from "./query.ts";

const SCHEMA_FILE = new URL("../../../../node_modules/@octokit/graphql-schema/schema.json", import.meta.url);
const LATENCY = { query: 220, repo: 80, pull: 20 };
const TIME_LIMIT = 10 * SECOND;

let publishedSchema: GraphQLSchema | undefined;
const validDocuments = new Map<string, DocumentNode>();

export function answerGraphql(request: Request, world: World, access: Access): Reply & { cost: number } {
  if (access.graphql.remaining === 0) return { ...graphqlLimit(), cost: 0 };
  try {
    const { query, variables } = JSON.parse(request.body);
    return run(validDocument(query), variables ?? {}, { world, access, cost: 0, repos: new Set(), pulls: new Set() });
  } catch (error) {
    if (error instanceof SyntaxError) return { ...restError(400, "Problems parsing JSON"), cost: 0 };
    if (!(error instanceof GraphQLError || error instanceof FieldError)) throw error;
    return { ...json(200, { errors: [describeError(error)] }), cost: 0 };
  }
}

function run(document: DocumentNode, variableValues: Node, context: Context): Reply & { cost: number } {
  const definitions = getOperationAST(document)?.variableDefinitions ?? [];
  const variables = getVariableValues(schema(), definitions, variableValues);
  if (variables.errors) throw variables.errors[0];
  const cost = costOf(schema(), document, variables.coerced);
  if (cost > context.access.graphql.remaining) return { ...graphqlLimit(), cost: 0 };

  const rootValue = queryNode({ ...context, cost });
  const { data, errors } = executeSync({ schema: schema(), document, variableValues, rootValue, fieldResolver });
  const latency = LATENCY.query + LATENCY.repo * context.repos.size + LATENCY.pull * context.pulls.size;
  if (latency > TIME_LIMIT) {
    const timedOut = json(502, { data: null, errors: [{ message: MESSAGES.timeout }] });
    return { ...timedOut, latency: TIME_LIMIT, cost: cost * 2 };
  }
  return { ...json(200, { data, errors: errors?.map(describeError) }), latency, cost };
}

/** A field that the fake lacks is an error, so that it never passes for a null. */
const fieldResolver: GraphQLFieldResolver<Node, unknown> = (node, parameters, _context, info) => {
  const value = node[info.fieldName];
  if (value === undefined) throw new Error(`The fake GitHub has no ${info.parentType.name}.${info.fieldName}`);
  return typeof value === "function" ? value(parameters, info) : value;
};

function validDocument(query: string): DocumentNode {
  const known = validDocuments.get(query);
  if (known) return known;
  const document = parse(query);
  const [error] = validate(schema(), document);
  if (error) throw error;
  validDocuments.set(query, document);
  return document;
}

/** Loaded on first use, since most tests never ask. */
function schema(): GraphQLSchema {
  publishedSchema ??= buildClientSchema(JSON.parse(readFileSync(SCHEMA_FILE, "utf8")), { assumeValid: true });
  return publishedSchema;
}

function describeError(error: GraphQLError | FieldError): object {
  if (error instanceof FieldError) return { type: error.type, message: error.message };
  const { originalError, path, locations, message } = error;
  return { type: originalError instanceof FieldError ? originalError.type : undefined, path, locations, message };
}
