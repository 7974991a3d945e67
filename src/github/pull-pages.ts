import { openPulls, type PullNode } from "./connections.ts";
import { isFault } from "./faults.ts";
import { type Graph, type Page, SMALL_PAGE } from "./graph.ts";
import { type Hints, largestPage } from "./hints.ts";

type PullPage = Page<PullNode>;

/** Reads a repository's open pull requests past the first page: all at once, from the cursors of the last beat. */
export class PullPages {
  private readonly sentAhead: Promise<({ after: string; page: PullPage } | null)[]>;
  private readonly sentAbout: string | undefined;

  constructor(
    private readonly graph: Graph,
    private readonly hints: Hints,
    private readonly now: number,
  ) {
    const { id, cursors = [] } = hints.laterPages ?? {};
    this.sentAbout = id;
    // One that fails leaves a gap, which `after` asks for again.
    const ask = async (after: string) => ({ after, page: await this.ask(id ?? "", after) });
    this.sentAhead = Promise.all(cursors.map((cursor) => ask(cursor).catch(() => null)));
  }

  /** Every pull request from `first` on. A page is used only where it joins the one before it without a gap. */
  async after(id: string, first: PullPage): Promise<PullNode[]> {
    // The name may have passed to another repository.
    const spare = first.next && id === this.sentAbout ? (await this.sentAhead).filter((each) => each !== null) : [];
    const pages: PullPage[] = [];
    const pulls = new Map<string, PullNode>();
    const cursors = new Set<string>();
    for (let page = first; ; ) {
      const { next, nodes } = page;
      pages.push(page);
      for (const node of nodes) pulls.set(node.id, node);
      if (!next) break;
      // The next beat's first page will be as large as it may be, and the others should follow on from it.
      const size = largestPage(this.hints);
      if (pulls.size >= size) cursors.add(next);
      const holdsLast = (other: PullPage) => other.nodes.some((node) => node.id === nodes.at(-1)?.id);
      const index = spare.findLastIndex((other) => other.after === next || holdsLast(other.page));
      page = spare.splice(0, index + 1).at(-1)?.page ?? (await this.ask(id, next, size - (pulls.size % size)));
    }
    this.graph.noteHoles(openPulls, pages, pulls.size);
    this.hints.laterPages = { id, cursors: [...cursors] };
    return [...pulls.values()];
  }

  private async ask(id: string, after: string, size = largestPage(this.hints)): Promise<PullPage> {
    try {
      return await this.graph.page(id, openPulls, size, after);
    } catch (error) {
      if (!isFault(error, "too-heavy") || size <= SMALL_PAGE) throw error;
      const page = await this.graph.page(id, openPulls, SMALL_PAGE, after);
      this.hints.heavyAt = this.now;
      return page;
    }
  }
}
