import { join } from "node:path";
import { readText } from "../../system/files.ts";
import { editJson, hookCommand, listIn, parseJson, setOrRemove, tableIn } from "../settings.ts";
import type { Edit, Installer } from "../types.ts";
import { QUESTION_TOOL } from "./dialect.ts";

/** The model sees at most 10,000 characters from one hook, so the briefing takes several. */
const BRIEFING_HOOKS = 8;
/** In seconds. A timer of over 24 days would overflow. */
const LONGEST_WAIT = 20 * 24 * 60 * 60;
const RULES = [
  "mcp__plugin_heartbeat_heartbeat",
  "Bash(heartbeat workspace:*)",
  "Bash(heartbeat show:*)",
  "Bash(heartbeat status)",
];

export const settings = { variable: "CLAUDE_CONFIG_DIR", folder: "~/.claude" };

/** A plugin in skills/ loads by itself. Only leave to use the board has to be in the user's own settings. */
export const plan: Installer["plan"] = ({ settings, shared }) => {
  const folder = join(settings, "skills", "heartbeat-plugin");
  const launcher = join(folder, "heartbeat.sh");
  const flags = shared ? ["--shared"] : [];
  const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`;
  return {
    folder,
    launcher,
    summary: "a plugin with the hooks and the MCP server",
    files: {
      ".claude-plugin/plugin.json": json({ name: "heartbeat", description: "Written by heartbeat connect" }),
      ".mcp.json": json({ mcpServers: { heartbeat: { command: launcher, args: ["mcp", ...flags] } } }),
      "hooks/hooks.json": json({ hooks: hooks(launcher) }),
    },
    edits: [allowBoard(join(settings, "settings.json"))],
    nextStep: "Restart the agents that are running now.",
  };
};

export const obstacle: Installer["obstacle"] = (settings) => {
  const path = join(settings, "settings.json");
  const own = parseJson(readText(path) ?? "");
  if (own.disableAllHooks === true) return { text: `${path} turns all hooks off.`, mend: "Remove disableAllHooks." };
  const [plugin] =
    Object.entries(tableIn(own, "enabledPlugins")).find(([id, isOn]) => /^heartbeat.*@skills-dir$/.test(id) && !isOn) ??
    [];
  return plugin ? { text: "Its heartbeat plugin is turned off.", mend: `Run: claude plugin enable ${plugin}` } : null;
};

function hooks(launcher: string) {
  const hook = (...role: (string | number)[]) => ({
    type: "command",
    command: hookCommand(launcher, "claude", ...role),
  });
  const note = { ...hook("note"), timeout: 30 };
  // Without these words, the model and the person are shown "Stop hook blocking error".
  const words = {
    rewakeSummary: "Messages from heartbeat",
    rewakeMessage: "heartbeat has messages for this workspace:",
  };
  const wait = { ...hook("wait"), asyncRewake: true, ...words, timeout: LONGEST_WAIT };
  const briefing = Array.from({ length: BRIEFING_HOOKS }, (_, part) => hook("brief", part + 1, BRIEFING_HOOKS));
  return {
    SessionStart: [{ hooks: [note, ...briefing, wait] }],
    // A turn that Esc ends has no Stop, so one is already waiting.
    UserPromptSubmit: [{ hooks: [note, wait] }],
    // At a question it waits for an answer from the phone. The dialog stays usable meanwhile.
    PermissionRequest: [{ hooks: [{ ...note, timeout: LONGEST_WAIT }] }],
    PostToolUse: [{ matcher: QUESTION_TOOL, hooks: [note] }],
    Stop: [{ hooks: [note, wait] }],
    StopFailure: [{ hooks: [note, wait] }],
    SessionEnd: [{ hooks: [note] }],
  };
}

function allowBoard(path: string): Edit {
  const allowedIn = (text: string) => listIn(tableIn(parseJson(text), "permissions"), "allow");
  const allowing = (text: string, rules: unknown[]) =>
    editJson(text, (settings) => {
      const permissions = tableIn(settings, "permissions");
      setOrRemove(permissions, "allow", rules);
      setOrRemove(settings, "permissions", permissions);
    });
  return {
    path,
    summary: `allows ${RULES.join(", ")}`,
    add: (text) => allowing(text, [...allowedIn(text), ...RULES.filter((rule) => !allowedIn(text).includes(rule))]),
    remove(text, before) {
      const added: unknown[] = RULES.filter((rule) => !allowedIn(before).includes(rule));
      return allowing(
        text,
        allowedIn(text).filter((rule) => !added.includes(rule)),
      );
    },
  };
}
