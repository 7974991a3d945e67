import { createHash } from "node:crypto";
import type { Variable } from "../../config/secrets.ts";
import type { Layout } from "../../report/layout.ts";
import type { Line } from "../../report/spans.ts";
import { printable, shorten } from "../../system/text.ts";
import { bareCounts, fitLines, textOf } from "../fit.ts";
import type { ChannelSetup } from "../open.ts";
import { ChannelError } from "../retry.ts";
import type { Channel, Note, Parcel, Receipt } from "../types.ts";
import { writePieces } from "./pieces.ts";
import { publish, type Webhook } from "./post.ts";
import type { Post, Service } from "./types.ts";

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
    say: (note) => publishAll(webhook, postsOf(service, noteLines(service, note), note.sound)),
  };
}

async function deliver(webhook: Webhook & ChannelSetup, parcel: Parcel): Promise<Receipt> {
  const { service, config, home } = webhook;
  const { layout, sound, isUnique } = parcel;
  const lines = reportLines(service, layout);
  const text = asText(lines);
  if (service.spacing && isTooSoon(parcel, service.spacing.gap, config.every)) {
    return { delivery: "held", text, why: `Not sent: ${service.spacing.why}.` };
  }
  // Two homes can share an address, and neither may replace the other's report.
  const series = createHash("sha256").update(home.root).digest("hex").slice(0, 12);
  const [first, ...rest] = postsOf(service, lines, sound);
  try {
    try {
      await publish(webhook, isUnique || sound ? first : { ...first, series });
    } catch (error) {
      if (!(error instanceof ChannelError && (error.status === 400 || error.status === 413))) throw error;
      const counts = bareCounts(layout, service.title);
      await publishAll(webhook, postsOf(service, [[{ text: counts }]], sound));
      return { delivery: "sent", text: counts };
    }
    await publishAll(webhook, rest);
    return { delivery: "sent", text };
  } catch (error) {
    if (!(error instanceof ChannelError)) throw error;
    return { delivery: "failed", text, why: error.message, mayHaveArrived: error.failure.mayHaveArrived };
  }
}

/** The beat nearest to the end of the gap counts, so that one a second early does not put the report off. */
function isTooSoon({ sound, insist, now, lastSent }: Parcel, gap: number, every: number): boolean {
  return !sound && !insist && every < gap && Math.abs(now - lastSent) < gap - every / 2;
}

async function publishAll(webhook: Webhook, posts: Post[]): Promise<undefined> {
  for (const post of posts) await publish(webhook, post);
}

/** What one post cannot hold follows it silently. */
function postsOf({ markup, pieces: { post: most } }: Service, lines: Line[], sound: boolean): [Post, ...Post[]] {
  const pieces = writePieces(lines, markup);
  const headline = shorten(asText(lines.slice(0, 1)), 300);
  const link = lines.flat().find(({ url }) => url)?.url ?? undefined;
  const posts: [Post, ...Post[]] = [{ pieces: pieces.splice(0, most), headline, sound, link }];
  while (pieces.length > 0) posts.push({ pieces: pieces.splice(0, most), headline, sound: false });
  return posts;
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

function asText(lines: Line[]): string {
  return lines.map(textOf).join("\n");
}
