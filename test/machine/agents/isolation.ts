import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import type { PoolOptions, PoolRunnerInitializer, PoolWorker } from "vitest/node";

const NAMESPACES = ["--net", "--pid", "--mount-proc", "--kill-child"];
/** The shell stays as process 1, so that an agent that a test kills leaves no zombie. */
const WITH_LOOPBACK = 'ip link set lo up && "$@"; exit';

/**
 * Runs a test file, and so its fakes and all that it starts, where there is no network but loopback and no other
 * process. Whatever is still running there ends with it.
 */
class IsolatedWorker implements PoolWorker {
  readonly name = "isolated";
  private child: ChildProcess;

  constructor(private readonly options: PoolOptions) {}

  async start() {
    const { distPath, env, execArgv } = this.options;
    this.child = fork(join(distPath, "workers/forks.js"), {
      execPath: "unshare",
      execArgv: [...NAMESPACES, "sh", "-c", WITH_LOOPBACK, "sh", process.execPath, ...execArgv],
      env,
      serialization: "advanced",
    });
  }

  async stop() {
    if (this.child.kill("SIGKILL")) await once(this.child, "exit");
  }

  on(event, listener) {
    this.child.on(event, listener);
  }

  off(event, listener) {
    this.child.off(event, listener);
  }

  send(message) {
    this.child.send(message);
  }

  deserialize(data) {
    return data;
  }
}

export const isolatedPool: PoolRunnerInitializer = {
  name: "isolated",
  createPoolWorker: (options) => new IsolatedWorker(options),
};
