// Runs the real binary against a fake GitHub and Telegram through one short morning, and shows each message.
import { styleText } from "node:util";
import { MINUTE } from "../test/fakes/index.ts";
import type { SentMessage } from "../test/fakes/telegram/chat.ts";
import { Sandbox } from "../test/support/sandbox.ts";

const BEAT = 30 * MINUTE;

const box = await Sandbox.start({ config: { repos: ["acme/*"] }, now: new Date().setUTCHours(9, 0, 0, 0) });
try {
  await tellStory();
} finally {
  await box.stop();
}

async function tellStory(): Promise<void> {
  console.log("The real heartbeat, against a fake GitHub and Telegram on this machine. No account is used.");
  const app = box.github.repo("acme/app");
  const site = box.github.repo("acme/site");
  const pull = site.pull({ number: 23, title: "Fix login" });
  const workspace = ["--as", "app-2"];

  app.run("success");
  site.run("success");
  pull.run("success");
  await beat("Everything is green.");

  app.push();
  app.run("failure");
  const threads = [1, 2, 3].map(() => pull.thread({ author: "review-bot[bot]" }));
  await heartbeat("workspace", "block", "needs the staging key", ...workspace);
  await beat("A push breaks main, a bot reviews a pull request, and an agent gets stuck.");

  await heartbeat("workspace", "unblock", ...workspace);
  await beat("The agent has its key. The rest is no longer news, so the phone stays quiet.");

  box.github.access.revoked = true;
  await beat("The GitHub token expires. What cannot be checked is never taken for fine.");

  box.github.access.revoked = false;
  app.push();
  app.run("success");
  for (const thread of threads) thread.resolved = true;
  await beat("The token is renewed, the fix lands, and the threads are resolved.");
}

async function beat(whatHappened: string): Promise<void> {
  box.clock.set(Math.floor(box.clock.now() / BEAT + 1) * BEAT);
  const time = new Date(box.clock.now()).toISOString().slice(11, 16);
  console.log(`\n${paint("bold", time)}  ${whatHappened}\n`);
  const earlier = box.telegram.messages.length;
  await heartbeat("check", "--quiet");
  for (const message of box.telegram.messages.slice(earlier)) show(message);
  // The next scene happens between two beats.
  box.clock.advance(18 * MINUTE);
}

async function heartbeat(...parameters: string[]): Promise<void> {
  const { code, stderr } = await box.run(parameters);
  if (code !== 0) throw new Error(`heartbeat ${parameters.join(" ")} exited with ${code}:\n${stderr}`);
}

function show({ text, silent }: SentMessage): void {
  const colour = silent ? "gray" : "yellow";
  console.log(paint(colour, `  ╭─ Telegram, ${silent ? "silently" : "with sound 🔔"}`));
  for (const line of text.split("\n")) console.log(`  ${paint(colour, "│")} ${line}`);
  console.log(paint(colour, "  ╰─"));
}

function paint(style: Parameters<typeof styleText>[0], text: string): string {
  return process.stdout.isTTY && !process.env.NO_COLOR ? styleText(style, text) : text;
}
