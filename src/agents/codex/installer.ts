import { join } from "node:path";
import { parse } from "smol-toml";
import { readText } from "../../system/files.ts";
import { asRecord, asRecords } from "../asks.ts";
import { editJson, hookCommand, listIn, parseJson, setOrRemove, tableIn } from "../settings.ts";
import type { Edit, Installer } from "../types.ts";
import { editConfig } from "./config.ts";

export const settings = { variable: "CODEX_HOME", folder: "~/.codex" };

export const plan: Installer["plan"] = ({ settings, shared }, board) => {
  const launcher = launcherIn(settings);
  return {
    folder: join(launcher, ".."),
    launcher,
    summary: "the script that the hooks and the MCP server start",
    files: {},
    edits: [
      addHooks(join(settings, "hooks.json"), launcher),
      editConfig(join(settings, "config.toml"), { launcher, args: shared ? ["mcp", "--shared"] : ["mcp"], board }),
    ],
    nextStep: "Start Codex anew and trust the new hooks when it asks. Until then it skips them.",
  };
};

/** Codex notes its trust under a hook's place in the file, such as `…/hooks.json:session_start:0:0`. */
export const obstacle: Installer["obstacle"] = (settings) => {
  const path = join(settings, "hooks.json");
  const states = tableIn(tableIn(parse(readText(join(settings, "config.toml")) ?? ""), "hooks"), "state");
  const hooks = tableIn(parseJson(readText(path) ?? ""), "hooks");
  const isSkipped = Object.keys(groupsFor(launcherIn(settings))).some((event) => {
    const place = listIn(hooks, event).findIndex((group) => isOurs(group, launcherIn(settings)));
    const ending = `hooks.json:${event.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase()}:${place}:0`;
    const state = asRecord(Object.entries(states).find(([key]) => key.endsWith(ending))?.[1]);
    return !state.trusted_hash || state.enabled === false;
  });
  const mend = "Start Codex and trust them when it asks, or with /hooks.";
  return isSkipped ? { text: "It skips heartbeat's hooks, which are not trusted or are turned off.", mend } : null;
};

function launcherIn(settings: string): string {
  return join(settings, "heartbeat", "heartbeat.sh");
}

function groupsFor(launcher: string) {
  const note = { type: "command", command: hookCommand(launcher, "codex", "note") };
  // Without this, a long text would lose its middle.
  const whole = { additionalContextLimit: 0 };
  const briefing = { type: "command", command: hookCommand(launcher, "codex", "brief"), ...whole };
  return {
    SessionStart: { hooks: [note, briefing] },
    UserPromptSubmit: { hooks: [{ ...note, ...whole }] },
    PermissionRequest: { hooks: [note] },
    Stop: { hooks: [note] },
    Interrupt: { hooks: [note] },
    SessionEnd: { hooks: [note] },
  };
}

function isOurs(group: unknown, launcher: string): boolean {
  const hooks = asRecords(asRecord(group).hooks);
  return hooks.length > 0 && hooks.every(({ command }) => String(command).startsWith(hookCommand(launcher)));
}

function addHooks(path: string, launcher: string): Edit {
  const groups = groupsFor(launcher);
  const editing = (change: (present: unknown[], ours: object) => unknown[]) => (text: string) =>
    editJson(text, (settings) => {
      const hooks = tableIn(settings, "hooks");
      for (const [event, ours] of Object.entries(groups)) setOrRemove(hooks, event, change(listIn(hooks, event), ours));
      setOrRemove(settings, "hooks", hooks);
    });
  return {
    path,
    summary: `has hooks for ${Object.keys(groups).join(", ")}`,
    // In its old place or else last, since Codex would ask again about every hook that moved.
    add: editing((present, ours) => {
      const place = present.findIndex((group) => isOurs(group, launcher));
      return place === -1 ? [...present, ours] : present.with(place, ours);
    }),
    remove: editing((present) => present.filter((group) => !isOurs(group, launcher))),
  };
}
