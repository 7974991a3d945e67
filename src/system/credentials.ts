const HIDDEN = "[secret]";

/** Credentials that their issuers made easy to recognize. */
const KNOWN_SHAPES = new RegExp(
  [
    /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[\s\S]*?(?:-----END [A-Z ]{1,50}-----|$)/,
    /\b(?:gh[pousr]_[\w.-]{20,}|github_pat_\w{20,}|gl[a-z]{2,4}-[\w-]{20,}|dckr_pat_[\w-]{20,})/,
    /\b(?:npm|hf|gsk|whsec|dop_v1|shp[a-z]{2}|[sr]k_(?:live|test))_[A-Za-z0-9]{16,}/,
    /\b(?:sk-[\w-]{20,}|pypi-Ag[\w-]{20,}|xox[a-z]-[\w-]{10,}|xapp-\d[\w-]{10,})/,
    /\b(?:A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|SG\.[\w-]{16,}\.[\w-]{16,}|hvs\.[\w-]{20,})/,
    /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?/,
    /(?<!\d)\d{6,12}:[\w-]{35,}/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

/** Places that hold a credential, whatever it looks like. The first group is what stays. */
const KNOWN_PLACES = [
  /(:\/\/[^\s:/@]{0,200}:)[^\s/]{1,500}(?=@)/g,
  /(:\/\/)[\w-]{20,}(?=@)/g,
  /(hooks\.slack\.com\/\w+\/|discord(?:app)?\.com\/api\/webhooks\/)[\w/-]+/g,
  /([?&](?:key|sig|signature|x-amz-signature|x-amz-credential|code)=)[^\s&"']{8,}/gi,
  /(\b(?:authorization|cookie)["']?[:=] ?["']?(?:(?:bearer|basic|token) )?)(?=[^\s"']*[\d=]|[^\s"']{16})[^\s"']{6,}/gi,
  /(\b(?:token|key|secret|password)(?: is| was)? ["']?)(?=[a-z_-]{0,40}\d)[\w-]{20,}/gi,
  /(\bbearer )(?=[a-z]*[\d._-]\w|\w{16})[\w.~+/=-]{8,}/gi,
  /(\s--?(?:[a-z]+-){0,3}(?:password|passphrase|token|secret|api-key) +)(?:"[^"\n]*"|'[^'\n]*'|(?!(?:is|was|must|or|and|to|flag|option) )[^\s-]\S*)/gi,
  /(\b(?:curl\b.{0,200}? (?:-u|--user) ?["']?[^\s:]{1,100}:|(?:login\b.{0,200}?|sshpass) -p +|mysql\w*\b.{0,200}? -p))[^\s"']+/g,
];

/** `DB_PASSWORD=…`, `"apiKey": "…"`, `token: …` */
const ASSIGNMENT =
  /(?<name>secret_key_base|pass(?:word|wd|phrase)|[_.-](?:pass|pwd|key|auth)|secret|token|credentials?|(?:api|access|account|private|secret)key)(?<sign>\\?["']?(?: ?=>? ?|: ?))(?![:=])(?<value>\\?"[^"\n]+"|'[^'\n]+'|[^\s"',;&]+)/gi;
/** What compilers and assertions print after such a name, and what GitHub has hidden already. */
const NO_VALUE = /^(?:\*+|\[secret\]|\$.*|str|string|number|boolean|any|null|nil|none|undefined|true|false)\W*$/i;
const LONG_WORD = /[A-Za-z0-9+/_-]{24,}={0,2}/g;

/** For a person's or an agent's own words, in which "the password: which one?" must stay. */
export function hideKnownKeys(text: string): string {
  return text.replace(KNOWN_SHAPES, HIDDEN);
}

/** Hides whatever is shaped like a token, a key or a password. In doubt it hides. */
export function hideCredentials(text: string): string {
  return KNOWN_PLACES.reduce((rest, place) => rest.replace(place, `$1${HIDDEN}`), hideKnownKeys(text))
    .replace(ASSIGNMENT, (whole, name, sign, value) => (isCredential(name, sign, value) ? name + sign + HIDDEN : whole))
    .replace(LONG_WORD, (word) => (looksRandom(word) ? HIDDEN : word));
}

/** `Unexpected token: punc` is a sentence, and `token: 3f9a1c77` is not. A password can be any word. */
function isCredential(name: string, sign: string, value: string): boolean {
  if (NO_VALUE.test(value)) return false;
  if (/pass|pwd/i.test(name) || sign === "=" || name === name.toUpperCase()) return true;
  return value.length >= 8 && (/^\\?["']|\d/.test(value) || value.length >= 16);
}

/** Random text changes between digits, capitals and small letters far more often than any name or path does. */
function looksRandom(word: string): boolean {
  if (!/[a-z]/.test(word) || !/[A-Z]/.test(word)) return false;
  const characters = word.replace(/[^A-Za-z0-9]/g, "").length;
  const syllables = word.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g)?.length ?? 0;
  const inWords = word.match(/[A-Z]?[a-z]{3,}|[A-Z]{5,}/g)?.join("").length ?? 0;
  return characters >= 22 && syllables / characters > 0.3 && inWords / characters < 0.5;
}
