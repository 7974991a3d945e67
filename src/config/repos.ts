const PASTED_PREFIX = /^(?:[a-z+]+:\/\/[^/]+\/|[\w.-]+@[\w.-]+:|(?:[\w-]+\.)+[a-z]+\/(?=.+\/))/i;
const OTHER_HOST = /^(?:[a-z+]+:\/\/)?(?:[\w.-]+@)?(?:gitlab\.com|bitbucket\.org|codeberg\.org)[/:]/i;
const NAME = /^[\w-]+\/(?!\.+$)[\w.-]+$/;
const GLOB = /^[\w-]+\/[\w.*?[\]{},-]+$/;
const EXCLUSION = /^[\w*?-]+\/[\w.*?[\]{},-]+$/;

export const REPO_EXAMPLE = 'Write owner/name, a GitHub URL, or a glob under one owner such as "acme/ios-*".';

/** `owner/name` from a name, a web or clone address, or a link to any page of a repository; else null. */
export function parseRepo(text: string): string | null {
  const name = withoutAddress(text.trim());
  return NAME.test(name) ? name : null;
}

/** As `parseRepo`, but globs (`acme/*`) and exclusions (`!acme/old`) pass too. */
export function parseRepoPattern(text: string): string | null {
  const tidy = text.trim();
  const pattern = withoutAddress(tidy.replace(/^!\s*/, ""));
  if (tidy.startsWith("!")) return EXCLUSION.test(pattern) ? `!${pattern}` : null;
  return (isGlob(pattern) ? GLOB : NAME).test(pattern) ? pattern : null;
}

export function isGlob(pattern: string): boolean {
  return /[*?[{]/.test(pattern);
}

function withoutAddress(text: string): string {
  if (OTHER_HOST.test(text)) return text;
  const path = text.replace(PASTED_PREFIX, "");
  const name =
    path === text
      ? text
      : path
          .replace(/[?#].*/, "")
          .split("/", 2)
          .join("/");
  return name.replace(/\/$/, "").replace(/\.git$/i, "");
}
