import { describe, expect, test } from "vitest";
import { HOUR } from "../support/index.ts";
import { ALL_CLEAR, watching } from "./watching.ts";

test("a refused message is exit 1 with the mend, and stays news", async () => {
  const { box, app, next, telegram } = await watching();
  app.run("failure");
  telegram.chat.blocked = true;
  expect(await box.check()).toMatchObject({
    code: 1,
    json: { delivery: "failed" },
    stderr: expect.stringContaining("Unblock the bot"),
  });
  telegram.chat.blocked = false;
  expect((await next()).json.findings).toMatchObject([{ isNew: true }]);
  expect(telegram.messages).toMatchObject([{ silent: false }]);
});

test("a group's new id is followed, and remembered", async () => {
  const { box, next, telegram } = await watching({}, { TELEGRAM_CHAT_ID: "-5" });
  const { id } = telegram.migrate(telegram.addChat({ id: -5 }));
  await box.check();
  await next();
  expect(telegram.messages.map((message) => message.chatId)).toEqual([id, id]);
  expect(telegram.requestsTo("sendMessage")).toHaveLength(3);
});

test("messages go to the topic", async () => {
  const { box, telegram } = await watching({ telegram: { topic: 12 } }, { TELEGRAM_CHAT_ID: "-1005" });
  telegram.addChat({ id: -1005, type: "supergroup", topics: [12] });
  await box.check();
  expect(telegram.lastMessage.topic).toBe(12);
});

describe("telegram.report", () => {
  test("news sends only what changed", async () => {
    const { box, app, next, telegram } = await watching({ telegram: { report: "news" } });
    const beats = [await box.check()];
    app.run("failure");
    beats.push(await next(), await next());
    app.run("success");
    beats.push(await next(), await next());
    expect(beats.map(({ json }) => json.delivery)).toEqual(["held", "sent", "held", "sent", "held"]);
    expect(telegram.messages.map((message) => message.silent)).toEqual([false, true]);
  });

  test("news tells once of a token that is about to expire", async () => {
    const { box, next, telegram } = await watching({ telegram: { report: "news" } });
    box.github.access.expiresAt = box.clock.now() + 29 * HOUR;
    for (let beat = 0; beat < 4; beat++) await next();
    expect(telegram.messages).toMatchObject([{ text: expect.stringContaining("it expires on 2027-03-02") }]);
  });

  test("edit rewrites the last quiet message, never one with news, and replaces a deleted one", async () => {
    const { box, app, next, telegram } = await watching({ telegram: { report: "edit" } });
    await box.check();
    await next();
    expect(telegram.messages).toMatchObject([
      { text: `${ALL_CLEAR}\n\nChecked 09:30`, edits: [`${ALL_CLEAR}\n\nChecked 09:00`] },
    ]);
    app.run("failure");
    await next();
    await next();
    telegram.lastMessage.deleted = true;
    await next();
    expect(telegram.messages.slice(1).map(({ silent, edits }) => [silent, edits])).toEqual([
      [false, []],
      [true, []],
      [true, []],
    ]);
  });
});

test("outside active hours nothing is sent, and the morning tells of the night", async () => {
  const { app, next, telegram } = await watching({
    every: "6h",
    activeHours: "08:00-22:00",
    timezone: "America/New_York",
  });
  app.run("failure", { workflow: "Nightly" });
  app.run("failure");
  expect((await next(0)).json.delivery).toBe("held");
  app.run("success");
  expect((await next(6 * HOUR)).json.delivery).toBe("sent");
  expect(telegram.messages).toMatchObject([
    {
      silent: false,
      text: expect.stringMatching(/New\n🔴 acme\/app main · Nightly.*\n\nResolved\n✅ .*came and went by 10:00$/),
    },
  ]);
});
