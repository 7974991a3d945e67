const STAMP = "2027-03-01T09:00:00.1234567Z ";
export const EXIT_1 = "##[error]Process completed with exit code 1.";

/** A `run:` step as the runner prints it. */
export function step(command, output = "") {
  const script = command.split("\n");
  const echo = script.map((line) => `\x1b[36;1m${line}\x1b[0m`);
  const settings = ["shell: /usr/bin/bash -e {0}", "env:", "  CI: true", "  FAIL_FAST: error", "##[endgroup]"];
  return [`##[group]Run ${script[0]}`, ...echo, ...settings, output].join("\n");
}

/** A whole job's log: a byte-order mark, set-up, these steps and the clean-up, with a timestamp on each line. */
export function jobLog(...steps) {
  const setUp = ["Current runner version: '2.330.0'", "##[group]Run actions/checkout@v4", "with:", "##[endgroup]"];
  const cleanUp = ["Post job cleanup.", "[command]/usr/bin/git version", "Cleaning up orphan processes"];
  return `\ufeff${[...setUp, ...steps, ...cleanUp].join("\n").replace(/^|(?<=\n)/g, STAMP)}\n`;
}

/** The log of a job whose one command printed `output` and failed. */
export const failedLog = (output, command = "make check") => jobLog(step(command, `${output}\n${EXIT_1}`));

export const filler = (count, line = (index) => `ok ${index} - renders row ${index}`) =>
  Array.from({ length: count }, (_, index) => line(index)).join("\n");
