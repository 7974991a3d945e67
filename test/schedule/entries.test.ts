import { execFileSync } from "node:child_process";
import { Cron as Pattern } from "croner";
import fc from "fast-check";
import { parse } from "plist";
import { describe, expect, test } from "vitest";
import { Cron } from "../../src/schedule/cron.ts";
import { Launchd } from "../../src/schedule/launchd.ts";
import { Systemd } from "../../src/schedule/systemd.ts";
import { sandbox } from "../support/index.ts";
import { ALLOWED_EVERY, awkwardWords, dueMinutes, job, SEED } from "./samples.ts";
import { cronCommand, crontab } from "./stand-ins.ts";

const site = { name: "heartbeat", userHome: "/home/user", env: {} };
const minutesOfTheDay = dueMinutes(1);

describe("beats fall on the clock for every allowed interval", () => {
  test("cron", () => {
    expect(ALLOWED_EVERY).toHaveLength(19);
    for (const every of ALLOWED_EVERY) {
      const fields = new Cron(site).render(job(["true"], every)).split(" ", 5);
      const runs = new Pattern(fields.join(" "), { utcOffset: 0 }).nextRuns(1440 / every + 1, new Date(-1000));
      expect(runs.map((run) => run.getTime() / 60_000)).toEqual([...dueMinutes(every), 1440]);
    }
  });

  test("launchd", () => {
    for (const every of ALLOWED_EVERY) {
      const times = parse(new Launchd(site).render(job(["true"], every))).StartCalendarInterval;
      const fires = (minute) => {
        const hour = Math.floor(minute / 60);
        return times.some(({ Hour = hour, Minute }) => Hour === hour && Minute === minute % 60);
      };
      expect(minutesOfTheDay.filter(fires)).toEqual(dueMinutes(every));
    }
  });

  // The system test has systemd itself work out every interval.
  test.each([
    [1, "*:00/1:00"],
    [30, "*:00/30:00"],
    [60, "00/1:00:00"],
    [360, "00/6:00:00"],
    [1440, "00:00:00"],
  ])("systemd, %i minutes", (every, time) => {
    expect(new Systemd(site).render(job(["true"], every))).toContain(`OnCalendar=*-*-* ${time}\n`);
  });
});

describe("any path arrives as it is", () => {
  test.each([true, false])("through a shell, and a cron that halves backslashes: %s", (halvesBackslashes) => {
    const property = fc.property(awkwardWords, (words) => {
      const line = new Cron(site).render(job(["printf", "%s\\n", ...words]));
      const command = cronCommand(line, { halvesBackslashes }).replace(">/dev/null", "");
      expect(execFileSync("/bin/sh", ["-c", command], { encoding: "utf8" })).toBe(`${words.join("\n")}\n`);
    });
    fc.assert(property, { seed: SEED });
  });

  test("systemd is left nothing to expand or split", () => {
    expect(new Systemd(site).render(job(["/bin/x", `/a b/50%h/$HOME/"q"/\\n`]))).toContain(
      String.raw`ExecStart="/bin/x" "/a b/50%%h/$$HOME/\"q\"/\\n"`,
    );
  });

  test.each(Object.entries({ Cron, Launchd, Systemd }))("and is read back from %s", async (_, Scheduler) => {
    const box = await sandbox();
    const table = crontab(box);
    const scheduler = new Scheduler({ ...site, userHome: box.userHome, env: { PATH: box.bin } });
    const property = fc.asyncProperty(awkwardWords, async (command) => {
      const text = scheduler.render(job(command));
      if (scheduler.name === "systemd") {
        const [service, timer] = text.split(/\n?# heartbeat\.\w+\n/).slice(1);
        box.write(scheduler.place.replace(/timer$/, "service"), service);
        box.write(scheduler.place, timer);
      } else {
        box.write(scheduler.name === "cron" ? table.path : scheduler.place, `${text}\n`);
      }
      expect(await scheduler.find()).toEqual({ text, command });
    });
    await fc.assert(property, { seed: SEED, numRuns: 60 });
  });
});

test("a line that cron would cut short is refused", () => {
  expect(() => new Cron(site).render(job([`/${"é".repeat(480)}`]))).toThrow("over the limit of 990 bytes");
});
