import type { Chat } from "../../channels/telegram/chat.ts";
import { renderMessage } from "../../channels/telegram/message.ts";
import { inertText, MAX_MESSAGE_LENGTH, type RichText } from "../../channels/telegram/text.ts";
import { type Layout, sections } from "../../report/layout.ts";
import { explain } from "../../system/errors.ts";
import { oneLine, shorten } from "../../system/text.ts";
import { Board } from "../../workspace/board.ts";
import { describeWorkspace, isActive } from "../../workspace/describe.ts";
import { allowsDetails, chatView } from "../beat/deliver.ts";
import type { Runtime } from "../runtime.ts";
import { snapshot } from "../snapshot.ts";
import { statusLine } from "../status.ts";

/** `/status`, or `/show_<id>`. */
export type ViewRequest = { verb: "status" } | { verb: "show"; id: string };

/** A chat takes about one message a second, and a beat must end. */
const MOST_VIEWS = 5;
const MOST_PAGES = 5;
const LINES_A_PAGE = 15;
const WITHOUT_DETAILS = "Log lines and comments are not sent to this chat. To allow them, set details: true.";

/** Answers each request once, silently. Never throws. */
export async function sendViews(run: Runtime, chat: Chat, requests: ViewRequest[]): Promise<void> {
  const distinct = new Map(requests.map((request) => [JSON.stringify(request), request]));
  try {
    for (const request of [...distinct.values()].slice(-MOST_VIEWS)) {
      const pages = request.verb === "status" ? statusPages(run) : [await showPage(run, request.id)];
      for (const page of pages) await chat.send(page, { silent: true });
    }
  } catch (error) {
    run.log(`A command in the chat was not answered: ${explain(error)}`);
  }
}

function statusPages(run: Runtime): RichText[] {
  const open = snapshot(run);
  const view = { ...chatView(run, open.now), brief: false };
  const all = [{ title: "Workspaces", lines: workspaceLines(run).map((text) => [{ text }]) }];
  const lines = [...sections(open, view), ...all].flatMap(({ title, lines }) => lines.map((line) => ({ title, line })));
  const count = Math.min(Math.ceil(lines.length / LINES_A_PAGE) || 1, MOST_PAGES);
  return Array.from({ length: count }, (_, index) => {
    const own = lines.slice(index * LINES_A_PAGE, index + 1 < count ? (index + 1) * LINES_A_PAGE : undefined);
    const layout: Layout = {
      headline: index === 0 ? statusLine(open) : `Status, page ${index + 1} of ${count}`,
      sections: [...new Set(own.map(({ title }) => title))].map((title) => ({
        title,
        lines: own.filter((each) => each.title === title).map(({ line }) => line),
        most: Infinity,
        listedBy: "heartbeat status",
      })),
    };
    return renderMessage(layout);
  });
}

function workspaceLines({ home, now, secrets }: Runtime): string[] {
  try {
    return new Board(home)
      .workspaces()
      .filter((workspace) => isActive(workspace, now()))
      .map((workspace) => shorten(secrets.redact(oneLine(describeWorkspace(workspace, now()))), 200));
  } catch (error) {
    return [oneLine(explain(error))];
  }
}

async function showPage(run: Runtime, id: string): Promise<RichText> {
  const { describeView, findOpen, viewOf } = await import("../show/show.ts");
  try {
    const view = await viewOf(run, findOpen(run, id), { untrusted: true });
    const withheld = { why: null, excerpt: [], threads: [], missing: [WITHOUT_DETAILS] };
    const shown = allowsDetails(run) ? view : { ...view, ...withheld };
    return inertText(describeView(shown, MAX_MESSAGE_LENGTH));
  } catch (error) {
    return inertText(shorten(run.secrets.redact(explain(error)), MAX_MESSAGE_LENGTH));
  }
}
