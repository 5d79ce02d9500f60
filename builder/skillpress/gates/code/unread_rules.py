"""What could not be read, and so has not passed."""

from collections.abc import Iterator

from skillpress.gates.code.archives import open_archives
from skillpress.gates.rule import Example, Hit, Rule
from skillpress.settings.policy import Policy
from skillpress.skill.package import Skill

_MEDIA = {
    "native": "a native executable or library",
    "bytecode": "compiled code",
    "pickle": "a pickle, which runs code when it is loaded",
    "sealed": "an archive of a kind that is not opened",
    "data": "binary data of no known kind",
}


@Rule(
    id="unreadable-file",
    gate="content",
    severity="warning",
    title="Ships a file that cannot be read",
    why="Nobody can tell what an executable, bytecode, a pickle or a locked archive does by "
    "reading the skill, so the skill is held at tier 1. Images, fonts, PDFs, office documents and "
    "common data formats are recognised by their bytes and not reported.",
    fix="Ship the source instead, or install the program from a package registry.",
    owasp=("AST08", "AST02"),
    flagged=[Example(files={"bin/align": b"\x7fELF\x02\x01\x01" + bytes(57)})],
    passing=[Example(files={"assets/logo.png": b"\x89PNG\r\n\x1a\n" + bytes(16)})],
    unread=True,
).on_skill
def unreadable_file(skill: Skill, policy: Policy) -> Iterator[Hit]:
    from skillpress.gates.code.reading import reading_of

    for path, medium in reading_of(skill).opaque:
        yield Hit(f"{path} is {_MEDIA[medium]}", path)
    for path, reason in skill.analysis(open_archives).problems:
        yield Hit(f"{path} could not be opened in full: {reason}", path)


@Rule(
    id="unreadable-code",
    gate="content",
    severity="warning",
    title="Has code too large or too deeply nested to follow",
    why="Code past the limits (300,000 symbols or 3 MB in one piece, 5,000 commands in one "
    "document, or about 150 levels of nesting) is only "
    "searched for patterns, so the skill is held at tier 1.",
    fix="Ship the source rather than a bundle, or split the file.",
    owasp=("AST08",),
    flagged=[Example(files={"scripts/deep.sh": "echo " + "$(" * 400 + "date" + ")" * 400})],
    passing=[Example(files={"scripts/today.sh": 'echo "$(date)"\n'})],
    unread=True,
).on_skill
def unreadable_code(skill: Skill, policy: Policy) -> Iterator[Hit]:
    from skillpress.gates.code.reading import reading_of

    for effect in reading_of(skill).of("unread"):
        yield Hit(
            f"this code could not be read: {effect.subject}", effect.site.file, effect.site.start
        )


RULES = (unreadable_file, unreadable_code)
