import type { ZodType } from "zod";
import { DAY } from "../system/duration.ts";
import type { GitHub } from "./client.ts";
import { GitHubError, isFault } from "./faults.ts";
import { parseReply } from "./replies.ts";
import type { Reply } from "./transport.ts";

export const PAGE_SIZE = 100;
const KEPT_THROUGH_FAULTS = 7 * DAY;

/** A REST address below the reader's root, and what is taken from its reply. A schema that allows null takes a 404. */
export interface Resource<T> {
  path: string;
  schema: ZodType<T>;
}

/** A 404 is given, not thrown, since it can be an answer. */
type Answer = Reply | GitHubError;

/** As the methods of those names; a number is the `maxAge` of `recall`. */
export type Freshness = "once" | "watch" | number;

interface Content {
  etag?: string;
  value: unknown;
  /** Its Link header names a next page. */
  hasNext: boolean;
}

interface Kept extends Content {
  askedAt: number;
  /** It will probably be wanted again, so the next beat asks for it first thing. */
  watched: boolean;
}

export type KeptReplies = Record<string, Kept>;

export function resource<T>(
  path: string,
  parameters: Record<string, string | number | undefined>,
  schema: ZodType<T>,
): Resource<T> {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined);
  const query = new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)]));
  return { path: given.length > 0 ? `${path}?${query}` : path, schema };
}

/** A branch's or a file's name as part of an address. */
export function encodePath(name: string): string {
  return name.split("/").map(encodeURIComponent).join("/");
}

/** For a request that is sent now and awaited later, or never. */
export function ahead<T>(request: Promise<T>): Promise<T> {
  request.catch(() => {});
  return request;
}

/** Reads below one root, such as a repository, for one beat. What has not changed since the last costs no quota. */
export class Reader {
  private readonly sentAhead = new Map<string, Promise<Answer>>();
  private readonly refreshed = new Map<string, Promise<Kept>>();
  private readonly used: KeptReplies = {};
  private hasFailed = false;

  constructor(
    private readonly github: GitHub,
    private readonly place: { owner: string; root: string },
    private readonly kept: KeptReplies,
    private readonly now: number,
  ) {}

  /** Sends at once what the last beat watched, so that a quiet beat is a single round trip. */
  askAhead(): void {
    for (const [path, { watched, etag }] of Object.entries(this.kept)) {
      if (watched) this.sentAhead.set(path, ahead(this.request(path, etag)));
    }
  }

  /** For what is wanted one time only. */
  async once<T>(resource: Resource<T>): Promise<T> {
    return (await this.read("once", resource)).value as T;
  }

  /** For what must be current on every beat. */
  async watch<T>(resource: Resource<T>): Promise<T> {
    return (await this.read("watch", resource)).value as T;
  }

  /** For what may be up to `maxAge` old. */
  async recall<T>(resource: Resource<T>, maxAge: number): Promise<T> {
    return (await this.read(maxAge, resource)).value as T;
  }

  /** Whether its reply will be from the start of the beat. */
  wasAskedAhead({ path }: Resource<unknown>): boolean {
    return this.sentAhead.has(path);
  }

  /** Every page of a list that comes `PAGE_SIZE` at a time. */
  async pages<Item>(freshness: Freshness, pageAt: (page: number) => Resource<Item[]>): Promise<Item[]> {
    const items: Item[] = [];
    for (let page = 1; ; page++) {
      const { value, hasNext } = await this.read(freshness, pageAt(page));
      const onPage = value as Item[];
      items.push(...onPage);
      // A short page need not be the last, and a full one can gain a successor under the same ETag.
      if (!hasNext && onPage.length < PAGE_SIZE) return items;
    }
  }

  /** Stands for the token that it reads with, and gives nothing of it away. */
  async tokenFingerprint(): Promise<string> {
    return (await this.github.tokenFor(this.place.owner)).fingerprint;
  }

  /** What to keep for the next beat: what this one used and, if it was cut short, what it might have. */
  toKeep(): KeptReplies {
    const spared = Object.entries(this.hasFailed ? this.kept : {});
    const recent = spared.filter(([, { askedAt }]) => this.now - askedAt < KEPT_THROUGH_FAULTS);
    return { ...Object.fromEntries(recent), ...this.used };
  }

  private async read(freshness: Freshness, resource: Resource<unknown>): Promise<Content> {
    const { path, schema } = resource;
    if (freshness === "once") return this.noteFailure(async () => contentOf(await this.request(path), schema));
    const kept = this.kept[path];
    if (freshness !== "watch" && kept && Math.abs(this.now - kept.askedAt) < freshness) {
      this.used[path] ??= { ...kept, watched: false };
      return kept;
    }
    const entry = await this.refresh(resource);
    if (freshness === "watch") entry.watched = entry.etag !== undefined;
    return entry;
  }

  private refresh(resource: Resource<unknown>): Promise<Kept> {
    const entry = this.refreshed.get(resource.path) ?? this.noteFailure(() => this.revalidate(resource));
    this.refreshed.set(resource.path, entry);
    return entry;
  }

  private async revalidate({ path, schema }: Resource<unknown>): Promise<Kept> {
    const kept = this.kept[path];
    const answer = await (this.sentAhead.get(path) ?? this.request(path, kept?.etag));
    // A whole reply is many times the size of what is taken from it.
    this.sentAhead.delete(path);
    const isUnchanged = !(answer instanceof GitHubError) && answer.status === 304;
    const content = kept && isUnchanged ? kept : contentOf(answer, schema);
    this.used[path] = { ...content, askedAt: this.now, watched: false };
    return this.used[path];
  }

  private async request(path: string, etag?: string): Promise<Answer> {
    try {
      return await this.github.get(this.place.owner, this.place.root + path, etag);
    } catch (error) {
      if (error instanceof GitHubError && isFault(error, "not-found")) return error;
      throw error;
    }
  }

  private async noteFailure<T>(read: () => Promise<T>): Promise<T> {
    try {
      return await read();
    } catch (error) {
      this.hasFailed = true;
      throw error;
    }
  }
}

function contentOf(answer: Answer, schema: ZodType): Content {
  if (answer instanceof GitHubError) {
    if (!schema.safeParse(null).success) throw answer;
    return { value: null, hasNext: false };
  }
  const { etag, link = "" } = answer.headers;
  return { etag, value: parseReply(schema, answer.data), hasNext: link.includes('rel="next"') };
}
