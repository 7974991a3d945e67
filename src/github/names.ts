export function ownerOf(repo: string): string {
  return repo.slice(0, repo.indexOf("/"));
}

/** GitHub ignores letter case in the names of accounts, repositories and labels. */
export function sameName(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}
