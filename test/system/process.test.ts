import { describe, expect, test, vi } from "vitest";
import { runProcess } from "../../src/system/process.ts";

const env = { PATH: process.env.PATH };
const shell = (script, options = {}) => runProcess(["sh", "-c", script], { env, timeout: 30_000, ...options });

async function expectGone(pid) {
  expect(Number(pid)).toBeGreaterThan(1);
  await vi.waitFor(async () => expect((await shell(`ps -o stat= -p ${pid}`)).stdout).toMatch(/^\s*(Z|$)/), 10_000);
}

test("gives the exit code and output, and only the environment that it was given", async () => {
  const result = await shell('cat; echo "home=$HOME" >&2; exit 3', { input: "in" });
  expect(result).toEqual({ outcome: "exited", exitCode: 3, stdout: "in", stderr: "home=\n" });
});

test("says so when there is no such program", async () => {
  expect((await runProcess(["no-such-program"], { env, timeout: 1000 })).outcome).toBe("not-started");
});

test("ends a program that prints without end", async () => {
  const { outcome, stdout } = await shell("yes", { maxOutput: 1000, stopOnOverflow: true });
  expect([outcome, stdout.length]).toEqual(["overflow", 1000]);
});

// These mostly wait, so they run side by side.
describe.concurrent("leaves nothing running", () => {
  test("after a timeout that is ignored", async () => {
    const { outcome, stdout } = await shell('trap "" TERM; sleep 600 & echo $!; wait', { timeout: 3000 });
    expect(outcome).toBe("timeout");
    await expectGone(stdout.trim());
  });

  test("in a process group of its own", async () => {
    const script = 'console.log(child_process.spawn("sleep", ["600"], { detached: true }).pid)';
    const { stdout } = await runProcess([process.execPath, "-e", script], { env, timeout: 5000 });
    await expectGone(stdout.trim());
  });

  test("after an exit that left a child holding the pipe", async () => {
    const { exitCode, stdout } = await shell("sleep 600 & echo $!");
    expect(exitCode).toBe(0);
    await expectGone(stdout.trim());
  });
});
