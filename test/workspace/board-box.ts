import { mkdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createContext } from "../../src/app/context.ts";
import { Board } from "../../src/workspace/board.ts";
import { readInbox } from "../../src/workspace/messages.ts";

export const FILE = "board/entries.jsonl";

/** Runs the board's operations in this process, in a sandbox's home. */
export function boardIn(box) {
  const at = (cwd = box.userHome, env = {}) => ({ ...createContext({ ...box.env, ...env }), cwd, now: box.clock.now });
  const { home } = at();
  let made = Date.parse("2020-01-01");
  return {
    home,
    at,
    as: (name) => at(box.userHome, { HEARTBEAT_WORKSPACE: name }),
    unread: (id) => readInbox(new Board(home), id, box.clock.now()).messages.map((message) => message.text),
    /** The files that `git init` leaves, in place of whatever was at that path. Each clone is younger than the last. */
    clone(name, repo = "acme/app") {
      const path = join(box.userHome, name);
      rmSync(path, { recursive: true, force: true });
      mkdirSync(join(path, ".git"), { recursive: true });
      writeFileSync(join(path, ".git/config"), `[remote "origin"]\n\turl = git@github.com:${repo}.git\n`);
      writeFileSync(join(path, ".git/description"), "");
      made += 1000;
      utimesSync(join(path, ".git/description"), new Date(made), new Date(made));
      return path;
    },
    edit: (from, to) => writeFileSync(box.path(FILE), readFileSync(box.path(FILE), "utf8").replace(from, to)),
  };
}

/** Lines as heartbeat writes them. */
export function entries(actions, { v = 2, at = Date.parse("2027-03-01T09:00Z") } = {}) {
  return actions.map((action, index) => `\n${JSON.stringify({ v, id: `entry-${index}`, at, ...action })}\n`).join("");
}

export function git(box, cwd, ...parameters) {
  return box.exec("git", ["-c", "user.name=agent", "-c", "user.email=agent@example.com", ...parameters], { cwd });
}
