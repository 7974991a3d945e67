import type { Place } from "./places.ts";

/** What in a place a finding is about: a workflow's id, other CI services, or runs that await approval. */
export type Topic = number | "external" | "approval";

/** `ref:main:42`, `pull:7:external`, `merged:7:42`. Ids and mutes depend on these. */
export function keyOf(place: Place, topic: Topic): string {
  return "pull" in place ? `${place.kind}:${place.pull.number}:${topic}` : refKey(place.name, topic);
}

export function refKey(name: string, topic: Topic): string {
  return `ref:${name}:${topic}`;
}

/** `name` is a ref's name, which cannot hold a colon, or a pull request's number. */
export function parseKey(key: string): { kind: string; name: string; topic: Topic } {
  const [kind = "", name = "", topic = ""] = key.split(":");
  return { kind, name, topic: topic === "external" || topic === "approval" ? topic : Number(topic) };
}
