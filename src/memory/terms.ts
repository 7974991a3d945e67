import { stemmer } from "stemmer";
import { FILLERS, IRREGULAR_FORMS } from "./english.ts";

/** Scripts without spaces between words, and Korean, which joins its particles on. */
const SCRIPTS = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"];
const UNSPACED = `[[${SCRIPTS.map((script) => `\\p{sc=${script}}`).join("")}ーｰﾞﾟ]--\\p{P}]`;
const LETTER = `[[\\p{L}\\p{M}\\p{N}]--${UNSPACED}]`;
const RUN = new RegExp(`(${UNSPACED}+)|${LETTER}+`, "gv");
const KATAKANA = /^[\p{sc=Katakana}ー]+$/u;
/** Japanese particles and endings, and the commonest Chinese ones. */
const PARTICLE = /^(\p{sc=Hiragana}{1,2}|[的了是在和吗呢])$/u;
const ACCENTS = /[\u0300-\u036f]/g;
/** No script piles up so many, and normalizing them takes quadratic time. */
const PILED_MARKS = /\p{M}{30,}/gu;
const ASCII = /^[\t\n -~]*$/;
const SHORTEST_PREFIX = 3;
/** What `postgresql` is worth to a search for `postgres`. */
const PREFIX_WEIGHT = 0.4;

/** One word of a query. */
interface Term {
  word: string;
  /** Empty in a script without spaces, where the word counts wherever it stands. */
  stems: string[];
}

/** The words of a query, and how often a text holds each of them. */
export class Terms {
  private readonly terms: Term[];
  /** Finds the words that start like a term. Only those are stemmed, which is what makes a search fast. */
  private readonly candidates: RegExp;
  private readonly weights = new Map<string, number[]>();

  constructor(query: string) {
    const all = splitWords(query);
    const telling = all.filter(({ word }) => !FILLERS.has(word) && !PARTICLE.test(word));
    const distinct = new Map((telling.length > 0 ? telling : all).map((term) => [term.stems[0] ?? term.word, term]));
    this.terms = [...distinct.values()];
    // A stem's last letter may not be the word's: `try` gives `tri`.
    const starts = this.terms.flatMap(({ stems }) => stems.map((stem) => stem.replace(/(?<=.)[ei]$/, "")));
    // Looking behind only once a start is found is several times faster.
    const choices = starts.map((start) => [...start].slice(0, SHORTEST_PREFIX).join("")).join("|");
    this.candidates = new RegExp(`(${choices || "(?!)"})(?<!${LETTER}\\1)${LETTER}*`, "gv");
  }

  get length(): number {
    return this.terms.length;
  }

  /** A count for each term, or null where the text holds none. */
  countIn(text: string): number[] | null {
    const folded = fold(text);
    const counts = this.terms.map(({ word, stems }) => (stems.length > 0 ? 0 : folded.split(word).length - 1));
    for (const word of folded.match(this.candidates) ?? []) {
      const weights = this.weigh(word);
      for (let index = 0; index < weights.length; index++) counts[index] = (counts[index] ?? 0) + (weights[index] ?? 0);
    }
    return counts.some(Boolean) ? counts : null;
  }

  private weigh(word: string): number[] {
    let weights = this.weights.get(word);
    if (!weights) {
      const stem = stemOf(word);
      weights = this.terms.map((term) => {
        if (term.stems.includes(stem)) return 1;
        return term.word.length >= SHORTEST_PREFIX && word.startsWith(term.word) ? PREFIX_WEIGHT : 0;
      });
      this.weights.set(word, weights);
    }
    return weights;
  }
}

function splitWords(query: string): Term[] {
  return [...query.normalize("NFC").matchAll(RUN)].flatMap(([run, unspaced]): Term[] => {
    if (unspaced) return segment(unspaced).map((word) => ({ word: fold(word), stems: [] }));
    // Folding can bring out other characters: `½` becomes `1⁄2`.
    return (fold(run).match(RUN) ?? []).map((word) => {
      const stem = stemOf(word);
      const forms = IRREGULAR_FORMS.find((group) => group.some((form) => stemOf(form) === stem));
      return { word, stems: forms?.map(stemOf) ?? [stem] };
    });
  });
}

/** The dictionary breaks up loanwords that it lacks, and a scrap like the `ン` of `トークン` would match anything. */
function segment(run: string): string[] {
  const words: string[] = [];
  for (const { segment: word } of new Intl.Segmenter("en", { granularity: "word" }).segment(run)) {
    const last = words.at(-1) ?? "";
    const isScrap = KATAKANA.test(fold(last + word)) && last !== "" && Math.min(last.length, word.length) < 3;
    words.push(isScrap ? `${words.pop()}${word}` : word);
  }
  return words;
}

/** The stemmer makes `deploi` of `deployed`, but `deploy` of `deployment`. */
function stemOf(word: string): string {
  return stemmer(word).replace(/y$/, "i");
}

/** Without letter case, accents or full-width forms. */
function fold(text: string): string {
  if (ASCII.test(text)) return text.toLowerCase();
  return text.replace(PILED_MARKS, "").normalize("NFKD").replace(ACCENTS, "").normalize("NFC").toLowerCase();
}
