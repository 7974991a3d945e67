import { withRuntime } from "../../app/runtime.ts";
import type { Shell as Context } from "../../cli/shell.ts";
import { lastGoodConfig } from "../../config/last-good.ts";
import { loadConfig } from "../../config/load.ts";
import type { Config } from "../../config/schema.ts";
import { formatDuration } from "../../system/duration.ts";
import type { Terminal } from "../../system/terminal.ts";
import { counted, oneLine } from "../../system/text.ts";
import { refuseEndlessSilence } from "../install/install.ts";
import { examineAgents } from "./agents.ts";
import { examineChat } from "./channel.ts";
import { examineChecks, examineTokens } from "./github.ts";
import { examineFiles, examineLastBeat, examinePing, examineSchedule } from "./machine.ts";
import { examineModel } from "./model.ts";
import { fault, faultFrom, ok, type Verdict } from "./verdict.ts";

const TOPIC_WIDTH = 10;
const SIGNS = { ok: ["green", "✓"], warning: ["yellow", "!"], fault: ["red", "✗"] } as const;

/** Prints each verdict as it is reached, and gives whether there was no fault. */
export async function doctor(context: Context): Promise<boolean> {
  const { terminal } = context;
  const verdicts: Verdict[] = [];
  const examine = async (topic: string, test: () => Verdict[] | Promise<Verdict[]>) => {
    const found = await Promise.resolve()
      .then(test)
      .catch((error) => [faultFrom(error)]);
    for (const verdict of found) terminal.print(describe(topic, verdict, terminal));
    verdicts.push(...found);
  };

  const config = readableConfig(context);
  // A broken config is one fault: the other tests go by the last one that worked.
  const settings = config ?? { ...lastGoodConfig(context.home), model: undefined };
  await examine("Config", () => examineConfig(context));
  await examine("Files", () => examineFiles(context));
  await examine("GitHub", () => withRuntime(context, settings, examineTokens, { isSettingUp: true }));
  if (config)
    await examine("Checks", () =>
      withRuntime(context, config, (run) => examineChecks(run, verdicts), { isSettingUp: true }),
    );
  await examine("Telegram", () => withRuntime(context, settings, examineChat));
  await examine("Schedule", () => examineSchedule(context, config));
  await examine("Last beat", () => examineLastBeat(context, settings));
  await examine("Model", () => examineModel(context, settings));
  await examine("Ping", () => examinePing(context));
  await examine("Agents", () => examineAgents(context));

  const faults = verdicts.filter(({ level }) => level === "fault").length;
  terminal.print(`\n${faults === 0 ? "No faults" : counted(faults, "fault")}.`);
  return faults === 0;
}

function readableConfig({ home }: Context): Config | null {
  try {
    const config = loadConfig(home);
    return config.repos ? config : null;
  } catch {
    return null;
  }
}

function examineConfig({ home, secrets, now }: Context): Verdict[] {
  const config = loadConfig(home);
  if (!config.repos) return [fault(`There is no ${home.config}.`, "Run: heartbeat init")];
  if (secrets.fault) throw secrets.fault;
  refuseEndlessSilence(config, now());
  return [ok(`${home.config} asks for a beat every ${formatDuration(config.every)}.`)];
}

function describe(topic: string, { level, text, mend }: Verdict, terminal: Terminal): string {
  const [colour, sign] = SIGNS[level];
  const line = `${terminal.style(colour, sign)} ${topic.padEnd(TOPIC_WIDTH)} ${oneLine(text)}`;
  return mend ? `${line}\n${" ".repeat(TOPIC_WIDTH + 3)}${terminal.style("bold", oneLine(mend))}` : line;
}
