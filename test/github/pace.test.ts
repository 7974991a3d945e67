import { afterEach, expect, test, vi } from "vitest";
import { Pacer } from "../../src/github/pace.ts";
import { busiestMinute } from "../fakes/github/load.ts";

const wait = (span) => new Promise((resolve) => setTimeout(resolve, span));

vi.mock("node:timers/promises", () => ({ setTimeout: (span) => wait(span) }));
afterEach(() => vi.useRealTimers());

test.for([
  [1000, "GET", 10],
  [400, "GET", 280],
  [300, "POST", 280],
])("%i %s requests of %i ms stay inside a minute's limits", async ([length, method, duration]) => {
  vi.useFakeTimers({ toFake: ["setTimeout", "performance"] });
  performance.eventLoopUtilization = () => ({ active: 0 });
  const pacer = new Pacer();
  const log = [];
  const request = () => {
    log.push({ method, path: "/runs", at: performance.now(), duration });
    return wait(duration);
  };
  const all = Promise.all(
    Array.from({ length }, (_, index) =>
      pacer.run(
        method === "POST" ? "https://api.github.com/graphql" : `/repos/acme/r${index}/actions/runs/${index}?page=1`,
        request,
        () => {},
      ),
    ),
  );
  for (let minute = 0; minute < 3; minute++) await vi.advanceTimersByTimeAsync(60_000);
  await all;
  const { requestsToOneEndpoint, responseSeconds, graphqlSeconds } = busiestMinute(log);
  expect(requestsToOneEndpoint).toBeLessThan(900);
  expect(responseSeconds).toBeLessThan(90);
  expect(graphqlSeconds).toBeLessThan(60);
  expect(Math.max(requestsToOneEndpoint / 900, responseSeconds / 90, graphqlSeconds / 60)).toBeGreaterThan(0.85);
});
