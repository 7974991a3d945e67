import { describe, expect, test } from "vitest";
import { explain } from "../../src/system/errors.ts";
import { json } from "../fakes/exchange.ts";
import { BREAKDOWNS, STALLS } from "../faults/breakdowns.ts";
import { DAY, faults, MINUTE } from "../support/index.ts";
import { CHANNELS, HEADLINE, open, parcel, QUIET, service, WEBHOOKS } from "./services.ts";

const silences = (fake) => fake.messages.map(({ silent }) => silent);

async function opened(name, test = undefined, options = {}) {
  const { fake, env } = await service(name, test);
  return { fake, channel: open(name, env, { test, ...options }) };
}

// These mostly wait between attempts, so they run side by side.
describe.concurrent.each(CHANNELS)("%s", (name) => {
  const hasSilence = name !== "slack";

  test("news sounds, and the rest is silent where it can be", async (context) => {
    const { fake, channel } = await opened(name, context);
    expect(await channel.send(parcel())).toMatchObject({ delivery: "sent", text: channel.render(parcel().layout) });
    expect(await channel.send(parcel(QUIET))).toMatchObject({ delivery: "sent" });
    await channel.say({ text: "Stand-up", sound: true, isTrusted: true });
    expect(silences(fake)).toEqual([false, hasSilence, false]);
    expect(fake.messages[0].text).toContain(`${HEADLINE}\n\nNew\n🔴 acme/app main · CI`);
    expect([channel.name, channel.isPrivate, channel.origin]).toEqual([name, name === "telegram", fake.url]);
  });

  test.for([
    ...BREAKDOWNS,
    ...STALLS,
    ["answers 204", (fake) => fake.fail(faults.reply({ status: 204 }))],
    ["redirects to another host", (fake) => fake.fail(faults.redirect("http://localhost:1"))],
    ["asks for an hour's pause", (fake) => fake.fail(fake.tooManyRequests(3600))],
  ])("nothing counts as sent, or rings twice, when it %s", async ([, breakDown], context) => {
    const { fake, channel } = await opened(name, context, { signal: AbortSignal.timeout(450) });
    await breakDown(fake);
    const receipt = await channel.send(parcel());
    expect(receipt).toMatchObject({ delivery: "failed", why: expect.stringMatching(new RegExp(name, "i")) });
    expect(receipt.why).not.toMatch(/planted/i);
    expect(silences(fake).filter((silent) => !silent).length).toBeLessThan(2);
  });

  test.for([
    ["a 502", () => faults.serverError()],
    ["a short pause", (fake) => fake.tooManyRequests(0)],
  ])("after %s, which took nothing, the next try sounds", async ([, fault], context) => {
    const { fake, channel } = await opened(name, context);
    fake.fail(fault(fake), { times: 1 });
    expect((await channel.send(parcel())).delivery).toBe("sent");
    expect(silences(fake)).toEqual([false]);
  });

  test.for([
    ["did arrive", faults.lostReply, [false]],
    ["was confirmed by half", faults.cutBodyCleanly, [false]],
    ["never arrived", faults.reset, []],
    ["timed out at a gateway", faults.serverError(504), []],
  ])("the repeat of an alert that %s is silent, and is not taken for its sound", async ([, fault, first], context) => {
    const { fake, channel } = await opened(name, context);
    fake.fail(fault, { times: 1 });
    expect((await channel.send(parcel())).delivery).toBe("failed");
    expect(silences(fake)).toEqual([...first, ...(hasSilence ? [true] : [])]);
  });

  test("a task's lost sound throws, and a silent report's confirmed repeat counts", async (context) => {
    const { fake, channel } = await opened(name, context);
    fake.fail(faults.reset, { times: 1 });
    await expect(channel.say({ text: "Stand-up", sound: true, isTrusted: true })).rejects.toThrow("cut its reply");
    fake.fail(faults.reset, { times: 1 });
    expect((await channel.send(parcel(QUIET))).delivery).toBe(hasSilence ? "sent" : "failed");
  });

  test("refused details fall back to the counts, which still sound", async (context) => {
    const { fake, channel } = await opened(name, context);
    const refusal = json(400, { ok: false, description: "bad", code: 40000, error: "bad", message: "bad" });
    fake.fail(faults.reply(name === "slack" ? { status: 400, body: "invalid_blocks" } : refusal), { times: 1 });
    expect((await channel.send(parcel())).delivery).toBe("sent");
    expect(fake.messages).toMatchObject([{ silent: false, text: expect.stringMatching(/^Heartbeat.*refused the/s) }]);
  });
});

describe.each(WEBHOOKS)("%s's address", (name) => {
  test("is needed, whole, and never shown", async () => {
    const { fake, variable } = await service(name);
    const refusal = (value) => {
      try {
        return open(name, { [variable]: value });
      } catch (error) {
        return explain(error);
      }
    };
    expect(refusal("")).toContain(`${variable} is not set. Add it to secrets.env`);
    for (const value of ["planted", fake.url, fake.address.replace("http://", "")]) {
      expect(refusal(value)).toMatch(/in the environment is not a whole .* https:/);
      expect(refusal(value)).not.toMatch(/planted/);
    }
    const { why } = await open(name, { [variable]: `${fake.address}x` }).send(parcel());
    expect(why).toContain(name === "ntfy" ? "NTFY_TOKEN" : `Check ${variable} in the environment`);
    expect(why).not.toMatch(/planted/);
  });

  test("works as it is pasted, and alone chooses nothing", async () => {
    const { fake, variable, env } = await service(name);
    for (const value of [` ${fake.address}/ `, `<${fake.address}>`, `${fake.address}?thread_id=5`]) {
      expect((await open(name, { [variable]: value }).send(parcel())).delivery).toBe("sent");
    }
    expect(fake.requests.at(-1).query.get("thread_id")).toBe("5");
    expect(open("telegram", env)).toBeNull();
  });

  test("of another service is no delivery", async () => {
    const other = await service(WEBHOOKS[(WEBHOOKS.indexOf(name) + 1) % 3]);
    const { variable } = await service(name);
    const channel = open(name, { [variable]: other.fake.address }, { signal: AbortSignal.timeout(200) });
    expect(await channel.send(parcel())).toMatchObject({ delivery: "failed", why: expect.stringContaining(variable) });
  });
});

/** The minutes at which quiet beats are sent, each a little early or late as a scheduler's are. */
async function quietDays(name, days, minutes) {
  const { fake, channel } = await opened(name, undefined, { config: { every: `${minutes}m` } });
  const start = Date.now();
  const sent = [];
  let lastSent = 0;
  for (let minute = 0; minute < (days * DAY) / MINUTE; minute += minutes) {
    const now = start + minute * MINUTE - (minute % 7) * 1000;
    const { delivery } = await channel.send(parcel({ ...QUIET, now, lastSent }));
    if (delivery === "held") continue;
    sent.push(minute);
    lastSent = now;
  }
  return { fake, channel, sent, last: { now: lastSent + 1000, lastSent } };
}

test("Slack gets one report a day, at the same time, and whatever sounds or is insisted on", async () => {
  const { channel, sent, last } = await quietDays("slack", 3, 30);
  expect(sent).toEqual([0, 1440, 2880]);
  const deliveries = [{}, { ...QUIET, insist: true }, { sound: false }, { ...QUIET, lastSent: last.now + 9 * DAY }];
  const receipts = await Promise.all(deliveries.map((changes) => channel.send(parcel({ ...last, ...changes }))));
  expect(receipts.map(({ delivery }) => delivery)).toEqual(["sent", "sent", "held", "sent"]);
});

test("a day of beats every minute leaves ntfy.sh room for a hundred alerts, and then names the limit", async () => {
  const { fake, channel, sent, last } = await quietDays("ntfy", 1, 1);
  expect(sent).toHaveLength(144);
  for (let count = 0; count < 106; count++) expect((await channel.send(parcel(last))).delivery).toBe("sent");
  fake.clearLog();
  expect((await channel.send(parcel(last))).why).toContain("daily message quota");
  expect(fake.requests).toHaveLength(1);
});

test("at the usual pace ntfy gets every report, and only one without news replaces the last such", async () => {
  const { fake, env } = await service("ntfy");
  fake.token = "tk_planted";
  const channel = open("ntfy", { ...env, NTFY_TOKEN: fake.token });
  for (const changes of [QUIET, QUIET, { sound: false }, {}])
    await channel.send(parcel({ ...changes, lastSent: Date.now() }));
  const [series, ...others] = fake.requests.map(({ headers }) => headers["x-sequence-id"]);
  expect([series, fake.messages.length]).toEqual([expect.any(String), 4]);
  expect(others).toEqual([series, undefined, undefined]);
});

test("a question is asked in a Telegram channel too, which has no reply box", async () => {
  const { fake, env } = await service("telegram");
  fake.addChat({ id: -1001, type: "channel" });
  fake.addChat({ id: -1002, type: "supergroup" });
  for (const id of ["-1001", "-1002"]) {
    const channel = open("telegram", { ...env, TELEGRAM_CHAT_ID: id });
    await channel.say({ text: "How was the day?", sound: true, isTrusted: true, asksForReply: true });
    expect(channel.isPrivate).toBe(false);
  }
  expect(fake.messages).toMatchObject([false, true].map((forceReply) => ({ forceReply, silent: false })));
});
