import { existsSync } from "node:fs";
import { join } from "node:path";
import { connectedPrograms, loadConnection, runnerOf } from "../../agents/connections.ts";
import { PROGRAMS, type ProgramName } from "../../agents/programs.ts";
import { loadSessions } from "../../agents/sessions.ts";
import type { Context } from "../../app/context.ts";
import { formatDuration, SECOND } from "../../system/duration.ts";
import { errorMessage } from "../../system/errors.ts";
import { runProcess } from "../../system/process.ts";
import { counted } from "../../system/text.ts";
import { Board } from "../../workspace/board.ts";
import { installedPrograms } from "../connect/offer.ts";
import { changesOf, planOf, readExactly } from "../connect/plan.ts";
import { fault, faultFrom, ok, type Verdict, warning } from "./verdict.ts";

export async function examineAgents(context: Context): Promise<Verdict[]> {
  const connected = connectedPrograms(context.home);
  const connections = await Promise.all(connected.map((name) => examineConnection(context, name).catch(faultFrom)));
  const offers = installedPrograms(context)
    .filter(({ name }) => !connected.includes(name))
    .map(({ name, title }) =>
      warning(
        `${title} is not connected, so its stuck agents go unseen unless they say so.`,
        `Run: heartbeat connect ${name}`,
      ),
    );
  const programs = [...connections, ...offers];
  return [...programs, ...examineBoard(context, programs.length > 0)];
}

async function examineConnection(context: Context, name: ProgramName): Promise<Verdict> {
  const { home, secrets, now } = context;
  const { title, installer, watcher } = PROGRAMS[name];
  const connection = loadConnection(home, name);
  if (!connection) return ok(`${title} is not connected.`);
  const again = `Run: heartbeat connect ${name}${connection.shared ? " --shared" : ""}`;
  const plan = await planOf(context, connection);
  const [outdated] = [
    ...(existsSync(plan.launcher) ? [] : [plan.launcher]),
    ...Object.entries(plan.files).flatMap(([file, text]) => {
      const path = join(plan.folder, file);
      return readExactly(path) === text ? [] : [path];
    }),
    ...changesOf(context, connection, plan).flatMap(({ edit, now, after }) => (now === after ? [] : [edit.path])),
  ];
  if (outdated) return fault(`${title}'s connection is missing or out of date in ${outdated}.`, again);

  const started = await runProcess([plan.launcher, "--version"], { env: {}, timeout: 20 * SECOND });
  if (started.exitCode !== 0) return fault(`${title}'s hooks cannot start heartbeat, which may have moved.`, again);
  const obstacle = (await installer()).obstacle(connection.settings);
  if (obstacle) return fault(`${title}: ${obstacle.text}`, obstacle.mend);

  try {
    const run = runnerOf(home, secrets, name);
    await run("--version");
    const sightings = await (await watcher()).look(run, () => loadSessions(home, name), now());
    for (const { activity } of sightings) if (activity.is === "unknown") throw new Error(activity.why);
  } catch (error) {
    return fault(
      `${title} cannot be asked about its agents: ${errorMessage(error)}.`,
      `Upgrade both programs. ${again}`,
    );
  }
  const lastHook = Math.max(...loadSessions(home, name).map(({ at }) => at));
  const when =
    lastHook > 0 ? `Its hooks last ran ${formatDuration(now() - lastHook)} ago.` : "No agent has run lately.";
  return ok(`${title} is connected. ${when}`);
}

function examineBoard({ home, now }: Context, hasPrograms: boolean): Verdict[] {
  const workspaces = new Board(home).workspaces();
  const [latest] = workspaces;
  if (!latest) {
    const mend = 'Tell your agents to run, when they are stuck: heartbeat workspace block "<what you need>"';
    return hasPrograms
      ? []
      : [warning("No agent has ever reported to the board, so a stuck one would go unseen.", mend)];
  }
  const when = `${latest.name}, ${formatDuration(now() - latest.lastSeen)} ago`;
  return [ok(`The board knows ${counted(workspaces.length, "workspace")}. The last to report was ${when}.`)];
}
