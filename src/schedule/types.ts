export const SCHEDULER_NAMES = ["launchd", "systemd", "cron"] as const;
export type SchedulerName = (typeof SCHEDULER_NAMES)[number];

/** What a scheduler is asked to do. Times are in milliseconds. */
export interface Job {
  /** An argument list. It holds no secret and no control character. */
  command: string[];
  /** The time between starts. */
  every: number;
  timeout: number;
}

/** Where a schedule lives. */
export interface Site {
  /** Tells apart the entries of two heartbeat homes. */
  name: string;
  userHome: string;
  /** For the scheduler's own tools. */
  env: Record<string, string>;
}

/** An entry as it was found. */
export interface Entry {
  /** Comparable with what `render` gives. */
  text: string;
  /** Empty where the entry was edited beyond recognition. */
  command: string[];
}

/** Why an entry does not fire, or might stop. */
export interface Trouble {
  problem: string;
  mend: string;
  /** False where beats may be running all the same. */
  certain: boolean;
}

export interface Scheduler {
  name: SchedulerName;
  /** For messages: a file, or `your crontab`. */
  place: string;
  render(job: Job): string;
  /** Adds or replaces the entry, and gives what the user should know about it. */
  install(job: Job): Promise<string[]>;
  find(): Promise<Entry | null>;
  trouble(): Promise<Trouble | null>;
  remove(): Promise<void>;
}
