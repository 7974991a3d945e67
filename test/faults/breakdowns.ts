import { json } from "../fakes/exchange.ts";
import { faults } from "../support/index.ts";

/** What any service can do to a client. Each row breaks the fake that it is given. */
export const BREAKDOWNS = [
  ["refuses connections", (fake) => fake.stop()],
  ["resets connections", (fake) => fake.fail(faults.reset)],
  ["cuts its replies", (fake) => fake.fail(faults.cutBody)],
  ["sends half of each body", (fake) => fake.fail(faults.cutBodyCleanly)],
  ["is behind a sign-in page", (fake) => fake.fail(faults.signInPage)],
  ["answers 200 with an empty object", (fake) => fake.fail(faults.reply(json(200, {})))],
  ["answers 502", (fake) => fake.fail(faults.serverError(502))],
];

/** These end only when the beat's time is up. */
export const STALLS = [
  ["hangs", (fake) => fake.fail(faults.hang)],
  ["drips its replies", (fake) => fake.fail(faults.slowDrip())],
];

export async function mend(fake) {
  fake.heal();
  await fake.stop();
  await fake.start();
}
