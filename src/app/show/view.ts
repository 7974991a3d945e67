import { stripVTControlCharacters } from "node:util";
import type { Comment } from "../../github/feedback.ts";
import type { FindingItem } from "../../ledger/report.ts";
import { findingForAgent, type Readership, type ReportedFinding, reportedFinding } from "../../report/json.ts";
import { hideCredentials } from "../../system/credentials.ts";
import { counted, oneLine, printable, shorten } from "../../system/text.ts";
import type { Reading } from "./excerpts.ts";

const LONGEST_COMMENT = 4000;

/** What `show --json` prints. Scripts depend on this shape. */
export interface FindingView extends ReportedFinding {
  sha: string | null;
  excerpt: string[];
  threads: Comment[];
  /** A sentence for each thing that could not be read, or that is left out. */
  missing: string[];
}

export type Feedback = { comments: Comment[]; isWhole: boolean } | { fault: string };

interface Material {
  reading: Reading | null;
  feedback: Feedback | null;
  redact(text: string): string;
}

export function composeView(item: FindingItem, material: Material, { untrusted }: Readership): FindingView {
  const { reading, feedback, redact } = material;
  const { target, url } = item.finding;
  const finding = untrusted ? reportedFinding(item, { untrusted }) : findingForAgent(item);
  const isWithheld = Boolean(target.byStranger) && !untrusted;
  const log = reading && "excerpt" in reading ? reading : null;
  const safe = (text: string) =>
    hideCredentials(redact(printable(stripVTControlCharacters(text).replaceAll("\r\n", "\n")))).trim();
  const comments = (feedback && "comments" in feedback ? feedback.comments : []).map((comment) => ({
    ...comment,
    // Whoever opens a pull request names its files.
    path: isWithheld ? null : comment.path && oneLine(safe(comment.path)),
    text: shorten(safe(comment.text), LONGEST_COMMENT),
  }));
  const lines = log ? `${counted(log.excerpt.length, "line")} of a log` : "a log";
  const missing = [
    isWithheld && target.run?.job && `Left out: ${lines} from outside the project. ${url ?? ""}`.trim(),
    !isWithheld && reading && "fault" in reading && `The log could not be read: ${reading.fault}.`,
    !isWithheld && log?.excerpt.length === 0 && "The log holds no readable text.",
    feedback && "fault" in feedback && `The comments could not be read: ${oneLine(redact(feedback.fault))}.`,
    feedback && "isWhole" in feedback && !feedback.isWhole && "Some comments are not shown: see the pull request.",
  ];
  return {
    ...finding,
    why: isWithheld ? null : (finding.why ?? log?.why ?? null),
    sha: target.run?.sha ?? target.sha ?? null,
    excerpt: isWithheld ? [] : (log?.excerpt ?? []),
    threads: untrusted ? comments : withoutStrangers(comments),
    missing: missing.filter((sentence) => typeof sentence === "string"),
  };
}

/** The strangers' comments in a thread become one entry, with their count and the link to the first. */
function withoutStrangers(comments: Comment[]): Comment[] {
  return comments.flatMap((comment) => {
    if (comment.trusted) return comment;
    const withheld = comments.filter(({ id, trusted }) => id === comment.id && !trusted);
    const text = `(Left out: ${counted(withheld.length, "comment")} from outside the project.)`;
    return comment === withheld[0] ? { ...comment, text } : [];
  });
}
