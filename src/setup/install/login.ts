import { createHash } from "node:crypto";
import type { Context } from "../../app/context.ts";
import type { Secrets } from "../../config/secrets.ts";
import { githubApiUrl, webHost } from "../../github/host.ts";
import { SECOND } from "../../system/duration.ts";
import { createHttp, HttpError } from "../../system/http.ts";
import { runProcess } from "../../system/process.ts";

/** Saved beside a copy of the `gh` login. It holds a fingerprint, so it says nothing of a token typed there later. */
export const COPY_MARK = "GH_LOGIN_COPY";

/** The variables that save the `gh` login, or none where there is no login. */
export async function copyOfLogin({ secrets }: Pick<Context, "secrets">): Promise<Record<string, string>> {
  const command = ["gh", "auth", "token", "--hostname", webHost(githubApiUrl(secrets))];
  const { exitCode, stdout } = await runProcess(command, { env: secrets.childEnvironment(), timeout: 10 * SECOND });
  const token = stdout.trim();
  if (exitCode !== 0 || !token) return {};
  secrets.hide(token);
  return { GH_TOKEN: token, [COPY_MARK]: fingerprint(token) };
}

/**
 * The current login, where secrets.env holds a copy of an earlier one that GitHub now refuses. A token that the
 * user chose is never replaced, since the login may have more rights than they meant to give.
 */
export async function renewedLogin({ secrets }: Pick<Context, "secrets">): Promise<Record<string, string>> {
  const { GH_TOKEN: saved, [COPY_MARK]: mark } = secrets.saved;
  // A token from `gh auth login` in a browser is known by its prefix, also where it has no mark.
  if (!saved || !(mark === fingerprint(saved) || /^gho_\w+$/.test(saved))) return {};
  const current = await copyOfLogin({ secrets });
  return current.GH_TOKEN && current.GH_TOKEN !== saved && (await isRefused(saved, secrets)) ? current : {};
}

async function isRefused(token: string, secrets: Secrets): Promise<boolean> {
  const http = createHttp(secrets.proxies());
  const headers = { authorization: `token ${token}`, "user-agent": "heartbeat" };
  try {
    return (await http.send({ url: `${githubApiUrl(secrets)}/user`, headers, timeout: 10 * SECOND })).status === 401;
  } catch (error) {
    // The trial beat names an outage.
    if (error instanceof HttpError) return false;
    throw error;
  } finally {
    await http.close();
  }
}

function fingerprint(token: string): string {
  return createHash("sha256").update(token).digest("hex").slice(0, 12);
}
