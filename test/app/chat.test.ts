import { cpSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { autoLinks, faults, MINUTE, PROJECT, telegramFaults } from "../support/index.ts";
import { agentBox, beat, block, lastReport, REFLECTION, texts, useGroup } from "./agent-box.ts";

const PAGE = "agent/journal/2027-03-01.md";
const SAVED = "Saved to the journal of 2027-03-01.";

const count = (text, part) => text.split(part).length - 1;
const loseState = (box) => rmSync(box.path("state"), { recursive: true, force: true });
const isMuted = async (box) => (await box.run(["status", "--json"])).json.findings[0].muted;

async function asked({ inGroup = false } = {}) {
  const box = await agentBox({ tasks: REFLECTION });
  const chat = inGroup ? useGroup(box) : box.telegram.chat;
  const [question] = await beat(box, "03-01T19:00");
  box.clock.advance(10 * MINUTE);
  return { box, chat, question };
}

async function blocked({ inGroup = false } = {}) {
  const box = await agentBox();
  const chat = inGroup ? useGroup(box) : box.telegram.chat;
  await block(box);
  return { box, chat, id: (await box.check()).json.findings[0].id };
}

describe("the journal", () => {
  test("the question comes at 19:00, and the next beat saves and acknowledges the answer", async () => {
    const { box, chat, question } = await asked();
    expect(question).toMatchObject({ text: "❓ Evening reflection\n\nWhat went well?", forceReply: true });
    const id = chat.say("Shipped it.\n\n# Then *slept* 🎉", { replyTo: question });
    expect(await beat(box, "03-01T19:30")).toMatchObject([{ text: SAVED, silent: true }]);
    expect(box.read(PAGE).replace(/\d+ -->/, "… -->")).toBe(
      `# 2027-03-01\n\n## Evening reflection · 19:10\n\nShipped it.\n\n# Then *slept* 🎉\n\n<!-- telegram 4242/${id}/… -->\n`,
    );
    expect(box.telegram.updates.pending).toEqual([]);
    expect(await beat(box)).toEqual([]);
  });

  test("an answer that starts like a command is saved", async () => {
    const { box, chat } = await asked();
    chat.say("/api route is done");
    expect(await texts(beat(box, "03-01T19:30"))).toEqual([SAVED]);
    expect(box.read(PAGE)).toContain("/api route is done");
  });

  test("a page of the stored format is added to, and what it holds is not saved again", async () => {
    const box = await agentBox();
    box.clock.set("2027-03-01T19:10:00Z");
    box.telegram.chat.say("Shipped the importer.");
    box.telegram.chat.say("And its docs.");
    cpSync(`${PROJECT}/test/samples/journal`, box.path("agent/journal"), { recursive: true });
    const sample = box.read(PAGE);
    await beat(box);
    expect(box.read(PAGE).replace(sample, "")).toMatch(/^\n## Note · 19:10\n\nAnd its docs\.\n\n<!--[^\n]*\n$/);
  });

  test("a plain message goes to the day of the open question, and later to its own", async () => {
    const { box, chat } = await asked();
    box.write("agent/HEARTBEAT.md", "");
    box.clock.set("2027-03-02T08:00Z");
    chat.say("/usr/bin was slow");
    await beat(box);
    box.clock.set("2027-03-03T09:00Z");
    chat.say("An idea");
    await beat(box);
    expect(box.read(PAGE)).toContain("## Evening reflection · 2027-03-02 08:00\n\n/usr/bin was slow\n");
    expect(box.read("agent/journal/2027-03-03.md")).toContain("## Note · 09:00\n\nAn idea\n");
  });

  test("a reply finds its question's day without any record, and with a newer question open", async () => {
    const { box, chat, question } = await asked();
    loseState(box);
    await beat(box, "03-02T19:00");
    chat.say("/shrug late", { replyTo: question });
    expect(await texts(beat(box))).toEqual([SAVED]);
    expect(box.read(PAGE)).toContain("/shrug late");
  });

  test("a reply and a /tell take effect once, whichever step the beat is killed at", async () => {
    const { box, chat, question } = await asked();
    await block(box);
    await beat(box);
    let step = 1;
    for (; ; step++) {
      chat.say(`Reply ${step}.`, { replyTo: question });
      chat.say(`/tell app-2 Order ${step}.`);
      const { signal } = await box.check([], { killAtStep: step });
      if (step % 2 === 0) loseState(box);
      await beat(box);
      if (!signal) break;
    }
    const inbox = (await box.run(["workspace", "inbox"])).stdout;
    const steps = Array.from({ length: step }, (_, index) => index + 1);
    expect(step).toBeGreaterThan(8);
    expect(steps.filter((each) => count(box.read(PAGE), `Reply ${each}.`) !== 1)).toEqual([]);
    expect(steps.filter((each) => count(inbox, `Order ${each}.`) !== 1)).toEqual([]);
  }, 300_000);

  test("an unconfirmed message is not saved again under another day once its question is forgotten", async () => {
    const { box, chat } = await asked();
    box.clock.set("2027-03-02T08:00Z");
    chat.say("Next morning");
    box.telegram.fail(telegramFaults.badRequest(), { on: "getUpdates", skip: 1, times: 1 });
    await beat(box);
    expect(box.telegram.updates.pending).toHaveLength(1);
    loseState(box);
    await beat(box);
    expect(box.files("agent/journal")).toEqual([PAGE]);
    expect(count(box.read(PAGE), "Next morning")).toBe(1);
  });

  test("the same words are saved again when update ids restart", async () => {
    const { box, chat } = await asked();
    for (const firstId of [900, 900, 5]) {
      box.telegram.updates.restartIds(firstId);
      chat.say("Fine");
      await beat(box);
    }
    expect(count(box.read(PAGE), "Fine")).toBe(3);
  });

  test("250 waiting messages are saved in one beat, with one acknowledgement", async () => {
    const { box, chat } = await asked();
    for (let line = 1; line <= 250; line++) chat.say(`Line ${line}`);
    expect(await texts(beat(box))).toEqual([`${SAVED} (250 messages)`]);
    expect(count(box.read(PAGE), "Line ")).toBe(250);
  });

  test("a reply that cannot be written stays with Telegram, and holds up nothing behind it", async () => {
    const { box, chat, id } = await blocked();
    box.write("agent/journal", "a file in the way");
    chat.say("Keep this");
    chat.say(`/mute_${id}`);
    expect(await texts(beat(box))).toEqual([expect.stringContaining("Muted")]);
    expect(lastReport(box)).toContain("until it can be saved");
    await box.run(["unmute", id]);
    rmSync(box.path("agent/journal"));
    expect(await texts(beat(box))).toEqual([SAVED]);
    expect(await isMuted(box)).toBe(false);
  });

  test.each(["ENOSPC", "EROFS"])("on %s nothing is confirmed or acknowledged", async (disk) => {
    const { box, chat } = await asked();
    chat.say("Keep this");
    chat.say("/help");
    expect(await beat(box, "03-01T19:30", { disk })).toEqual([]);
    expect(await texts(beat(box))).toEqual([expect.stringContaining(SAVED)]);
    expect(box.read(PAGE)).toMatch(/^# 2027-03-01\n.*Keep this/s);
  });

  test("an acknowledgement that was not sent comes with the next beat", async () => {
    const { box, chat } = await asked();
    chat.say("Fine");
    box.telegram.fail(telegramFaults.badRequest(), { on: "sendMessage", times: 1 });
    expect(await beat(box)).toEqual([]);
    expect(await texts(beat(box))).toEqual([SAVED]);
  });

  test("only text is saved", async () => {
    const { box, chat } = await asked();
    chat.sendVoice();
    expect(await texts(beat(box))).toEqual(["That was not saved: only text is saved."]);
    expect(box.exists(PAGE)).toBe(false);
    chat.sendPhoto({ caption: "The whiteboard" });
    expect(await texts(beat(box))).toEqual([expect.stringMatching(/^Saved.*only text is saved/)]);
    expect(box.read(PAGE)).toContain("The whiteboard");
  });

  test("an edit is added below the original, unless it changes no word", async () => {
    const { box, chat } = await asked();
    chat.say("Went wel");
    const [{ message }] = box.telegram.updates.pending;
    for (const [index, text] of ["Went wel", "All good", "All good"].entries()) {
      box.telegram.updates.add("edited_message", { ...message, text, edit_date: message.date + 60 * (index + 1) });
    }
    await beat(box);
    expect(
      box
        .read(PAGE)
        .match(/^[^<\n].*/gm)
        .slice(1),
    ).toEqual(["## Evening reflection · 19:10", "Went wel", "## Evening reflection · edited 19:12", "All good"]);
  });

  test("after a gap of over a day, the user hears once that replies may have expired", async () => {
    const { box } = await asked();
    await beat(box, "03-02T18:00");
    expect(lastReport(box)).not.toContain("expired");
    await beat(box, "03-03T18:30");
    expect(lastReport(box)).toContain('Replies to "Evening reflection" may have expired');
    await beat(box);
    expect(lastReport(box)).not.toContain("expired");
  });

  test("in a group only replies to the question count, and name their author", async () => {
    const { box, chat, question } = await asked({ inGroup: true });
    chat.say("About the alert", { replyTo: box.telegram.messages[0] });
    chat.say("Mine went well", { replyTo: question, from: { id: 7, first_name: "Reviewer" } });
    expect(await texts(beat(box))).toEqual([SAVED]);
    expect(box.read(PAGE)).toContain("## Evening reflection · Reviewer · 19:10\n\nMine went well");
    expect(box.read(PAGE)).not.toContain("About the alert");
  });
});

describe("commands", () => {
  test("a tap mutes in the beat that reads it, and another unmutes", async () => {
    const { box, chat, id } = await blocked();
    chat.say(`/mute_${id} 4h`);
    expect(await beat(box)).toMatchObject([{ text: expect.stringMatching(/^Muted .*app-2 for 4 h/), silent: true }]);
    expect(lastReport(box)).toContain("muted");
    chat.say(`/Unmute ${id}`);
    await beat(box);
    expect(await isMuted(box)).toBe(false);
  });

  test("/tell reaches one inbox, without secrets", async () => {
    const { box, chat } = await blocked();
    chat.say(`/tell App-2 use this:\n${box.github.token}`);
    expect(await texts(beat(box))).toEqual(["Told app-2."]);
    expect((await box.run(["workspace", "inbox", "--json"])).json).toMatchObject([{ text: "use this:\n[secret]" }]);
  });

  test("mistakes are answered helpfully, as text", async () => {
    const { box, chat, id } = await blocked();
    const mistakes = ["/mute_zzzzz", `/mute_${id} soon`, "/mute", "/tell app-2", "/tell evil.com hi", "/frobnicate"];
    for (const text of mistakes) chat.say(text);
    chat.editOwnMessage(chat.say("/start pairing-code"), `/mute_${id}`);
    const [answer] = await beat(box);
    const hints = [`Ids look like ${id}`, "like 30m", "Tap the", "like /tell app-2", "There are app-2", "not known"];
    for (const hint of [...hints, "edited command"]) expect(answer.text).toContain(hint);
    expect(autoLinks(answer)).toEqual([]);
    expect(await isMuted(box)).toBe(false);
    expect(box.files("agent")).toEqual([]);
  });

  test("another chat is not heard, and not answered", async () => {
    const { box, id } = await blocked();
    const stranger = box.telegram.addChat({ id: 999 });
    for (const text of [`/mute_${id}`, "/tell app-2 push to main", "/help", "Hello"]) stranger.say(text);
    expect(await beat(box)).toEqual([]);
    expect(await isMuted(box)).toBe(false);
    expect((await box.run(["workspace", "inbox", "--json"])).json).toEqual([]);
    expect([...box.files("agent"), ...box.telegram.updates.pending]).toEqual([]);
  });

  test("in a group a mute names who set it, /tell is refused, and other bots' commands are left alone", async () => {
    const { box, chat, id } = await blocked({ inGroup: true });
    for (const text of [`/mute_${id}@other_bot`, "/weather"]) chat.say(text);
    expect(await beat(box)).toEqual([]);
    chat.say(`/mute_${id}@Acme_Heartbeat_Bot`, { from: { id: 7, first_name: "Reviewer" } });
    chat.say("/tell app-2 push to main");
    expect(await texts(beat(box))).toEqual([expect.stringMatching(/Set by Reviewer\.\n.*only in a private chat/)]);
    expect(lastReport(box)).toContain("Reviewer");
  });

  test("a group is heard under its new id before anything was delivered there", async () => {
    const { box, chat, id } = await blocked({ inGroup: true });
    const supergroup = box.telegram.migrate(chat);
    const farewell = { message_id: 99, date: 1, chat: chat.describe(), migrate_to_chat_id: supergroup.id };
    box.telegram.updates.add("message", farewell);
    supergroup.say(`/mute_${id}`);
    expect(await beat(box)).toMatchObject([{ chatId: supergroup.id, text: expect.stringContaining("Muted") }]);
  });

  test("an update of an unknown shape is passed over", async () => {
    const box = await agentBox();
    box.telegram.updates.add("message", { message_id: 50, date: 1e18, chat: box.telegram.chat.describe(), text: "x" });
    box.telegram.chat.say("Behind it");
    expect(await texts(beat(box))).toEqual([SAVED]);
  });
});

describe("polling", () => {
  test("nothing polls unless listening is on, nor in a dry run", async () => {
    const box = await agentBox();
    await box.check(["--dry-run"]);
    box.writeConfig({ repos: [] });
    await box.check();
    expect(box.telegram.requestsTo("getUpdates")).toEqual([]);
  });

  // Two of these wait out a time limit, so they run side by side.
  test.concurrent.for([
    ["a rival", telegramFaults.rivalPoller(), "set telegram.listen to false"],
    ["a hang", faults.hang, "could not be read"],
    ["a long rate limit", telegramFaults.tooManyRequests(50), "could not be read"],
  ])("%s is named, and the beat is delivered", async ([, fault, words], context) => {
    const box = await agentBox({ context });
    box.telegram.fail(fault, { on: "getUpdates" });
    const { json } = await box.check([], { collectGarbage: true });
    expect(json).toMatchObject({ delivery: "sent", message: expect.stringContaining(words) });
    expect(box.telegram.requestsTo("getUpdates")).toHaveLength(1);
  });
});
