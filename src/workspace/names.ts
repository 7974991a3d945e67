import { basename } from "node:path";
import { oneLine } from "../system/text.ts";
import { isClone } from "./clones.ts";

/** What the person is called on the board, and so no workspace is. */
export const OWNER = "owner";

export function meansOwner(name: string): boolean {
  return comparable(name).replace(/^the-/, "") === OWNER;
}

/** A name as it is, and a clone by its folder. */
export function plainName(id: string): string {
  return oneLine(isClone(id) ? basename(id) || id : id);
}

/** The name to show for each id. Clones that share one get as much of their paths as tells them apart: `work/app`. */
export function shownNames(ids: readonly string[]): Map<string, string> {
  const answering = new Map<string, number>();
  for (const name of ids.flatMap(possibleNames).map(comparable)) answering.set(name, (answering.get(name) ?? 0) + 1);
  const isUnique = (name: string) => answering.get(comparable(name)) === 1 && !meansOwner(name);
  const shownName = (id: string) => possibleNames(id).find(isUnique) ?? id;
  return new Map(ids.map((id) => [id, oneLine(shownName(id))]));
}

/** Whether `name`, as someone typed it, can mean this workspace. */
export function answersTo(id: string, name: string): boolean {
  return possibleNames(id).some((possible) => comparable(possible) === comparable(name));
}

/** The ids that `name` can mean. A workspace that was given that name goes before clones in such a folder. */
export function matching(ids: readonly string[], name: string): string[] {
  if (ids.includes(name)) return [name];
  const matches = ids.filter((id) => answersTo(id, name));
  const named = matches.filter((id) => !isClone(id));
  return named.length > 0 ? named : matches;
}

/** Shortest first: `app`, `work/app`, `/work/app`. */
function possibleNames(id: string): string[] {
  if (!isClone(id)) return [id];
  const folders = id.split("/");
  return folders.map((_, index) => folders.slice(-index - 1).join("/"));
}

/** A hyphen stands for a space, because `/tell` takes the name as one word. */
function comparable(name: string): string {
  return oneLine(name).normalize().toLowerCase().replaceAll(" ", "-");
}
