/** What the first line counts, in its order. */
export const NOUNS = {
  ci: "CI failure",
  comment: "PR comment",
  blocker: "blocker",
  stale: "stale PR",
  command: "failing command",
  other: "other finding",
};

interface KindRules {
  icon: string;
  noun: string;
  /**
   * `reminding`: at once, and again with each reminder. `once`: at once.
   * `stalled`: once, when nobody seems to be working on it any more.
   */
  sounds: "reminding" | "once" | "stalled";
}

/** What a finding can be about, most urgent first. Messages list findings in this order. */
export const KINDS = {
  /** CI of the default branch, or one of `ci.branches`. */
  watched: { icon: "🔴", noun: NOUNS.ci, sounds: "reminding" },
  release: { icon: "🔴", noun: NOUNS.ci, sounds: "once" },
  /** An agent, a label or a deploy's approval. */
  blocker: { icon: "🚧", noun: NOUNS.blocker, sounds: "reminding" },
  /** An agent that died in mid-turn. */
  death: { icon: "🚧", noun: NOUNS.blocker, sounds: "once" },
  command: { icon: "❗", noun: NOUNS.command, sounds: "once" },
  /** For a check that needs no icon or words of its own. */
  other: { icon: "❗", noun: NOUNS.other, sounds: "once" },
  /** CI of a pull request. */
  pull: { icon: "🟠", noun: NOUNS.ci, sounds: "stalled" },
  /** CI of any other branch. */
  branch: { icon: "🟠", noun: NOUNS.ci, sounds: "stalled" },
  /** A merge conflict, or a run that awaits approval, on a pull request or another branch. */
  obstacle: { icon: "🚧", noun: NOUNS.blocker, sounds: "stalled" },
  review: { icon: "💬", noun: NOUNS.comment, sounds: "stalled" },
  stale: { icon: "💤", noun: NOUNS.stale, sounds: "once" },
} as const satisfies Record<string, KindRules>;

export type Kind = keyof typeof KINDS;
export const KIND_NAMES = Object.keys(KINDS) as Kind[];
