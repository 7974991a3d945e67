import type { Context } from "../../app/context.ts";
import type { Config } from "../../config/schema.ts";
import { credentialsIn } from "../../model/variables.ts";

/** What secrets.env must hold, so that a scheduled call of the model has the credentials that this shell has. */
export function modelVariables(
  { env }: Pick<Context, "env">,
  { model }: Pick<Config, "model">,
): Record<string, string> {
  return model ? credentialsIn(env, model) : {};
}
