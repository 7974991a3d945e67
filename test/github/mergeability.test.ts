import { expect, test } from "vitest";
import { watching } from "../checks/watch.ts";

test("many repositories share their questions about conflicts, and each gets its own answer", async () => {
  const { github, beat } = await watching({ repos: ["acme/*"] });
  const pulls = Array.from({ length: 40 }, (_, index) => github.repo(`acme/service-${index}`).pull());
  for (const index of [3, 38]) pulls[index].mergeable = "CONFLICTING";
  const { findings, unchecked } = await beat();
  expect([findings.map(({ repo }) => repo).sort(), unchecked]).toEqual([["acme/service-3", "acme/service-38"], []]);
  expect(github.requestsTo(({ body }) => body.includes("mergeable")).length).toBeLessThanOrEqual(20);
});
