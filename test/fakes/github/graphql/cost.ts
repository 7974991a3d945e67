import {
  type DocumentNode,
  type FieldNode,
  type GraphQLSchema,
  getNamedType,
  getOperationAST,
  Kind,
  type SelectionSetNode,
  TypeInfo,
  valueFromASTUntyped,
  visit,
  visitWithTypeInfo,
} from "graphql";
import { FieldError, type Paging } from "./context.ts";

const MAX_PAGE = 100;
const MAX_NODES = 500_000;

/** A query's points: the product of parent page sizes, summed over its connections, over 100. Throws past a limit. */
export function costOf(schema: GraphQLSchema, document: DocumentNode, variables: Record<string, unknown>): number {
  const connections = connectionsIn(schema, document);
  let requests = 0;
  let nodes = 0;

  function walk(selections: SelectionSetNode | undefined, parents: number): void {
    for (const field of fieldsOf(document, selections)) {
      const values = argumentsOf(field, variables);
      let size = Array.isArray(values.ids) ? values.ids.length : 1;
      if (connections.has(field)) {
        size = pageSize(document, field, values);
        requests += parents;
        nodes += parents * size;
      }
      if (size > MAX_PAGE)
        throw new FieldError("ARGUMENT_LIMIT", `You may not provide more than ${MAX_PAGE} node ids.`);
      walk(field.selectionSet, parents * size);
    }
  }

  walk(getOperationAST(document)?.selectionSet, 1);
  if (nodes > MAX_NODES) {
    throw new FieldError("MAX_NODE_LIMIT_EXCEEDED", `This query requests up to ${nodes} possible nodes, over 500,000.`);
  }
  return Math.max(1, Math.round(requests / 100));
}

/** The fields that are selected, through any fragments. */
export function fieldsOf(document: Pick<DocumentNode, "definitions">, selections?: SelectionSetNode): FieldNode[] {
  return (selections?.selections ?? []).flatMap((selection) => {
    if (selection.kind === Kind.FIELD) return [selection];
    if (selection.kind === Kind.INLINE_FRAGMENT) return fieldsOf(document, selection.selectionSet);
    const fragments = document.definitions.filter((definition) => definition.kind === Kind.FRAGMENT_DEFINITION);
    return fieldsOf(document, fragments.find(({ name }) => name.value === selection.name.value)?.selectionSet);
  });
}

function connectionsIn(schema: GraphQLSchema, document: DocumentNode): Set<FieldNode> {
  const types = new TypeInfo(schema);
  const connections = new Set<FieldNode>();
  const Field = (field: FieldNode) => {
    if (getNamedType(types.getType())?.name.endsWith("Connection")) connections.add(field);
  };
  visit(document, visitWithTypeInfo(types, { Field }));
  return connections;
}

function argumentsOf(field: FieldNode, variables: Record<string, unknown>): Record<string, unknown> {
  const entries = field.arguments?.map(({ name, value }) => [name.value, valueFromASTUntyped(value, variables)]);
  return Object.fromEntries(entries ?? []);
}

function pageSize(document: DocumentNode, field: FieldNode, { first, last }: Paging): number {
  const where = `the \`${field.name.value}\` connection`;
  if (first != null && last != null) {
    throw new FieldError("INVALID_PAGINATION", `Passing both \`first\` and \`last\` to ${where} is not supported.`);
  }
  const size = first ?? last ?? undefined;
  const wantsItems = fieldsOf(document, field.selectionSet).some(({ name }) => /^(nodes|edges)$/.test(name.value));
  if (size === undefined && wantsItems) {
    throw new FieldError(
      "MISSING_PAGINATION_BOUNDARIES",
      `You must provide a \`first\` or \`last\` value to ${where}.`,
    );
  }
  if (size !== undefined && size > MAX_PAGE) {
    throw new FieldError("EXCESSIVE_PAGINATION", `Requesting ${size} records on ${where} exceeds the limit of 100.`);
  }
  return size ?? 0;
}
