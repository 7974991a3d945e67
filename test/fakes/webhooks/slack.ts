import type { Reply, Request } from "../exchange.ts";
import { type Fault, reply } from "../faults.ts";
import { FakeWebhook, parseBody } from "./webhook.ts";

interface Text {
  type: string;
  text: string;
  verbatim?: boolean;
}

export class FakeSlack extends FakeWebhook {
  protected readonly path = "/services/T0ACME/B0BEAT/plantedSlackSecret012345";

  tooManyRequests(seconds: number): Fault {
    return reply({ status: 429, headers: { "retry-after": String(seconds) }, body: "rate_limited" });
  }

  protected respond({ path, body }: Request): Reply {
    if (path !== this.path) return { status: 404, body: "no_service" };
    const payload = parseBody(body);
    if (!payload) return { status: 400, body: "invalid_payload" };
    if (!payload.text) return { status: 400, body: "no_text" };
    const sections: Text[] = payload.blocks?.map((block: { text: Text }) => block.text) ?? [];
    const isWrong = ({ type, text }: Text) => type !== "mrkdwn" || text.length === 0 || text.length > 3000;
    if (sections.length > 50 || sections.some(isWrong)) return { status: 400, body: "invalid_blocks" };

    const source = sections.map(({ text }) => text).join("\n") || payload.text;
    const guessed = sections.flatMap(({ text, verbatim }) => (verbatim ? [] : (text.match(/@\w+/g) ?? [])));
    this.messages.push({
      text: shown(source),
      silent: false,
      links: [...source.matchAll(/<(https?:[^|>]*)/g)].map(([, url]) => unescaped(url)),
      mentions: [...(`${payload.text}${source}`.match(/<[!@#][^>]*>/g) ?? []), ...guessed],
    });
    return { status: 200, body: "ok" };
  }
}

function shown(source: string): string {
  const labelled = source.replace(/<(?:[^|>]*\|)?([^>]*)>/g, "$1");
  const marks = /`([^`\n]+)`|(?<![\p{L}\d])([*_~])([^\n`]+?)\2(?![\p{L}\d])/gu;
  return unescaped(labelled.replace(marks, "$1$3"));
}

function unescaped(text: string): string {
  return text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}
