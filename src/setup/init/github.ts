import type { Runtime } from "../../app/runtime.ts";
import { Secrets } from "../../config/secrets.ts";
import { recentRepos, signedIn } from "../../github/account.ts";
import { GitHub } from "../../github/client.ts";
import { causeOf, isFault } from "../../github/faults.ts";
import { UserError } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import type { Guide } from "./guide.ts";

/** Finds a token that GitHub accepts. `variables` holds it if it was typed, and so is nowhere else yet. */
export async function connectGitHub(run: Runtime, guide: Guide) {
  let variables: Record<string, string> = {};
  for (;;) {
    const typed = variables.GH_TOKEN !== undefined;
    const secrets = typed ? new Secrets({ ...run.env, ...variables }, run.home.secrets) : run.secrets;
    const github = new GitHub({ ...run, secrets }, run.signal);
    try {
      const { name, source } = await signedIn(github);
      guide.say(`Signed in to GitHub as ${oneLine(name)}${typed ? "" : `, with ${source}`}.`);
      // Without the list, repositories can still be typed.
      return { variables, offerRepos: () => recentRepos(github).catch(() => []) };
    } catch (error) {
      if (typed && isFault(error, "token-refused")) guide.warn("GitHub refused that token.");
      else if (!isFault(error, "no-token")) throw asUserError(error);
      const token = await guide.githubToken();
      run.secrets.hide(token);
      variables = { GH_TOKEN: token };
    }
  }
}

function asUserError(error: unknown): UserError {
  const { reason, mend } = causeOf(error);
  return new UserError(`${reason}.`, { mend: mend ?? "Try again later.", exitCode: 1 });
}
