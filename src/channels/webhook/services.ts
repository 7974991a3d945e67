import { discord } from "./discord.ts";
import { ntfy } from "./ntfy.ts";
import { slack } from "./slack.ts";
import type { Service, ServiceName } from "./types.ts";

export const SERVICES: Record<ServiceName, Service> = { ntfy, slack, discord };
