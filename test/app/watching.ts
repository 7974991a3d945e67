import { MINUTE, sandbox } from "../support/index.ts";

export const ALL_CLEAR = "Heartbeat: all clear (CI ok, 0 PR comments, 0 blockers)";

/** A sandbox that watches one green repository, from a Monday at 09:00. `next` runs the beat after the last. */
export async function watching(config = {}, env = {}) {
  const box = await sandbox({ config: { repos: ["acme/app"], ...config }, env, now: "2027-03-01T09:00Z" });
  const app = box.github.repo("acme/app");
  app.run("success");
  const next = (after = 30 * MINUTE) => {
    box.clock.advance(after);
    return box.check();
  };
  return { box, app, next, telegram: box.telegram };
}
