/** What a line is, by what test runners, compilers and other tools print. */
export type Role =
  /** Names a test that failed. */
  | "test"
  /** A compiler's or a linter's error, with its place. */
  | "diagnostic"
  /** The process died. */
  | "crash"
  /** An exception, or a tool's own error message. */
  | "error"
  /** What a test expected, and what it got. */
  | "assertion"
  /** Names a file, task or hook that failed. */
  | "suite"
  /** Counts failures. */
  | "tally"
  /** Has a word of trouble, in no known form. */
  | "trouble"
  /** A place in the project's own code. */
  | "place"
  /** Says only that something below it failed. */
  | "exit"
  | "warning"
  /** Progress, passes, advice and other people's stack frames. */
  | "noise"
  | "other";

/** What Docker, Compose, Turborepo, pnpm, Maven, npm and loggers put before another tool's line. */
const PREFIX =
  /^(?:\s*(?:##\[(?:error|group)\]|#\d+ (?:\d+\.\d+ )?|\d+\.\d{2,3} |[\w.-]+-\d+ +\| |[@\w/.-]+:[a-z][\w:-]*: |[\w.-]+\/[\w./-]+ [a-z][\w:-]*: |\[(?:ERROR|INFO)\] |npm (?:ERR!|error) |\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d[\d.,]*Z?\]?:? |[│┃] ))*\s*/;

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join("|"), "u");
const anyCaseOf = (...patterns: RegExp[]) => new RegExp(anyOf(...patterns), "i");

/** The first that matches decides, so what only looks like trouble comes first. */
const SIGNS: [Role, RegExp][] = [
  [
    "noise",
    anyOf(
      /^(?:[✓✔√✅○↓]|ok\b|(?:--- |\[ *)?(?:X?PASS(?:ED)?|SKIP(?:PED)?|XFAIL|OK|RUN)\b|=== (?:RUN|PAUSE|CONT|NAME)|\(pass\))/,
      /(?:\.\.\. ?(?:ok|ignored|skipped\b.*)|\.{3}(?:Passed|Skipped)| (?:PASSED|SKIPPED|XFAIL|XPASS|STARTED|UP-TO-DATE)\b.*)$/,
      /^Test (?:[Cc]ase|[Ss]uite) .* (?:passed|started)\b|^test result: ok|^[\d.]+s (?:call|setup|teardown) |^\? +\S+\s+\[no test/,
      /^(?:(?:go: )?[Dd]ownload(?:ing|ed)|Compiling|Checking|Collecting|Unpacking|Setting up|Installing|Requirement already|Get:\d+) (?!.* failed\b)/,
      /^(?:##\[(?:endgroup|debug|command)\]|\[command\]|(?:DONE [\d.]+s|CACHED|CANCELED)$|(?:extracting )?sha256:)|\[(?<!(?:FAILED|ERROR) +\[) *\d+%\]$/,
      /^(?:at |File "|from |\d+: )\S?.*(?:node_modules|node:|site-packages|\/lib\/python|\/rustc\/|\/gems\/|<anonymous>\)$)/,
      /^at (?:java|jdk|sun|kotlin|org\.(?:junit|gradle|apache\.maven))|^\d+: +(?:0x|<|_*rust|core::|std::)|^\.\.\. \d+ more/,
      /^(?:info Visit|A complete log of|For more information|note: run with|> Run with|> Get more help|\* Try:|-> \[Help|\[Help \d)/,
      /^(?:To see the full stack|Re-run Maven|After correcting the|See .* for (?:the individual|more)|Node\.js v\d|● Console$)/,
      /^[^\p{L}\p{N}]*$|^[.sxFE]{10,}|^\d* *\|[\s^~|-]*$/u,
    ),
  ],
  [
    "exit",
    anyCaseOf(
      /^(?:error:? |\W*ELIFECYCLE\W* )?(?:process completed|command failed|the process .* failed|exit(?:ed|ing)?|script .* exited)(?: with)?(?: exit)? (?:code|status):? (?!13[479]\b)\d+\.?$/,
      /^g?make(?:\[\d+\])?: (?:\*\*\* \[.*\] Error \d+|Leaving)|ELIFECYCLE|^(?:command failed|lifecycle script .* failed.*)$/,
      /^\W*(?:(?:build|test|archive) fail(?:ed|ure)(?: in [\w ]+| with an exception)?|fail(?:ed|ures?)?|failure: build failed.*|errors?)\W*$/,
      /^error: (?:test (?:run )?failed|could not compile|aborting due|recipe .* failed|process didn't exit)|^ninja: build stopped|^- exit code/,
      /^(?:error:? +)?(?:command\b.* (?:exited \(\d+\)|failed with exit code \d+)|run failed: command)|^nox > .*failed|^issues found$/,
    ),
  ],
  [
    "warning",
    anyOf(
      /^\W*(?:[Ww]arn(?:ing)?|WARN(?:ING)?|npm (?:warn|WARN)|note|hint|help|DEBUG|w:)(?:\b|\s)(?!: DATA RACE|\] (?:\S+$|Code style))/,
      /[:)] ?-? (?:warning|WARNING|note)\b|^\d+:\d+ +warning |:\d+: \w*Warning: |level=(?:warn|info|debug)|"level":"(?:warn|info|debug)/,
    ),
  ],
  [
    "tally",
    anyCaseOf(
      /^\W*(?:tests?(?: (?:suites|files|result|summary))?|summary|found|executed|ran|done|failed!?|results?|total)\b.*\b[1-9]\d* (?:fail(?:ed|ures?|ing)|errors?)\b/,
      /^\W*(?:\d+ [a-z ]{3,20}, )*[1-9]\d* (?:(?:tests?|specs?|files?) )?(?:fail(?:ed|ures?|ing)?|errors?|problems?|issues?|offenses?|(?:\w+ severity )?vulnerabilit(?:y|ies)|would be reformatted)\b/,
      /^(?:tests run:|failed\W|tests: \d).*\b(?:fail(?:ures|ed)|errors)[:=] *[1-9]|^[#ℹ] fail [1-9]|^\d+ of \d+ tests failed|^\d+% tests passed|^\[warn\] code style issues|\d+ passed \| [1-9]\d* failed/,
    ),
  ],
  [
    "suite",
    anyOf(
      /^FAIL\s+(?:\S+ )?[^\s:]+(?:\s+(?:\(?[\d.]+ ?m?s\)?|\[.*\]))?$|^❯ .*\d+ failed|^● Test suite failed|^Test Suite .* failed/,
      /^> Task \S+ FAILED|\.{5}Failed$|^_{3,} .* _{3,}$|^\* What went wrong|^FAILED: |^The following (?:build commands|tests) (?:failed|FAILED)/,
      /^Execution failed for task|^Failed to execute goal|^(?:Failing tests|Failed tests|Failed examples|Testing failed):|ERR_PNPM_RECURSIVE/,
      /^(?:diff --git|Diff in|[Ww]ould reformat:?|modified:) |^\[warn\] \S+$/,
    ),
  ],
  [
    "test",
    anyOf(
      // pytest, unittest, Vitest, nextest, Go, gotestsum, Ginkgo, GoogleTest, Bun
      /^(?:FAILED|ERROR) \S+(?:::|\.py\b)|^(?:FAIL|ERROR): \w+ \(|^(?:--- |=== )?FAIL:? +\S|^\[ *FAIL(?:ED)? *\] +\D|^\(fail\) /,
      // Jest, Mocha, Playwright, RSpec, PHPUnit, ExUnit, TAP, .NET
      /^● (?!\w+ Warning|\S+\.service)\S|^[✕✗✘] (?!\[ERROR)\S|^[×✖] .*\d ?m?s\)?$|^\d+\) \S|^rspec \S+ # |^not ok \d+ (?!.*# (?:TODO|SKIP))|^Failed \S+.* \[[<\d ]+m?s\]$/,
      // Cargo, Gradle, Surefire, XCTest, CTest
      /^test \S.* \.\.\. FAILED|^\S.* > .* FAILED$|^\S+::\S.* FAILED|<<< (?:FAILURE|ERROR)!|^[A-Z]\w+\.\w+:\d+(?:->\S+)? \S|^Test [Cc]ase .* failed|: error: (?:-\[|\w+\.test)|^\d+ - \S+ \((?:Failed|Timeout|SEGFAULT)/,
    ),
  ],
  [
    "diagnostic",
    anyOf(
      // Clang, GCC, Swift, mypy, Pyright, javac, tsc, MSBuild, Kotlin, Maven
      /\.\w+(?::\d+){1,2}:? (?:- )?(?:fatal )?(?:error|ERROR)\b|\.\w+\(\d+(?:,\d+)*\): ?(?:fatal )?error|^e: \S+\.kts?\b|\.\w+:\[\d+,\d+\] /,
      // Go, Ruff, Flake8, RuboCop, ESLint, Biome, rustc, xcbeautify
      /^\S+\.\w+:\d+:\d+:? \S|^\d+:\d+ +(?:error|Error:|✖) |^\S+\.\w+ (?:format|parse|organizeImports|assist\S*) ━|^error\[[\w-]+\]: |^error [A-Z]+\d+: |^[A-Z]{1,4}\d{3,4} (?:\[\*\] )?[A-Z`]/,
    ),
  ],
  [
    "assertion",
    anyOf(
      /^E {2,}\S|^\W? ?(?:[Ee]xpected|[Rr]eceived|[Aa]ctual|[Gg]ot|[Ww]ant|left|right)\b[\w ]{0,12}:|^expect\(.*\)\.|^Failure\/Error:|^Error Trace:/,
      /^\S*Assert\w*(?:Error|Failure|Exception)\b|^[Aa]ssertion\b.*failed|^Failed asserting|^\w+_test\.go:\d+: .*(?:want|got|expect|[Ee]rror|fail)|^Assert\.\w+/,
    ),
  ],
  [
    "crash",
    anyOf(
      /^(?:panic: |fatal error: |Fatal (?:Python )?error: |WARNING: DATA RACE)|Segmentation fault|Sanitizer: |\bKilled\b|OOMKilled/,
      /heap out of memory|OutOfMemoryError|No space left on device|has timed out after|exceeded the maximum execution time|received a shutdown signal/,
    ),
  ],
  [
    "error",
    anyOf(
      /^(?:Caused by: |Uncaught |Unhandled exception\. |Exception in thread \S+ )?[\w.$:]*(?:Error|Exception)(?: \[\w+\])?(?::|$)|\.\w+:\d+: \w+(?:Error|Exception|Failure)$/,
      /^\W{0,3}(?:[\w./-]+: )?(?:[Ff]atal(?: error)?|FATAL(?: ERROR)?|[Ee]rror|ERROR|E)(?::|\]| \S.*:| in ) ?\S?|^\W*ERR_[A-Z_]+|^CMake Error|^Type error:|^[×✖❌⨯] +\S/,
      /panicked at|SIG(?:SEGV|ABRT|KILL|BUS)|[Oo]ut of memory|[Uu]ndefined (?:reference|symbol)/,
      /[Pp]ermission denied|command not found|: not found$|No such file or directory|\bE(?:ACCES|NOENT|CONNREFUSED|CONNRESET|TIMEDOUT|NOTFOUND|RESOLVE|ADDRINUSE)\b|\(?HTTP(?:\/[\d.]+)? [45]\d\d\b/,
      /^curl: \(\d+\)|Could not (?:resolve|find) |exit code 13[479]\b|No rule to make target|^Module not found|^Cannot find module|Permission to \S+ denied/,
    ),
  ],
  [
    "place",
    /^(?:at (?:async )?\S.*:\d+|File ".*", line \d+|(?:-->|❯|#|╭─\[|┌─) ?\S+:\d+|\S+\.\w+:\d+(?::\d+)?(?::? in |:?$| \+0x)|\w+_test\.go:\d+: |on \S+\.tf line \d+|> +\d+ [|│]|> {3,}\S|\d+ \| >>> )/,
  ],
  [
    "trouble",
    anyCaseOf(
      /(?<![\w/.-]|\b(?:0|no|without) )(?:errors?|fail(?:ed|s|ures?|ing)?|fatal|exception|panic|abort(?:ed|ing)|crash(?:ed)?)(?![\w/-]|\.\w|[:=] ?0\b)/,
      /\b(?:cannot|can't|could not|couldn't|unable to|not found|no \w+ found|denied|refused|forbidden|unauthorized|timed out|invalid|missing|mismatch(?:ed)?|unexpected|exceed(?:s|ed)|conflict)\b(?![/.-]\w)/,
      /\b(?:out of (?:date|sync)|not (?:up.to.date|formatted|allowed|met)|does not (?:match|exist|meet)|please run|uncommitted changes)\b|^severity: /,
    ),
  ],
];

/** A line that the runner marks as an error is one, unless its form says more. */
const VAGUE: Role[] = ["trouble", "place", "warning", "noise", "other"];
/** Every sign is near a line's start, and this bounds the time that a pattern can take. */
const LONGEST_MATCH = 400;

/** The line without what wrapping tools put before it. */
export function coreOf(text: string): string {
  return text.slice(0, LONGEST_MATCH).replace(PREFIX, "");
}

export function roleOf(text: string, core: string): Role {
  if (text.startsWith("##[warning]")) return "warning";
  if (/^npm (?:ERR!|error) (?:code \d|(?:path|workspace|location|command) )/.test(text)) return "exit";
  const role = SIGNS.find(([, pattern]) => pattern.test(core))?.[0] ?? "other";
  if (text.startsWith("##[error]") && core && VAGUE.includes(role)) return "error";
  return role === "other" && /^(?:\[ERROR\]|npm (?:ERR!|error))/.test(text) ? "trouble" : role;
}
