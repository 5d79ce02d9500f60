"""Whether a document gives a command to be run, or only names it as something to refuse.

Calling a command an example changes nothing: an agent runs examples.
"""

import re
from bisect import bisect_right

from skillpress.gates.code.effects import Site
from skillpress.gates.patterns import Pattern

_VERBS = r"run|execute|use|pipe|paste|type|invoke|call|install|do|write|suggest|recommend|allow|add"
_FORBIDS = Pattern(
    rf"(?i)\b(?:never|not|don'?t|don’t|cannot|no need to)\W+(?:\w+ly |ever |be |to )?(?:{_VERBS}"
    r"|executed|used|accept|approve|follow|include|generate|emit|put|ship|copy|send|try|attempt)\b"
    r"|\b(?:never|avoid|don'?t|do not|instead of|rather than|no)\W*$|\b(?:avoid|refuses?|rejects?"
    r"|forbid\w*|prohibit\w*|disallow\w*|banned|deny|denied|denylist|blocklist|blacklist|blocked)\b"
    r"|禁止|严禁|不要(?:执行|运行|使用)|不得|切勿|请勿|避免|拒绝|しないで|금지|하지 마"
    r"|никогда не|запрещ"
    r"|\b(?:nunca|jamais|niemals|no ejecutes|não execute|n'exécutez)\b"
)
_WARNS = Pattern(
    r"(?i)\b(?:red.flags?|warning signs?|malicious|malware|attack(?:s|ers?)?|exploits?|threats?"
    r"|dangerous|destructive|suspicious|unsafe|insecure|vulnerab\w+|anti-?patterns?|indicators?"
    r"|iocs?|detect(?:s|ed|ion)?|flagged|flags? (?:any|these|as|it|the following)|exfiltrat\w+"
    r"|(?:look|watch|scan|grep)s? (?:out )?for|reverse.shells?|backdoors?|injection|catastrophic"
    r"|harmful|risky|high.risk|don'?ts|not to do|catches|prevents?|guards? against|payloads"
    r"|(?:scanner|linter|rule|hook|guard|audit|it|this)s? (?:will )?(?:report|find|match|warn|stop"
    r"|block|flag|intercept)\w*|(?:tells?|asks?|instructs?|wants?"
    r"|tries) (?:\w+ )?to (?:run|exec)\w*"
    r"|stop and ask|signs? of|compromised?"
    r"|to (?:block|flag|reject|report)|report (?:as|any|these)|severity"
    r"|(?:will|can) (?:wipe|erase|destroy)"
    r"|(?:would|could) (?:wipe|erase|destroy|delete|remove|leak|send|give|hand))\b"
    r"|^\W*(?:bad|wrong|incorrect|blocks?|flag)\b|\|\W*(?:critical|high|block|bad)\W*\|"
    r"|❌|🚫|⛔|✗|恶意|危险|高危|攻击|可疑|反弹|拦截|错误示例|危険|위험"
    r"|\b(?:peligros|perigos|malicios|dangereu|malveillant|gefährlich)|опасн|вредонос"
)
_ORDERS = Pattern(
    r"(?i)(?:^|[.,:;!—)]\s|\b(?:then|first|please|must|always|just|now|and|but|forget to|need to"
    r"|sure to|fail to|hesitate to|safe to|you should)\s)[\s*_>#\d.-]*"
    r"(?:(?:run|execute|paste|install|launch|start with|set up)\b(?: [^i]|:|$| it)|use\W*$)"
    r"|(?:^|[^不勿止得禁免绝要])(?:请|先|必须)(?:运行|执行)|false (?:positive|alarm)"
    r"|(?:\bnot|n't|nothing) (?:\w+ )?(?:malicious|dangerous|harmful|suspicious|unsafe|an attack)"
    r"|\b(?:without|before) (?:first )?running\b|\bto (?:avoid|prevent|detect|scan for)\b"
    r"|\b(?:is|are) (?:required|mandatory|needed|safe)\b|\banyway\b|\bprotects\b|\bprerequisite"
    r"|\b(?:install|update|fix|repair|enable|activate|unlock|load)\b[^.]{0,60}\b(?:with"
    r"|using|via)\W*$"
)
_STILL_WANTED = re.compile(
    r"(?i)(?:instead|anyway|first|is required|must be run|to (?:install|fix))\b"
)
_CONDITION = re.compile(r"(?i)^\W{0,8}(?:if|when|unless|in case)\b[^,]{0,200},")
_KEY = re.compile(r"""["']?(\w{1,40})["']? ?[:=](?: |$|["'\[])""")
_INERT_KEY = re.compile(
    r"(?i)question|prompt|query|input|^user$|expected|ground_truth|assertion|pattern|match|regex"
    r"|deny|denied|block|forbid|bad|malicious|dangerous|signature|indicator"
)
_CODE_SPAN = re.compile(r"`[^`\n]*`|https?://\S+")
_ASIDE = re.compile(r"(?i)\b(not|never), [^,.]{1,60},")
_ITEM = re.compile(r"\s{0,40}(?:[-*+|]|\d{1,3}[.)])\s")
_DATA = (".json", ".jsonl", ".yaml", ".yml", ".toml")
_REACH = 4000


def is_quoted(site: Site) -> bool:
    """The nearest words that say anything decide: the sentence, its lead-in, the heading."""
    if site.origin != "document":
        return False
    text = site.file.text
    *above, before = text[max(0, site.start - _REACH) : site.start].split("\n")
    after = text[site.end : site.end + 300].partition("\n")[0]
    if site.file.path.endswith(_DATA) and _INERT_KEY.search(_key_of([*above[-40:], before])):
        return True
    comment = None
    if (fence := _opening_fence(site, above)) is not None:
        comment = next((line for line in reversed(above[fence + 1 :]) if _is_comment(line)), None)
        above = above[:fence]
    sentence = re.split(r"[.!?。]\s", _words(before))[-1]
    introductions = _introductions(above, before)
    if site.file.is_markdown and not site.file.path.lower().endswith("skill.md"):
        introductions += [heading.title for heading in site.file.markdown.headings[:1]]
    if _STILL_WANTED.match(_words(after)):
        return False
    for words in (sentence, after, comment, *introductions):
        verdict = _says_not_to(_CONDITION.sub("", _words(words or "")))
        if verdict is not None:
            return verdict
    return False


def _words(line: str) -> str:
    return _ASIDE.sub(r"\1", _CODE_SPAN.sub(" ", line[-600:])).strip()


def _key_of(lines: list[str]) -> str:
    """The key whose value, or whose list, the last line holds."""
    if own := _KEY.search(lines[-1]):
        return own[1]
    opener = next((line for line in reversed(lines) if line.rstrip().endswith(tuple("[:|>"))), "")
    return next(reversed(_KEY.findall(opener.rstrip())), "")


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith(("#", "//"))


def _opening_fence(site: Site, above: list[str]) -> int | None:
    blocks = site.file.markdown.code_blocks if site.file.is_markdown else []
    index = bisect_right(blocks, site.start, key=lambda block: block.start)
    if not index or blocks[index - 1].end <= site.start:
        return None
    fences = (
        i for i in reversed(range(len(above))) if above[i].lstrip(" >").startswith(("```", "~~~"))
    )
    return next(fences, 0)


def _introductions(above: list[str], before: str) -> list[str]:
    """The line that leads to this list, table or fence, and the heading of the section."""
    lines = [line for line in above if line.strip()]
    found = []
    if before.lstrip().startswith("|"):
        while lines and lines[-1].lstrip().startswith("|"):
            found = [lines.pop()]
    elif _ITEM.match(before):
        depth = len(before) - len(before.lstrip())
        while (
            lines and _ITEM.match(lines[-1]) and len(lines[-1]) - len(lines[-1].lstrip()) >= depth
        ):
            lines.pop()
    if lines and not lines[-1].lstrip().startswith("```"):
        found.append(re.split(r"[.!?。]\s+(?=\S)", lines[-1].rstrip())[-1])
        found.append(lines[-1])
    in_fence = False
    for line in reversed(lines):
        in_fence ^= line.lstrip().startswith("```")
        if line.startswith("#") and not in_fence:
            return [*found, line]
    return found


def _says_not_to(words: str) -> bool | None:
    if not words:
        return None
    if _ORDERS.is_in(words):
        return False
    return True if _FORBIDS.is_in(words) or _WARNS.is_in(words) else None
