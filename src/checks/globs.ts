import picomatch from "picomatch";

/** Whether a name matches one of the globs and none that starts with `!`. A `*` matches slashes too. */
export function matcher(globs: readonly string[], { anyCase = false } = {}): (name: string) => boolean {
  const options = { dot: true, bash: true, nonegate: true, nocase: anyCase };
  const wanted = globs.filter((glob) => !glob.startsWith("!"));
  const excluded = globs.filter((glob) => glob.length > 1 && glob.startsWith("!")).map((glob) => glob.slice(1));
  const isWanted = picomatch(wanted, options);
  const isExcluded = picomatch(excluded, options);
  return (name) => isWanted(name) && !isExcluded(name);
}

/** For each glob, text that every name it matches must contain. */
export function fixedStarts(globs: readonly string[]): string[] {
  const starts = globs.filter((glob) => !glob.startsWith("!")).map((glob) => glob.replace(/[+@!]?[*?[{(\\].*/, ""));
  return [...new Set(starts)];
}
