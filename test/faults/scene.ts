import { cpSync, rmSync } from "node:fs";
import { expect } from "vitest";
import { wholeBeat } from "../github/whole-beat.ts";
import { MINUTE, sandbox } from "../support/index.ts";

/** Every secret that the fakes hand out contains this word. */
export const SECRET = /planted/i;
const STACK_TRACE = /^\s+at .+:\d+:\d+\)?$/m;

/** acme/app is green. acme/site has a red main branch and a review thread. */
export async function scene({ config = {}, context = undefined, ...options } = {}) {
  const box = await sandbox({ now: "2031-03-04T09:00:00Z", ...options }, context);
  const configure = (extra) => box.writeConfig({ repos: ["acme/app", "acme/site"], ...config, ...extra });
  configure({});
  const app = box.github.repo("acme/app");
  const site = box.github.repo("acme/site");
  app.run("success");
  site.run("failure");
  site.pull().thread();
  return { box, app, site, configure };
}

export const OLD_FINDINGS = ["ci acme/site", "reviews acme/site"];
export const ALL_FINDINGS = ["ci acme/app", ...OLD_FINDINGS];

export function breakMain(repo) {
  repo.push();
  return repo.run("failure", { job: "fresh-failure" });
}

/** The next scheduled beat. Whatever befalls it, it may show no secret and no stack trace. */
export async function beat(box, options = {}) {
  box.clock.advance(30 * MINUTE);
  const earlier = box.telegram.messages.length;
  const result = await box.check([], options);
  expectDiscreet(box, result);
  return { ...result, sent: box.telegram.messages.slice(earlier) };
}

/** The same in this process, where a beat that would have exited with an error throws. */
export async function quickBeat(box) {
  const result = await wholeBeat(box);
  expectDiscreet(box, { stdout: JSON.stringify(result.json), stderr: "" });
  return { code: 0, ...result };
}

export function expectDiscreet(box, { stdout, stderr }) {
  const stored = box.files().filter((file) => file !== "secrets.env");
  const everything = [stdout, stderr, JSON.stringify(box.telegram.messages), ...stored.map((file) => box.read(file))];
  for (const text of everything) {
    expect(text).not.toMatch(SECRET);
    expect(text).not.toMatch(STACK_TRACE);
  }
}

export function named(findings) {
  return findings.map(({ check, repo }) => [check, repo].filter(Boolean).join(" ")).sort();
}

/** The messages that rang the phone about what `breakMain` did. */
export function alerts(messages) {
  return messages.filter(({ silent, text }) => !silent && text.includes("fresh-failure"));
}

/** A sound beat finds everything, and takes nothing for resolved. */
export function expectWholePicture({ code, json }, findings = ALL_FINDINGS) {
  expect({ code, ...json }).toMatchObject({ code: 0, status: "alert", delivery: "sent", unchecked: [], resolved: [] });
  expect(named(json.findings)).toEqual(findings);
}

/** Stores one of each kind of user data. The finding that it mutes is the review thread. */
export async function addUserData(box, { json }) {
  const review = json.findings.find(({ check }) => check === "reviews");
  for (const command of [`mute ${review.id}`, "workspace post hello --as app-1", "memory add remember"]) {
    expect(await box.run(command.split(" "))).toMatchObject({ code: 0 });
  }
}

export function userData(box) {
  const files = box.files().filter((file) => !/^(state\/|heartbeat\.log)/.test(file));
  return Object.fromEntries(files.map((file) => [file, box.read(file)]));
}

/** Gives a function that puts the home folder back as it is now. */
export function snapshot(box) {
  const copy = `${box.root}/snapshot`;
  cpSync(box.home, copy, { recursive: true });
  return () => {
    rmSync(box.home, { recursive: true });
    cpSync(copy, box.home, { recursive: true });
  };
}
