const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})/;
const HEADING = /^ {0,3}(#{1,6})(?:\s|$|(?<=##)(?=[^#]))(.*)$/;
const UNDERLINE = /^ {0,3}(={3,}|-{3,})$/;
const RULE = /^\s*([-*_=])\1{2,}$/;
const STARTS_A_TASK = /^\W*(when|do)\W*:/i;
const CODE_SPAN_OR_COMMENT = /`[^`]*`|<!--.*?(?:-->|$)/g;

export interface Line {
  number: number;
  /** Without HTML comments. */
  text: string;
  /** Part of a fenced code block, where nothing is a heading or a setting. */
  isCode: boolean;
}

/** A heading and the lines up to the next one. What comes before the first heading has none. */
export interface Section {
  heading: (Line & { level: number; title: string }) | null;
  lines: Line[];
}

/** What opened a block that has not ended yet. */
export interface OpenBlock {
  mark: string;
  line: number;
}

export function splitSections(lines: Line[]): Section[] {
  let section: Section = { heading: null, lines: [] };
  const sections = [section];
  for (const line of withoutUnderlines(lines)) {
    const [, marks, title = ""] = (!line.isCode && HEADING.exec(line.text)) || [];
    if (marks) {
      section = { heading: { ...line, level: marks.length, title: title.trim().replace(/ #+$/, "") }, lines: [] };
      sections.push(section);
    } else {
      section.lines.push(line);
    }
  }
  return sections;
}

export function linesOf({ heading, lines }: Section): Line[] {
  return heading ? [heading, ...lines] : lines;
}

/** Rules around the text only set tasks apart. */
export function textOf(lines: Line[]): string {
  const hasWords = ({ text }: Line) => text !== "" && !RULE.test(text);
  const kept = lines.slice(lines.findIndex(hasWords), lines.findLastIndex(hasWords) + 1);
  return kept
    .map(({ text }) => text)
    .join("\n")
    .trim();
}

/** An underlined line is a heading only where a task follows: elsewhere `---` is more likely meant as a rule. */
function withoutUnderlines(lines: Line[]): Line[] {
  const isUnderlined = (index: number) => {
    const [title, underline, ...below] = lines.slice(index, index + 4);
    if (!title?.text || title.isCode || !UNDERLINE.test(underline?.text ?? "")) return false;
    const next = below.find(({ text }) => text)?.text ?? "";
    return STARTS_A_TASK.test(next) && !STARTS_A_TASK.test(title.text) && !HEADING.test(title.text);
  };
  return lines.flatMap((line, index) => {
    if (index > 0 && isUnderlined(index - 1)) return [];
    return isUnderlined(index) ? { ...line, text: `## ${line.text}` } : line;
  });
}

/**
 * Goes line by line, as the writer sees the file. To a Markdown parser, a `when:` line above a rule would be a heading,
 * and a comment that starts in a sentence would end with its paragraph.
 */
export function readLines(markdown: string): { lines: Line[]; unclosed: OpenBlock | null } {
  const lines: Line[] = [];
  let fence: OpenBlock | null = null;
  let comment: OpenBlock | null = null;
  for (const [index, written] of markdown.split("\n").entries()) {
    const number = index + 1;
    const mark: string | undefined = comment ? undefined : FENCE.exec(written)?.[1];
    if (fence || mark) {
      lines.push({ number, text: written, isCode: true });
      if (mark && !fence) fence = { mark, line: number };
      else if (fence && mark === written.trim() && mark.startsWith(fence.mark)) fence = null;
      continue;
    }
    const { text, endsInComment } = withoutComments(comment ? `<!--${written}` : written);
    comment = endsInComment ? (comment ?? { mark: "<!--", line: number }) : null;
    if (text.trim() || text === written) lines.push({ number, text: text.trimEnd(), isCode: false });
  }
  return { lines, unclosed: fence ?? comment };
}

function withoutComments(written: string): { text: string; endsInComment: boolean } {
  let endsInComment = false;
  const text = written.replace(CODE_SPAN_OR_COMMENT, (match) => {
    if (match.startsWith("`")) return match;
    endsInComment = !match.endsWith("-->");
    return "";
  });
  return { text, endsInComment };
}
