export { Clock, DAY, HOUR, MINUTE, SECOND } from "./clock.ts";
export * as faults from "./faults.ts";
export { githubFaults } from "./github/errors.ts";
export { FakeGitHub } from "./github/server.ts";
export { FakeHealthchecks } from "./healthchecks.ts";
export { FakeProxy } from "./proxy.ts";
export { telegramFaults } from "./telegram/errors.ts";
export { FakeTelegram } from "./telegram/server.ts";
export { autoLinks, links } from "./telegram/text.ts";
