import { json, type Reply, type Request } from "../exchange.ts";
import { type Fault, reply } from "../faults.ts";
import { FakeWebhook, parseBody } from "./webhook.ts";

/** An escape, a labelled link, a bare one, or a mark that formats and so is not shown. */
const MARKDOWN = /\\([^\p{L}\d\s])|\[([^\]]*)\]\(<?(http[^>)]*)>?\)|<?(https?:\/\/[^\s>]+)>?|[*_~`|]|^ *[#>-]+ /gmu;

export class FakeDiscord extends FakeWebhook {
  protected readonly path = "/api/webhooks/1234567890/plantedDiscordSecret-0123456789_abcdefgh";

  tooManyRequests(seconds: number): Fault {
    return reply(json(429, { message: "You are being rate limited.", retry_after: seconds, global: false }));
  }

  protected respond({ path, query, body }: Request): Reply {
    if (path !== this.path) return json(404, { message: "Unknown Webhook", code: 10015 });
    const { content, flags = 0, allowed_mentions: allowed } = parseBody(body) ?? {};
    if (!content?.trim()) return json(400, { message: "Cannot send an empty message", code: 50006 });
    if (content.length > 2000) return json(400, { message: "Invalid Form Body", code: 50035 });

    const links: string[] = [];
    const text = content.replace(MARKDOWN, (_: string, ...[escaped, label, target, bare]: string[]) => {
      if (target ?? bare) links.push(target ?? bare ?? "");
      return escaped ?? label ?? bare ?? "";
    });
    const mentions = allowed?.parse?.length === 0 ? [] : (content.match(/@everyone|@here|<@[!&]?\d+>/g) ?? []);
    this.messages.push({ text, silent: Boolean(flags & 4096), links, mentions });
    if (query.get("wait") !== "true") return { status: 204 };
    return json(200, { id: String(this.messages.length), channel_id: "42", content, flags });
  }
}
