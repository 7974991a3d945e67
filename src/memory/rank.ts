import { DAY } from "../system/duration.ts";
import { MONTHS } from "./english.ts";
import type { Entry } from "./entries.ts";
import type { Terms } from "./terms.ts";

/** BM25's two settings. Repeats and length count for little: a long entry mostly says more. */
const SATURATION = 0.8;
const LENGTH_EFFECT = 0.3;
/** Entries up to this many characters are equally short. */
const SHORT = 80;

/** What a word that an entry lacks is worth by where else it stands. A reply rarely repeats the subject before it. */
const NEARBY = [
  { offset: -1, worth: 0.6 },
  { offset: 1, worth: 0.4 },
  { offset: -2, worth: 0.4 },
  { offset: 2, worth: 0.3 },
  { offset: -3, worth: 0.2 },
  { offset: 3, worth: 0.2 },
];
const IN_HEADING = 0.6;
const IN_DATE = 0.8;
const IN_FILE = 0.12;

/** `Postgres: pinned to 15` is about Postgres, more than an entry that mentions it. */
const LABEL = /^[\d:\-[\] ]{0,20}(?:\[\w+\] )?([^:\n]{1,40}):[\s*]/;
const LABEL_BOOST = 1.3;

/** A log gets 97% of its score today, and never less than 88%. */
const FRESH = 0.97;
const MOST_FADING = 0.09;
const HALF_FADED = 30 * DAY;

export interface Page {
  /** Relative to the agent folder. */
  file: string;
  entries: Entry[];
  /** `2027-01-31`, where its name has one. */
  date: string | null;
  /** In milliseconds; null for MEMORY.md. */
  age: number | null;
}

export interface Match {
  text: string;
  /** Relative to the agent folder. */
  file: string;
  score: number;
}

/** Ranks pages as they are read, keeping only their hits. */
export class Ranking {
  /** The entries that hold a term, themselves or in their heading. Until the end, a score is only its boost. */
  private readonly hits: Match[] = [];
  /** For each hit in turn, and each term: how often it holds it, or the fraction that its surroundings give it. */
  private readonly counts: number[] = [];
  /** How many entries hold each term. */
  private readonly holders: number[];
  private entries = 0;
  private totalLength = 0;

  constructor(private readonly terms: Terms) {
    this.holders = new Array(terms.length).fill(0);
  }

  add({ file, entries, date, age }: Page): void {
    const { terms, holders } = this;
    const own = entries.map(({ text }) => terms.countIn(text));
    const headings = new Map([...new Set(entries.map(({ heading }) => heading))].map((it) => [it, terms.countIn(it)]));
    const inDate = date ? this.countInDate(date) : null;
    const inFile = holders.map((_, term) => own.some((counts) => counts?.[term]));
    const freshness = age === null ? 1 : FRESH - (MOST_FADING * age) / (age + HALF_FADED);

    for (const [index, { text, heading }] of entries.entries()) {
      this.entries++;
      this.totalLength += lengthOf(text);
      const inHeading = headings.get(heading);
      const isHit = own[index] || inHeading;
      const counts = holders.map((held, term) => {
        const count = own[index]?.[term] ?? 0;
        const above = Math.max(IN_HEADING * once(inHeading?.[term]), IN_DATE * once(inDate?.[term]));
        holders[term] = held + once(count || above);
        if (count || !isHit || !inFile[term]) return count || above;
        const nearby = NEARBY.find(({ offset }) => own[index + offset]?.[term]);
        return Math.max(above, nearby ? nearby.worth * once(own[index + nearby.offset]?.[term]) : IN_FILE);
      });
      if (!isHit) continue;
      this.hits.push({ text, file, score: freshness * (this.isAbout(text) ? LABEL_BOOST : 1) });
      this.counts.push(...counts);
    }
  }

  /** Ends the ranking. Best first, and of equal ones, the one that was added last. */
  finish(): Match[] {
    const rarities = this.holders.map((held) => Math.log(1 + (this.entries - held + 0.5) / (held + 0.5)));
    const usualLength = this.totalLength / this.entries;
    for (const [index, hit] of this.hits.entries()) {
      const damping = SATURATION * (1 - LENGTH_EFFECT + (LENGTH_EFFECT * lengthOf(hit.text)) / usualLength);
      let score = 0;
      let covered = 0;
      for (let term = 0; term < rarities.length; term++) {
        const count = this.counts[index * rarities.length + term] ?? 0;
        const repeats = Math.max(1, count);
        score += ((rarities[term] ?? 0) * once(count) * repeats * (SATURATION + 1)) / (repeats + damping);
        covered += once(count);
      }
      // Holding more of the words beats holding one of them often.
      hit.score *= score * Math.sqrt(covered);
    }
    return this.hits.reverse().sort((one, other) => other.score - one.score);
  }

  /** For `what broke in March?`. A number alone is rarely a date, so the month must be named. */
  private countInDate(date: string): number[] | null {
    const [year, month = 0, day] = date.split("-").map(Number);
    const name = MONTHS[month - 1] ?? "";
    return this.terms.countIn(name) && this.terms.countIn(`${day} ${name} ${year}`);
  }

  /** In a search for one word every hit is about it, and age should decide. */
  private isAbout(text: string): boolean {
    const label = this.terms.length > 1 && LABEL.exec(text)?.[1];
    return Boolean(label && this.terms.countIn(label));
  }
}

function once(count = 0): number {
  return Math.min(1, count);
}

function lengthOf(text: string): number {
  return Math.max(SHORT, text.length);
}
