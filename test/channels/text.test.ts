import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { CHANNELS, HEADLINE, layoutOf, open, parcel, RUN, service, WEBHOOKS } from "./services.ts";

async function opened(name) {
  const { fake, env } = await service(name);
  const channel = open(name, env);
  /** What arrived for one report or note. */
  const arrived = async (sending) => {
    fake.messages.length = 0;
    await sending;
    return [...fake.messages];
  };
  return { channel, arrived, send: (...layout) => arrived(channel.send(parcel({ layout: layoutOf(...layout) }))) };
}

/** Where a long line is divided, a message ends at a space or gains a line break. */
const unspaced = (text) => text.replace(/\s/g, "");
const textOf = (messages) => messages.map(({ text }) => text).join("\n");
const failure = (index) => [
  { text: "🔴 " },
  { text: `acme/app-${index} main`, url: `${RUN}${index}` },
  { text: " · CI" },
];
const blocker = (reason) => [
  { text: "⛔ app-2" },
  { text: ` · ${reason.slice(0, 1000)}` },
  { text: "\n" },
  { text: `↳ ${reason.slice(1000)}` },
];

describe.each(CHANNELS)("%s", (name) => {
  test("a flood is one message, which counts the rest and still says what was not checked", async () => {
    const { send } = await opened(name);
    const unchecked = { title: "Not checked", lines: [[{ text: "⚠️ acme/site" }]], most: 8 };
    const messages = await send(
      Array.from({ length: 500 }, (_, index) => failure(index)),
      [unchecked],
    );
    expect(messages).toHaveLength(1);
    const shown = messages[0].text.match(/🔴/g).length;
    expect(shown).toBeGreaterThan(15);
    expect(messages[0].text).toMatch(
      new RegExp(`… and ${500 - shown} more: see heartbeat status\n+Not checked\n⚠️ acme/site`),
    );
  });

  test.each([
    ["words", "May I drop the table? "],
    ["three-byte letters", "削除してもよいですか"],
    ["what needs escaping", "<&>_*|"],
  ])("two blockers of 1,300 characters of %s come whole, with one sound", async (_, words) => {
    const { send } = await opened(name);
    const lines = ["1", "2"].map((start) => blocker((start + words.repeat(300)).slice(0, 1300)));
    const messages = await send([...lines, ...Array.from({ length: 50 }, (_, index) => failure(index))]);
    for (const line of lines)
      expect(unspaced(textOf(messages))).toContain(unspaced(line.map(({ text }) => text).join("")));
    expect(messages.map(({ silent }) => silent)).toEqual(messages.map((_, index) => index > 0));
  });
});

describe.each(WEBHOOKS)("%s", (name) => {
  test("a long blocker behind a flood still comes whole", async () => {
    const { send } = await opened(name);
    const reason = "May I drop the table? ".repeat(45).trim();
    const messages = await send([...Array.from({ length: 200 }, (_, index) => failure(index)), blocker(reason)]);
    expect(textOf(messages)).toContain(reason);
    expect(textOf(messages)).toContain(`… and ${200 - textOf(messages).match(/🔴/g).length} more`);
    expect(messages.filter(({ silent }) => !silent)).toHaveLength(1);
  });

  test("whatever people write stays text: no markup, no mention, and only our links", async () => {
    const { send } = await opened(name);
    const tricks = [
      "@everyone",
      "@here",
      "<!channel>",
      "<@123>",
      "<#C1>",
      "*bold*",
      "__init__",
      "~x~",
      "||x||",
      "&amp;",
    ];
    const links =
      name === "ntfy" ? [] : ["[a](https://evil.example)", "<https://evil.example|a>", "https://evil.example"];
    const unit = fc.constantFrom(...tricks, ...links, ..."\\*_[]()<>#-| é😀");
    const texts = fc.string({ unit, minLength: 1, maxLength: 12 }).filter((text) => text.trim());
    const property = fc.asyncProperty(texts, texts, async (title, detail) => {
      const [message] = await send([
        [{ text: "💬 " }, { text: `acme/app ${title}`, url: RUN }, { text: ` · ${detail}` }],
      ]);
      expect(message).toMatchObject({ links: [RUN], mentions: [] });
      for (const text of [HEADLINE, `acme/app ${title}`, `· ${detail}`]) expect(message.text).toContain(text.trim());
    });
    await fc.assert(property, { seed: 20270104, numRuns: 150 });
  });

  test("the user's own note has its links, a model's has none, and a long one comes whole", async () => {
    const { channel, arrived } = await opened(name);
    const say = (text, isTrusted) => arrived(channel.say({ text, sound: true, isTrusted }));
    const text = "# Today\n- read https://example.com/a_b\n<!here> @everyone";
    expect(await say(text, true)).toMatchObject([{ text, links: ["https://example.com/a_b"], mentions: [] }]);
    expect(await say(text, false)).toMatchObject([{ links: [], mentions: [] }]);
    const long = "é word ".repeat(580);
    expect(unspaced(textOf(await say(long, false)))).toBe(unspaced(long));
  });
});
