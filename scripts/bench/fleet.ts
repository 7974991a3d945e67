import type { Repo } from "../../test/fakes/github/world/repo.ts";
import { HOUR } from "../../test/fakes/index.ts";
import type { Sandbox } from "../../test/support/sandbox.ts";

const WORKFLOWS = ["CI", "Lint", "Deploy"];
const RUNS = 25;
const LOG = `${"PASS  test/login.test.ts\n".repeat(2000)}FAIL  test/login.test.ts > rejects an expired session\n`;

/** Green repositories with three workflows and 25 runs each. Every third has an open pull request. */
export function addFleet({ github }: Sandbox, size: number): Repo[] {
  return Array.from({ length: size }, (_unused, index) => {
    const repo = github.repo(`acme/service-${index + 1}`);
    const pull = index % 3 === 0 ? repo.pull() : undefined;
    pull?.thread({ resolved: true });
    for (let age = RUNS; age > 0; age--) {
      const isPulls = age <= WORKFLOWS.length;
      if (age % WORKFLOWS.length === 0) repo.push();
      const source = pull && isPulls ? pull : repo;
      source.run("success", { workflow: WORKFLOWS[age % WORKFLOWS.length], ago: age * HOUR });
    }
    return repo;
  });
}

/** Pushes to a tenth of the repositories, and breaks one workflow in each. Gives how many that is. */
export function breakATenth(repos: Repo[]): number {
  const changed = repos.filter((_repo, index) => index % 10 === 0);
  for (const repo of changed) {
    repo.push();
    for (const workflow of WORKFLOWS) repo.run(workflow === "CI" ? "failure" : "success", { workflow, log: LOG });
  }
  return changed.length;
}
