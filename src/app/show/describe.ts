import type { Comment } from "../../github/feedback.ts";
import { counted, shorten } from "../../system/text.ts";
import type { FindingView } from "./view.ts";

/** Cut shorter than this, a comment or a log's line says nothing. */
const SHORTEST_COMMENT = 300;
const SHORTEST_LINE = 60;

/** The view as plain text. To fit `limit`, long lines and comments are cut first, and then the last comments go. */
export function describeView(view: FindingView, limit = Number.POSITIVE_INFINITY): string {
  let longest = Math.max(
    0,
    ...view.excerpt.map(({ length }) => length),
    ...view.threads.map(({ text }) => text.length),
  );
  let shown = view.threads.length;
  const shortest = shown > 0 ? SHORTEST_COMMENT : SHORTEST_LINE;
  for (;;) {
    const text = write(view, longest, shown);
    if (text.length <= limit) return text;
    if (longest > shortest) longest = Math.max(shortest, Math.floor(longest * 0.9));
    else if (shown > 1) shown = Math.floor(shown * 0.9);
    else return shorten(text, limit);
  }
}

function write(view: FindingView, longest: number, shown: number): string {
  const { id, repo, title, branch, sha, workspace, url, why, excerpt, threads, missing } = view;
  const facts = [
    branch && `branch ${branch}`,
    sha && `commit ${sha.slice(0, 7)}`,
    workspace && `workspace ${workspace}`,
  ];
  const head = [
    [`[${id}]`, repo, title].filter(Boolean).join(" "),
    facts.filter(Boolean).join(" · "),
    url,
    why && `↳ ${why}`,
  ];
  const parts = [
    head.filter(Boolean).join("\n"),
    excerpt.length > 0 && `From the log:\n${indented(excerpt.map((line) => shorten(line, longest)).join("\n"))}`,
    ...threads.slice(0, shown).map((comment, index) => writeComment(comment, threads[index - 1], longest)),
    threads.length > shown && `${counted(threads.length - shown, "more comment")}: heartbeat show ${id}`,
    missing.join("\n"),
  ];
  return parts.filter(Boolean).join("\n\n");
}

function writeComment(comment: Comment, before: Comment | undefined, longest: number): string {
  const { id, path, line, author, text, url, trusted } = comment;
  const who = `${author ?? "A deleted account"}${trusted ? "" : " (outside the project)"}`;
  const isReply = before?.id === id;
  const place = path ? ` on ${path}${line ? `:${line}` : ""}` : "";
  const body = indented(shorten(text, longest) || "(no text)");
  return [isReply ? `${who} replied:` : `${who}${place}:`, body, (!isReply || !trusted) && url]
    .filter(Boolean)
    .join("\n");
}

/** Others' text is set in, so that none of it can pass for a heading of ours. */
function indented(text: string): string {
  return text.replace(/^(?=.)/gm, "  ");
}
