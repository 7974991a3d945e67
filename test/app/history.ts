/**
 * What happened on GitHub while heartbeat 0.1.0 (commit 7c8f6d9) wrote samples/home-0.1.0. `beat` was that release's `check`.
 * Before the second beat it also ran `workspace block`, `claim` and `post`, `memory add`, and `mute` twice.
 */
export async function playHistory({ clock, github }, beat = async () => {}) {
  const at = (time) => clock.set(`2027-03-01T${time}Z`);
  at("08:00");
  const [app, site] = [github.repo("acme/app"), github.repo("acme/site")];
  const pull = app.pull({ title: "Fix login" });
  const redMain = app.run("failure");
  pull.run("failure");
  const thread = pull.thread();
  app.run("failure", { branch: "agent/search" });
  app.issue({ title: "Rotate the keys", labels: ["blocked"] });
  site.run("success");
  site.head().status("ci/other", "failure");
  at("09:00");
  await beat();

  // From here on, only what 0.1.0 remembered shows that these three are still broken.
  at("09:10");
  redMain.deleted = true;
  pull.push();
  site.push();
  at("09:30");
  await beat();
  return { app, site, pull, thread };
}
