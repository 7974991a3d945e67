import type { Sandbox } from "../support/sandbox.ts";

/** An executable that records its calls. `answer("bootstrap", 5, 0)` gives exit codes in turn; the last one lasts. */
function recorder(box: Sandbox, name: string, verb: string, tail = "") {
  const folder = `${box.root}/${name}`;
  box.write(`${folder}/calls`, "");
  box.program(
    name,
    `echo "$*" >>'${folder}/calls'
    codes='${folder}'/"${verb}"
    if [ -f "$codes" ]; then
      read -r code rest <"$codes"
      [ -z "$rest" ] || echo "$rest" >"$codes"
      [ "$code" = 0 ] || { echo "${verb} failed: $code" >&2; exit "$code"; }
    fi
    ${tail}`,
  );
  return {
    calls: () => box.read(`${folder}/calls`).split("\n").filter(Boolean),
    answer: (to: string, ...codes: number[]) => box.write(`${folder}/${to}`, `${codes.join(" ")}\n`),
  };
}

export function launchctl(box: Sandbox) {
  const tool = recorder(box, "launchctl", "$1");
  tool.answer("bootout", 113, 0);
  return tool;
}

export function systemctl(box: Sandbox) {
  return recorder(box, "systemctl", "$2");
}

export function loginctl(box: Sandbox) {
  const flag = `${box.root}/linger`;
  const tail = `case "$*" in
    *enable-linger*) touch '${flag}' ;;
    *) [ -f '${flag}' ] && echo Linger=yes || echo Linger=no ;;
  esac`;
  return recorder(box, "loginctl", "$2", tail);
}

/** `crontab`, and a `ps` that shows its daemon. */
export function crontab(box: Sandbox, table?: string | Uint8Array) {
  const path = `${box.root}/crontab`;
  if (table !== undefined) box.write(path, table);
  box.program("ps", "echo cron");
  box.program(
    "crontab",
    `case "$1" in
      -l) cat '${path}' 2>/dev/null || { echo "no crontab for user" >&2; exit 1; } ;;
      -) cat >'${path}' ;;
      *) exit 64 ;;
    esac`,
  );
  return { path, table: () => (box.exists(path) ? box.read(path) : null) };
}

/** The shell command that a cron makes of a line. Debian's also halves doubled backslashes. */
export function cronCommand(line: string, { halvesBackslashes = true } = {}): string {
  const field = line.trimEnd().split(" ").slice(5).join(" ");
  return field.replace(/\\(.)|%.*/g, (match, escaped) => {
    if (escaped === undefined) return "";
    return escaped === "%" || (escaped === "\\" && halvesBackslashes) ? escaped : match;
  });
}
