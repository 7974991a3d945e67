import type { Secrets } from "../config/secrets.ts";

export function githubApiUrl(secrets: Secrets): string {
  return secrets.url("GITHUB_API_URL") ?? "https://api.github.com";
}

/** Enterprise Server keeps GraphQL beside `/api/v3`, not below it. */
export function graphqlUrl(apiUrl: string): string {
  return `${apiUrl.replace(/\/api\/v3$/, "/api")}/graphql`;
}

/** The host that people and `gh` know: `github.com` for `api.github.com`. */
export function webHost(apiUrl: string): string {
  const { host, pathname } = new URL(apiUrl);
  return pathname === "/" ? host.replace(/^api\./, "") : host;
}
