import type { Layout } from "../report/layout.ts";
import type { Span } from "../report/lines.ts";
import type { Terminal } from "../system/terminal.ts";

/** The layout for a terminal, where everything fits. */
export function renderScreen({ headline, sections }: Layout, terminal: Terminal): string {
  const blocks = sections.map(({ title, lines }) => {
    const rows = lines.map((line) => line.map((span) => renderSpan(span, terminal)).join(""));
    return [...(title ? [terminal.style("bold", title)] : []), ...rows].join("\n");
  });
  return [headline, ...blocks].join("\n\n");
}

function renderSpan({ text, url, role }: Span, terminal: Terminal): string {
  if (url) return terminal.link(terminal.style("cyan", text), url);
  return role === "faint" ? terminal.style("dim", text) : text;
}
