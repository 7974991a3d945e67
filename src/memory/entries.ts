import { Lexer, type MarkedToken } from "marked";

const COMMENT = /<!--[\s\S]*?-->/g;

export interface Passage {
  text: string;
  /** The heading that it stands under, which often holds the subject. */
  heading: string;
}

/** The entries of a memory file, however it was typed: list items, paragraphs, and headings with nothing under them. */
export function splitEntries(markdown: string): Passage[] {
  const tokens = new Lexer().blockTokens(markdown, []) as MarkedToken[];
  const blocks = tokens.filter((token) => token.type !== "space");
  const passages: Passage[] = [];
  let heading = "";
  for (const [index, block] of blocks.entries()) {
    if (block.type !== "heading") {
      for (const text of textsOf(block)) passages.push({ text: text.replace(/[ \t]+$/gm, "").trim(), heading });
      continue;
    }
    heading = block.text;
    const next = blocks[index + 1];
    if (!next || next.type === "heading") passages.push({ text: heading, heading: "" });
  }
  return passages.filter(({ text }) => text);
}

function textsOf(block: MarkedToken): string[] {
  switch (block.type) {
    case "list":
      return block.items.map((item) => item.text);
    case "html":
      return textsOfHtml(block.text.replace(COMMENT, ""));
    case "hr":
      return [];
    default:
      return [block.raw];
  }
}

/** A comment that was never closed runs to the end of the file, over every entry that was added since. */
function textsOfHtml(html: string): string[] {
  return html.includes("<!--") ? splitEntries(html.replaceAll("<!--", "")).map(({ text }) => text) : [html];
}
