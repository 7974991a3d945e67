import type { Context } from "../../app/context.ts";
import { withRuntime } from "../../app/runtime.ts";
import { SERVICES } from "../../channels/webhook/services.ts";
import { lastGoodConfig } from "../../config/last-good.ts";
import { loadConfig } from "../../config/load.ts";
import type { Config } from "../../config/schema.ts";
import { describeRhythm, refuseEndlessSilence } from "../install/job.ts";
import { examineAgents } from "./agents.ts";
import { examineChannel } from "./channel.ts";
import { examineChecks, examineTokens } from "./github.ts";
import { examineFiles, examineLastBeat, examinePing } from "./machine.ts";
import { examineModel } from "./model.ts";
import { examineSchedule } from "./schedule.ts";
import { fault, faultFrom, ok, type Verdict } from "./verdict.ts";

const SETTING_UP = { isSettingUp: true };

/** Tests the whole set-up, and gives each verdict as it is reached. */
export async function* diagnose(context: Context): AsyncGenerator<{ topic: string; verdict: Verdict }> {
  const config = readableConfig(context);
  // A broken config is one fault: the other tests go by the last one that worked.
  const settings = config ?? { ...lastGoodConfig(context.home), model: undefined };
  const service = settings.channel === "telegram" ? "Telegram" : SERVICES[settings.channel].title;
  const told: Verdict[] = [];
  const tests: Record<string, () => Verdict[] | Promise<Verdict[]>> = {
    Config: () => examineConfig(context),
    Files: () => examineFiles(context),
    GitHub: () => withRuntime(context, settings, examineTokens, SETTING_UP),
    Checks: () => (config ? withRuntime(context, config, (run) => examineChecks(run, told), SETTING_UP) : []),
    [service]: () => withRuntime(context, settings, examineChannel),
    Schedule: () => examineSchedule(context, config, settings),
    "Last beat": () => examineLastBeat(context, settings),
    Model: () => examineModel(context, settings),
    Ping: () => examinePing(context),
    Agents: () => examineAgents(context),
  };
  for (const [topic, test] of Object.entries(tests)) {
    const verdicts = await Promise.resolve()
      .then(test)
      .catch((error) => [faultFrom(error)]);
    told.push(...verdicts);
    for (const verdict of verdicts) yield { topic, verdict };
  }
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
  return [ok(`${home.config} asks for ${describeRhythm(config)}.`)];
}
