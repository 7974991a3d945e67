import { expect, test } from "vitest";
import { DAY } from "../support/index.ts";
import { watching } from "./watch.ts";

test("a pull request is stale from staleAfter until its next activity, also without GraphQL", async () => {
  const { repo, github, beat } = await watching({ pulls: { staleAfter: "7d" } });
  const old = repo.pull({ ago: 8 * DAY });
  repo.pull({ ago: 6 * DAY });
  const { findings, lines } = await beat();
  expect(lines).toEqual(["#1 Fix login · by agent, no activity"]);

  github.access.graphql.remaining = 0;
  expect((await beat()).findings).toEqual(findings);
  old.touch();
  expect(await beat()).toMatchObject({ findings: [], ended: [{ dropped: undefined }] });
});

test.for([
  [{ staleAfter: "30d" }, "pulls.staleAfter is longer now"],
  [{ staleAfter: "7d", ignoreAuthors: ["agent"] }, "pulls.ignoreAuthors leaves its author out"],
  [{}, "the config no longer watches it"],
])("pulls: %j drops one that nobody has touched", async ([pulls, dropped]) => {
  const { box, repo, beat } = await watching({ pulls: { staleAfter: "7d" } });
  repo.pull({ ago: 8 * DAY });
  await beat();
  box.writeConfig({ repos: ["acme/app"], pulls });
  expect((await beat()).ended).toMatchObject([{ dropped }]);
});

test("it is off until configured", async () => {
  const { repo, beat } = await watching();
  repo.pull({ ago: 80 * DAY });
  expect((await beat()).inspections.map(({ check }) => check)).not.toContain("stale");
});
