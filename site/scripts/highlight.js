// Colours comments, strings and keywords. It runs here because the file viewer needs it anyway,
// and at build time it would cost more than all the rest of a page.

import { all, element } from "./page.js";

const LONGEST = 300_000;

const anyOf = (words) => new RegExp(String.raw`(?<![\w.-])(?:${words.replaceAll(" ", "|")})(?![\w-])`);
const QUOTED = /"(?:\\.|[^"\\\n])*"?|(?<![a-z]{2})'(?:\\.|[^'\\\n])*'/;
const NUMBER = /(?<![\w.-])\d+(?:\.\d+)?(?![\w.-])/;
const HASH_COMMENT = /(?<!\S)#.*/;
const CONSTANTS = "true false null True False None nil";

const GRAMMARS = {
  "sh bash zsh shell console ps1 powershell dockerfile makefile": {
    comment: HASH_COMMENT,
    string: QUOTED,
    name: /\$\{?\w+\}?|(?<= )--?[a-zA-Z][\w-]*/,
    keyword: anyOf("if then else elif fi for while do done case esac function export local return"),
  },
  "py python python3 rb ruby r": {
    comment: /#.*/,
    string: new RegExp(`"""[^]*?(?:"""|(?![^]))|'''[^]*?(?:'''|(?![^]))|${QUOTED.source}`),
    keyword: anyOf(
      "and as assert async await break class continue def elif else end except finally for from " +
        `if import in is lambda not or pass raise return try while with yield ${CONSTANTS}`,
    ),
    name: /(?<=\b(?:def|class) )\w+|@[\w.]+/,
    number: NUMBER,
  },
  "js mjs cjs jsx javascript ts tsx typescript go rs rust c h cpp c++ cu cuda cs csharp java kotlin swift php css": {
    comment: /(?<!:)\/\/.*|\/\*[^]*?(?:\*\/|(?![^]))/,
    string: new RegExp(`\`[^\`]*\`|${QUOTED.source}`),
    keyword: anyOf(
      "async await break case catch class const continue default else enum export extends fn for " +
        "from func function if impl import interface let namespace new package private pub public " +
        `return static struct switch throw try type use using var void while ${CONSTANTS}`,
    ),
    number: NUMBER,
  },
  "json jsonc jsonl yaml yml toml ini env hcl": {
    comment: HASH_COMMENT,
    name: /"[^"\n]{0,200}"(?=\s?:)|(?<=^[ -]{0,40})\w[\w.-]{0,200}(?=:(?!\S)| ?=)/,
    string: QUOTED,
    keyword: anyOf(CONSTANTS),
    number: NUMBER,
  },
  sql: {
    comment: /--.*/,
    string: QUOTED,
    keyword: anyOf("SELECT FROM WHERE JOIN ON AS AND OR NOT GROUP ORDER BY LIMIT WITH CREATE TABLE"),
    number: NUMBER,
  },
  "html xml svg": { comment: /<!--[^]*?(?:-->|(?![^]))/, name: /<\/?[\w:-]+/, string: /"[^"\n]*"/ },
  "md markdown": { name: /^#{1,6} .*/, comment: /^(?:```|---).*/, string: /`[^`\n]+`/ },
  "diff patch": { comment: /^@@.*/, added: /^\+.*/, removed: /^-.*/ },
};

/** Yields [class or null, text]. The texts add up to `text`. */
export function* pieces(text, language) {
  const names = Object.keys(GRAMMARS).find((it) => it.split(" ").includes(language.toLowerCase()));
  let end = 0;
  if (names && text.length <= LONGEST) {
    const rules = Object.entries(GRAMMARS[names]);
    const pattern = new RegExp(rules.map(([, rule]) => `(${rule.source})`).join("|"), "gm");
    for (const match of text.matchAll(pattern)) {
      const [kind] = rules[match.slice(1).findIndex((group) => group !== undefined)];
      yield [null, text.slice(end, match.index)];
      yield [`code-${kind}`, match[0]];
      end = match.index + match[0].length;
    }
  }
  yield [null, text.slice(end)];
}

export function highlightBlocks() {
  for (const code of all("code[class^=language-]")) {
    const coloured = document.createDocumentFragment();
    for (const [className, text] of pieces(code.textContent, code.className.slice(9))) {
      coloured.append(className ? element("span", { className }, text) : text);
    }
    code.replaceChildren(coloured);
  }
}
