// Ranking from the published index, as docs/search.md specifies. It must agree with the CLI.

import { Analyzer, isPlain, words } from "./tokens.js";

const [WRITTEN, GUESSED] = [2, 1];
const COMPLETIONS = 3;
const SHORTEST_PREFIX = 2;
const SHORTEST_TYPO = 5;
const SHORT_QUERY = 2;
const SCORE_PER_COSINE = 80_000 * 35;
const LEAST_SIMILARITY = 0.2;

function crc32(text) {
  let crc = ~0;
  for (const byte of new TextEncoder().encode(text)) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

/** Whether one letter was added, dropped, changed, or swapped with the next. */
function isOneEdit(word, other) {
  let same = 0;
  while (same < word.length && word[same] === other[same]) same++;
  const [a, b] = [word.slice(same), other.slice(same)];
  const swapped = a[0] === b[1] && a[1] === b[0] && a.slice(2) === b.slice(2);
  return a.slice(1) === b || a === b.slice(1) || a.slice(1) === b.slice(1) || swapped;
}

/** Each term with how much it counts. */
function countedTerms(found, guesses, analyzer) {
  const termsOf = (some) => some.map((word) => analyzer.term(word)).filter(Boolean);
  const written = termsOf(found);
  const pairs = written.slice(1).map((second, at) => `${written[at]} ${second}`);
  return new Map([
    ...termsOf(guesses).map((term) => [term, GUESSED]),
    ...[...written, ...pairs].map((term) => [term, WRITTEN]),
  ]);
}

export class Index {
  #vectors;

  /** `read` gives a parsed file by its path in the catalog. */
  constructor(read) {
    this.file = (name) => read(`api/v1/index/${name}.json`);
  }

  manifest() {
    return this.file("index");
  }

  async card(skill) {
    const size = (await this.manifest()).cards_per_shard;
    return (await this.file(`cards/${Math.floor(skill / size)}`)).cards[skill % size];
  }

  /** Every related skill's number, best first. `embed` gives a text's vector, or null. */
  async rank(query, embed = () => null) {
    const manifest = await this.manifest();
    const analyzer = new Analyzer(manifest);
    const found = words(query);
    const [guesses, named] = await Promise.all([
      this.#guessedWords(found, analyzer),
      this.#postings(`name:${found.join(" ") || query}`),
    ]);
    const terms = countedTerms(found, guesses, analyzer);
    const vector = await embed(found.length > SHORT_QUERY ? query : [query, ...guesses].join(" "));
    const meaning = vector && (await this.#similarities(vector));
    const scores = new Float64Array(manifest.skills);
    const add = async ([term, count]) => {
      const postings = await this.#postings(term);
      postings?.skills.forEach((skill, at) => {
        scores[skill] += count * postings.weight * postings.impacts[at];
      });
    };
    await Promise.all([...terms].map(add));
    const related = [...scores.keys()].filter((it) => scores[it] || meaning?.[it] >= LEAST_SIMILARITY);
    const total = meaning ? scores.map((score, it) => meaning[it] + score / SCORE_PER_COSINE) : scores;
    const best = (skills) => skills.sort((a, b) => total[b] - total[a] || a - b);
    return { skills: [...new Set([...best(named?.skills ?? []), ...best(related)])], terms, analyzer };
  }

  async #similarities(vector) {
    const { skills, embeddings } = await this.manifest();
    const shard = async (_, number) => {
      const bytes = atob((await this.file(`vectors/${number}`)).vectors);
      return Int8Array.from(bytes, (byte) => byte.charCodeAt(0));
    };
    const length = Math.ceil(skills / embeddings.per_shard);
    this.#vectors ??= await Promise.all(Array.from({ length }, shard));
    const size = Math.hypot(...vector);
    return Float32Array.from({ length: skills }, (_, skill) => {
      const rows = this.#vectors[Math.floor(skill / embeddings.per_shard)];
      const start = (skill % embeddings.per_shard) * vector.length;
      let [dot, square] = [0, 0];
      for (let at = 0; at < vector.length; at++) {
        dot += vector[at] * rows[start + at];
        square += rows[start + at] ** 2;
      }
      return dot / (size * Math.sqrt(square) || 1);
    });
  }

  async #postings(term) {
    const shard = crc32(term.split(" ")[0]) % (await this.manifest()).posting_shards;
    const { terms } = await this.file(`postings/${shard}`);
    if (!Object.hasOwn(terms, term)) return null;
    const [weight, gaps, impacts] = terms[term];
    let skill = 0;
    return { weight, impacts, skills: gaps.map((gap) => (skill += gap)) };
  }

  async #guessedWords(found, analyzer) {
    const typed = [...new Set(found)].filter((word) => isPlain(word) && analyzer.term(word));
    const guess = (word) => this.#guesses(word, analyzer.term(word), word === found.at(-1));
    return (await Promise.all(typed.map(guess))).flat();
  }

  async #guesses(word, term, isLast) {
    const alike = async () => (await this.file(`words/${word[0]}`)).words;
    if (isLast && word.length >= SHORTEST_PREFIX) {
      const known = await alike();
      const longer = known.includes(word) ? [] : known.filter((other) => other.startsWith(word));
      if (longer.length) return longer.slice(0, COMPLETIONS);
    }
    if (word.length < SHORTEST_TYPO || (await this.#postings(term))) return [];
    return (await alike()).filter((other) => isOneEdit(word, other)).slice(0, 1);
  }
}
