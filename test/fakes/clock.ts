export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** A running clock that can be moved. The fakes read it, and the sandbox shifts the binary's `Date` to match. */
export class Clock {
  offset = 0;

  now = (): number => Date.now() + this.offset;

  set(time: string | number | Date): void {
    this.offset = new Date(time).getTime() - Date.now();
  }

  advance(milliseconds: number): void {
    this.offset += milliseconds;
  }

  ago(milliseconds: number): number {
    return this.now() - milliseconds;
  }
}
