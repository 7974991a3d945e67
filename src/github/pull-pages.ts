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
    const pages = [first];
    for (let page = first; page.next; pages.push(page)) {
      const { next, nodes } = page;
      const holdsLast = (other: PullPage) => other.nodes.some((node) => node.id === nodes.at(-1)?.id);
      const index = spare.findLastIndex((other) => other.after === next || holdsLast(other.page));
      page = spare.splice(0, index + 1).at(-1)?.page ?? (await this.ask(id, next));
    }
    const pulls = [...new Map(pages.flatMap(({ nodes }) => nodes).map((node) => [node.id, node])).values()];
    this.graph.noteHoles(openPulls, pages, pulls.length);
    this.hints.laterPages = { id, cursors: [...new Set(pages.flatMap(({ next }) => next ?? []))] };
    return pulls;
  }

  private async ask(id: string, after: string): Promise<PullPage> {
    const size = largestPage(this.hints);
    try {
      return await this.graph.page(id, openPulls, size, after);
    } catch (error) {
      if (!isFault(error, "too-heavy") || size === SMALL_PAGE) throw error;
      const page = await this.graph.page(id, openPulls, SMALL_PAGE, after);
      this.hints.heavyAt = this.now;
      return page;
    }
  }
}
