import { expect, test } from "vitest";
import { autoLinks, DAY, FakeTelegram, serve } from "../../support/index.ts";

async function start() {
  const telegram = await serve(new FakeTelegram());
  const call = async (method, parameters = {}) => {
    const response = await fetch(`${telegram.url}/bot${telegram.token}/${method}`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ chat_id: telegram.chat.id, ...parameters }),
    });
    return response.json();
  };
  return { telegram, call };
}

const link = (url) => ({ type: "text_link", offset: 0, length: 1, url });

test.each([
  ["empty", { text: " \n" }],
  ["too long", { text: "x".repeat(4097) }],
  ["UTF-8", { text: "\ud83d" }],
  ["outside the text", { text: "x", entities: [{ type: "bold", offset: 0, length: 2 }] }],
  ["middle of a UTF-16 symbol", { text: "🔴", entities: [{ type: "bold", offset: 0, length: 1 }] }],
  ["Wrong HTTP URL", { text: "x", entities: [link("http://intranet/x")] }],
  ["ENTITIES_TOO_LONG", { text: "x", entities: Array(50).fill(link(`https://github.com/${"x".repeat(200)}`)) }],
  ["chat not found", { text: "x", chat_id: 1 }],
  ["message thread not found", { text: "x", message_thread_id: 12 }],
])("refuses a message: %s", async (description, parameters) => {
  const { telegram, call } = await start();
  expect((await call("sendMessage", parameters)).description).toContain(description);
  expect(telegram.messages).toEqual([]);
});

test("records sound and edits, keeps 100 entities, and refuses an edit that changes nothing", async () => {
  const { telegram, call } = await start();
  const entities = Array(101).fill({ type: "bold", offset: 0, length: 1 });
  const { result } = await call("sendMessage", { text: "one", entities, disable_notification: true });
  expect(result.entities).toHaveLength(100);
  const edit = { message_id: result.message_id, text: "two" };
  await call("editMessageText", edit);
  expect((await call("editMessageText", edit)).description).toContain("not modified");
  expect(telegram.messages).toMatchObject([{ text: "two", edits: ["one"], silent: true }]);
});

test("updates come 100 at a time until confirmed, and last a day", async () => {
  const { telegram, call } = await start();
  for (let count = 0; count < 101; count++) telegram.chat.say("hello");
  await call("getUpdates");
  const { result } = await call("getUpdates");
  expect(result).toHaveLength(100);
  expect((await call("getUpdates", { offset: result[99].update_id + 1 })).result).toHaveLength(1);
  telegram.clock.advance(DAY);
  expect((await call("getUpdates")).result).toEqual([]);
});

test("a group passes on only commands and replies, and names its new id after migrating", async () => {
  const { telegram, call } = await start();
  const group = telegram.addChat({ id: -5 });
  await call("sendMessage", { chat_id: -5, text: "question" });
  group.say("chatter");
  group.say("/mute_k3f9");
  group.say("answer", { replyTo: telegram.lastMessage });
  expect((await call("getUpdates")).result.map(({ message }) => message.text)).toEqual(["/mute_k3f9", "answer"]);
  const { id } = telegram.migrate(group);
  expect((await call("sendMessage", { chat_id: -5, text: "x" })).parameters).toEqual({ migrate_to_chat_id: id });
});

test("tells which bare text would become a link", () => {
  const text = "NOTES.md README.md @name /word acme/app #23 #tag v1.2";
  const entities = [{ type: "code", offset: 0, length: 8 }];
  expect(autoLinks({ text, entities })).toEqual(["README.md", "@name", "/word", "#tag"]);
});
