const HEADING = /^ {0,3}#{1,6}\s+(.*)$/;
const BULLET = /^( {0,3})(?:[-*+]|\d{1,9}[.)])(?:[ \t]+|$)/;
const RULE = /^ {0,3}([-*_=])(?: ?\1){2,}$/;
const FENCE = /^ {0,3}(`{3,}|~{3,})[^`]*$/;
const COMMENT = /^ {0,3}<!--/;

export interface Entry {
  text: string;
  /** The heading that it stands under, which often holds the subject. */
  heading: string;
}

/** An entry, or null for what only sets entries apart, and the index of the line after it. */
interface Block {
  text: string | null;
  end: number;
}

/**
 * The entries of a memory file, however it was typed: list items, paragraphs, code blocks, table rows, and headings with
 * nothing under them. It goes line by line, because a Markdown parser takes seconds over years of logs.
 */
export function splitEntries(markdown: string): Entry[] {
  const lines = markdown.split("\n").map((line) => line.trimEnd());
  const findEnd = endFinder(lines);
  const entries: Entry[] = [];
  let heading = "";
  let isBare = false;
  const keepBareHeading = () => isBare && entries.push({ text: heading, heading: "" });

  for (let index = 0; index < lines.length; ) {
    const title = HEADING.exec(lines[index] ?? "")?.[1];
    const { text, end } = title ? { text: null, end: index + 1 } : readBlock(lines, index, findEnd);
    if (title) {
      keepBareHeading();
      heading = title;
      isBare = true;
    } else if (text) {
      entries.push({ text, heading });
      isBare = false;
    }
    index = end;
  }
  keepBareHeading();
  return entries;
}

type FindEnd = (mark: string, from: number) => number | null;

function readBlock(lines: string[], start: number, findEnd: FindEnd): Block {
  const line = lines[start] ?? "";
  if (!line || RULE.test(line)) return { text: null, end: start + 1 };
  const bullet = BULLET.exec(line);
  if (bullet) return readItem(lines, start, bullet);
  if (line.startsWith("|")) return { text: line, end: start + 1 };

  // A fence or a comment that was never closed must not hide every entry that was added since.
  const fence = FENCE.exec(line)?.[1];
  const fenceEnd = fence && findEnd(fence, start + 1);
  if (fenceEnd) return { text: lines.slice(start, fenceEnd).join("\n"), end: fenceEnd };
  const commentEnd = COMMENT.test(line) && findEnd("-->", start);
  if (commentEnd) return { text: lines[commentEnd - 1]?.split("-->").at(-1)?.trim() ?? null, end: commentEnd };

  let end = start + 1;
  while (continues(lines[end])) end++;
  return { text: lines.slice(start, end).join("\n").trim(), end };
}

/** An item holds all that is indented below it, and text that follows without a blank line. */
function readItem(lines: string[], start: number, [marker, indent = ""]: RegExpExecArray): Block {
  const parts = [lines[start]?.slice(marker.length)];
  let end = start + 1;
  for (; end < lines.length; end++) {
    const line = lines[end] ?? "";
    const depth = line.length - line.trimStart().length;
    const isInside = !line || depth > indent.length + 1 || line.startsWith("\t");
    if (!isInside && !(lines[end - 1] && continues(line))) break;
    parts.push(line.slice(Math.min(depth, marker.length)));
  }
  return { text: parts.join("\n").trim(), end };
}

function continues(line = ""): boolean {
  return (
    line !== "" && !line.startsWith("|") && ![BULLET, HEADING, RULE, FENCE, COMMENT].some((mark) => mark.test(line))
  );
}

/** Finds the line after a closing mark. A mark that is missing is not looked for again, which keeps the work linear. */
function endFinder(lines: string[]): FindEnd {
  const missing = new Set<string>();
  return (mark, from) => {
    for (let index = from; index < lines.length && !missing.has(mark); index++) {
      const line = lines[index] ?? "";
      if (mark === "-->" ? line.includes(mark) : line.trimStart() === mark) return index + 1;
    }
    missing.add(mark);
    return null;
  };
}
