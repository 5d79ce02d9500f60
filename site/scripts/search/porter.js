// Porter's stemmer of 1980, as Snowball's `porter` defines it. "Y" marks a y that is a consonant.

const STEP_2 = {
  tional: "tion", enci: "ence", anci: "ance", abli: "able", entli: "ent", eli: "e", izer: "ize",
  ization: "ize", ational: "ate", ation: "ate", ator: "ate", alli: "al", alism: "al", aliti: "al",
  fulness: "ful", ousli: "ous", ousness: "ous", iveness: "ive", iviti: "ive", biliti: "ble",
};
const STEP_3 = { alize: "al", icate: "ic", iciti: "ic", ical: "ic", ative: "", ful: "", ness: "" };
const STEP_4 = /(al|ance|ence|er|ic|able|ible|ant|ement|ment|ent|(?<=[st])ion|ou|ism|ate|iti|ous|ive|ize)$/;
const VOWEL = /[aeiouy]/;
const SHORT_SYLLABLE = /[^aeiouy][aeiouy][^aeiouywxY]$/;
const TABLES = [STEP_2, STEP_3].map((table) => [new RegExp(`(${Object.keys(table).join("|")})$`), table]);

/** Where the region after the next vowel and consonant starts. */
function region(word, from) {
  const at = word.slice(from).search(/[aeiouy][^aeiouy]/);
  return at < 0 ? word.length : from + at + 2;
}

function withoutTense(word, r1) {
  if (word.endsWith("eed")) return word.length - 3 >= r1 ? word.slice(0, -1) : word;
  const rest = word.replace(/(ed|ing)$/, "");
  if (rest === word || !VOWEL.test(rest)) return word;
  if (/(at|bl|iz)$/.test(rest)) return `${rest}e`;
  if (/([bdfgmnprt])\1$/.test(rest)) return rest.slice(0, -1);
  return rest.length === r1 && SHORT_SYLLABLE.test(rest) ? `${rest}e` : rest;
}

export function stem(word) {
  word = word.replace(/^y/, "Y").replace(/([aeiouy])y/g, "$1Y");
  const r1 = region(word, 0);
  const r2 = region(word, r1);
  word = withoutTense(word.replace(/(?<=ss|i)es$|(?<!s)s$/, ""), r1);
  if (/[yY]$/.test(word) && VOWEL.test(word.slice(0, -1))) word = `${word.slice(0, -1)}i`;
  for (const [endings, table] of TABLES) {
    word = word.replace(endings, (ending, _, at) => (at >= r1 ? table[ending] : ending));
  }
  word = word.replace(STEP_4, (ending, _, at) => (at >= r2 ? "" : ending));
  const rest = word.slice(0, -1);
  const mayDropE = rest.length >= r2 || (rest.length >= r1 && !SHORT_SYLLABLE.test(rest));
  if (word.endsWith("e") && mayDropE) word = rest;
  if (word.endsWith("ll") && word.length - 1 >= r2) word = word.slice(0, -1);
  return word.replaceAll("Y", "y");
}
