// Runs the real binary against a fake GitHub and Telegram through one short morning, and shows each message.
import { styleText } from "node:util";
import { MINUTE } from "../test/fakes/index.ts";
import { Sandbox } from "../test/support/sandbox.ts";

const BEAT = 30 * MINUTE;

const LOG = `##[group]Run npm test
npm test
##[endgroup]
 FAIL  test/login.test.ts > rejects an expired session
AssertionError: expected 200 to be 401
 ❯ test/login.test.ts:31:22
 Tests  1 failed | 212 passed (213)
##[error]Process completed with exit code 1.
`;

const box = await Sandbox.start({ config: { repos: ["acme/*"] }, now: new Date().setUTCHours(8, 50, 0, 0) });
try {
  console.log("The real heartbeat, against a fake GitHub and Telegram on this machine. No account is used.");
  await plainJob();
  await agentLoop();
} finally {
  await box.stop();
}

async function plainJob(): Promise<void> {
  const app = box.github.repo("acme/app");
  app.run("success");
  await beat("Everything is green.");

  app.push();
  app.run("failure", { log: LOG });
  await beat("A push breaks main.");

  box.github.access.revoked = true;
  await beat("The GitHub token expires. What cannot be checked is never taken for fine.");

  box.github.access.revoked = false;
  app.push();
  app.run("success");
  await beat("The token is renewed, and the fix lands.");
}

async function agentLoop(): Promise<void> {
  box.writeConfig({ repos: ["acme/*"], telegram: { listen: true } });
  const pull = box.github.repo("acme/app").pull({ number: 23, title: "Fix login" });
  await workspace("claim", "acme/app#23");
  pull.run("failure", { log: LOG });
  await beat("An agent's pull request turns red. The agent gets the failing lines, and the phone stays quiet.");
  frame("The inbox of app-2", "cyan", await workspace("inbox"));

  pull.push().run("success");
  await workspace("block", "Should sessions last 1 hour or 24?");
  await beat("The agent has fixed it, and has a question. That needs you.");

  box.telegram.chat.say("24 hours", { replyTo: box.telegram.lastMessage });
  await beat('You reply "24 hours" to that message.', 1);
  frame("The inbox of app-2", "cyan", await workspace("inbox"));
}

async function beat(whatHappened: string, mostMessages = Number.POSITIVE_INFINITY): Promise<void> {
  box.clock.set(Math.floor(box.clock.now() / BEAT + 1) * BEAT);
  const time = new Date(box.clock.now()).toISOString().slice(11, 16);
  console.log(`\n${paint("bold", time)}  ${whatHappened}\n`);
  const earlier = box.telegram.messages.length;
  await heartbeat("check", "--quiet");
  for (const { text, silent } of box.telegram.messages.slice(earlier, earlier + mostMessages)) {
    frame(`Telegram, ${silent ? "silently" : "with sound 🔔"}`, silent ? "gray" : "yellow", text);
  }
  // The next scene happens between two beats.
  box.clock.advance(18 * MINUTE);
}

function workspace(...parameters: string[]): Promise<string> {
  return heartbeat("workspace", ...parameters, "--as", "app-2");
}

async function heartbeat(...parameters: string[]): Promise<string> {
  const { code, stdout, stderr } = await box.run(parameters);
  if (code !== 0) throw new Error(`heartbeat ${parameters.join(" ")} exited with ${code}:\n${stderr}`);
  return stdout.trimEnd();
}

function frame(title: string, colour: "gray" | "yellow" | "cyan", text: string): void {
  console.log(paint(colour, `  ╭─ ${title}`));
  for (const line of text.split("\n")) console.log(`  ${paint(colour, "│")} ${line}`);
  console.log(paint(colour, "  ╰─"));
}

function paint(style: Parameters<typeof styleText>[0], text: string): string {
  return process.stdout.isTTY && !process.env.NO_COLOR ? styleText(style, text) : text;
}
