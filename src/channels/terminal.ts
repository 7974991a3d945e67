import type { Layout } from "../report/layout.ts";
import type { Span, Styles } from "../report/spans.ts";
import { printable } from "../system/text.ts";
import type { Channel } from "./types.ts";

/** The layout for a terminal, where everything fits. */
export function renderScreen({ headline, sections }: Layout, terminal: Styles): string {
  const blocks = sections.map(({ title, lines }) => {
    const rows = lines.map((line) => line.map((span) => renderSpan(span, terminal)).join(""));
    return [...(title ? [terminal.style("bold", title)] : []), ...rows].join("\n");
  });
  return [headline, ...blocks].join("\n\n");
}

function renderSpan({ text, url, role }: Span, terminal: Styles): string {
  if (url) return terminal.link(terminal.style("cyan", text), url);
  return role === "faint" ? terminal.style("dim", text) : text;
}

const PLAIN: Styles = { style: (_style, text) => text, link: (text) => text };

/** Where no other channel is set up. The command prints the report itself, and `write` gets the notes. */
export function terminalChannel(write: (text: string) => void): Channel {
  const render = (layout: Layout) => renderScreen(layout, PLAIN);
  const why = "Telegram is not set up. To get this on your phone, run: heartbeat init";
  return {
    name: "terminal",
    origin: null,
    isPrivate: false,
    render,
    send: async ({ layout }) => ({ delivery: "off", text: render(layout), why }),
    say: async ({ text }) => void write(printable(text)),
  };
}
