import { createHash } from "node:crypto";
import type { Variable } from "../../config/secrets.ts";
import type { Layout } from "../../report/layout.ts";
import type { Line } from "../../report/spans.ts";
import { printable, shorten } from "../../system/text.ts";
import { bareCounts, fitLines } from "../fit.ts";
import type { ChannelSetup } from "../open.ts";
import { ChannelError } from "../retry.ts";
import type { Channel, Note, Parcel, Receipt } from "../types.ts";
import { writePieces } from "./pieces.ts";
import { publish, type Webhook } from "./post.ts";
import type { Service } from "./types.ts";

const LONGEST_NOTE = 4096;
const WEB_ADDRESS = /(https?:\/\/[^\s<>|]*[^\s<>|.,;:!?)])/;

export function webhookChannel(setup: ChannelSetup, service: Service, address: Variable): Channel {
  const webhook = { ...setup, service, address };
  return {
    name: service.name,
    origin: new URL(address.value).origin,
    isPrivate: false,
    render: (layout) => asText(reportLines(service, layout)),
    send: (parcel) => deliver(webhook, parcel),
    say: (note) => sendLines(webhook, noteLines(service, note), note.sound).then(() => undefined),
  };
}

async function deliver(webhook: Webhook & ChannelSetup, parcel: Parcel): Promise<Receipt> {
  const { service, config, home } = webhook;
  const { layout, sound } = parcel;
  let lines = reportLines(service, layout);
  if (service.spacing && isTooSoon(parcel, service.spacing.gap, config.every)) {
    return { delivery: "held", text: asText(lines), why: `Not sent: ${service.spacing.why}.` };
  }
  // Two homes can share an address, and neither may replace the other's report.
  const series =
    parcel.isUnique || sound ? undefined : createHash("sha256").update(home.root).digest("hex").slice(0, 12);
  try {
    await sendLines(webhook, lines, sound, series).catch((error: unknown) => {
      if (!(error instanceof ChannelError && (error.status === 400 || error.status === 413))) throw error;
      lines = [[{ text: bareCounts(layout, service.title) }]];
      return sendLines(webhook, lines, sound);
    });
    return { delivery: "sent", text: asText(lines) };
  } catch (error) {
    if (!(error instanceof ChannelError)) throw error;
    return { delivery: "failed", text: asText(lines), why: error.message };
  }
}

/** The beat nearest to the end of the gap counts, so that one a second early does not put the report off. */
function isTooSoon({ sound, insist, now, lastSent }: Parcel, gap: number, every: number): boolean {
  return !sound && !insist && every < gap && Math.abs(now - lastSent) < gap - every / 2;
}

/** What one post cannot hold follows it silently. */
async function sendLines(webhook: Webhook, lines: Line[], sound: boolean, series?: string): Promise<void> {
  const {
    markup,
    pieces: { post: most },
  } = webhook.service;
  const pieces = writePieces(lines, markup);
  const headline = shorten(asText(lines.slice(0, 1)), 300);
  const link = lines.flat().find(({ url }) => url)?.url ?? undefined;
  await publish(webhook, { pieces: pieces.splice(0, most), headline, sound, link, series });
  while (pieces.length > 0) await publish(webhook, { pieces: pieces.splice(0, most), headline, sound: false });
}

function reportLines({ markup, pieces }: Service, layout: Layout): Line[] {
  const limit = { most: markup.limit * pieces.report, sizeOf: (line: Line) => markup.sizeOf(markup.write(line)) + 1 };
  return fitLines(layout, [limit], { mayOverflow: true });
}

function noteLines({ unlink = (text) => text }: Service, { text, isTrusted }: Note): Line[] {
  const rows = printable(shorten(text, LONGEST_NOTE)).trim().split("\n");
  if (!isTrusted) return rows.map((row) => [{ text: unlink(row) }]);
  return rows.map((row) =>
    row.split(WEB_ADDRESS).map((part, index) => ({ text: part, url: index % 2 && URL.canParse(part) ? part : null })),
  );
}

/** As the reader sees it, without markup. */
function asText(lines: Line[]): string {
  return lines.map((line) => line.map(({ text }) => text).join("")).join("\n");
}
