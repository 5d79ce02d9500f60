import pytest

from skillpress.search.scope import scope_of
from skillpress.search.tokens import ANALYZER, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C++17, C# and F#", ["c++", "17", "c#", "and", "f#"]),
        ("ASP.NET on .net, not .network", ["asp", "dotnet", "on", "dotnet", "not", "network"]),
        ("snake_case/kebab-case", ["snake", "case", "kebab", "case"]),
        ("Résumé ＰＤＦ İstanbul", ["resume", "pdf", "istanbul"]),
        ("合并PDF文件夹", ["合并", "pdf", "文件", "件夹"]),
        ("ﾃﾞｰﾀ", ["デー", "ータ"]),
        ("문서 변환", ["문서", "변환"]),
        ("Отчёт हिन्दी", ["отчет", "हिन्दी"]),
        ("🎉 \ud800 --", []),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(
    ("one", "other"),
    [("k8s", "Kubernetes"), ("cpp", "c++"), ("the deployed queries", "deploying a query")],
)
def test_spellings_share_terms(one, other):
    assert ANALYZER.terms(one) == ANALYZER.terms(other) != []


def test_short_acronyms_are_not_plurals():
    assert ANALYZER.terms("iOS AWS DNS") == ["ios", "aws", "dns"]


@pytest.mark.parametrize(
    ("tail", "cases"),
    [
        ("Do not use for scans, faxes or photos.", ("scans", "faxes", "photos")),
        ("DO NOT USE FOR: scans (use ocr-tool), faxes.", ("scans", "faxes")),
        ("Don’t use this skill when the file is locked.", ("the file is locked",)),
        ("It should not be used for scans.", ("scans",)),
        ("Not for scans — use ocr-tool instead.", ("scans",)),
        ("Not intended for scans, e.g. faxes.", ("scans", "e.g. faxes")),
        ("Does not handle scans.", ("scans",)),
        ("Never use on scans.", ("scans",)),
        ('Use for "fill this." Refuse and route elsewhere for scans.', ("scans",)),
        ("Skip for scans.", ("scans",)),
        ("For scans, see ocr-tool.", ("scans",)),
        ("Do not use for:\n- scans\n- faxes\nUse when asked.", ("scans", "faxes")),
        ("不适用于扫描件、传真。", ("扫描件", "传真")),
        ("画像には使用しないでください。", ("画像",)),
        ("Trigger even when the user does not say PDF.", ()),
        ("Use when a form does not work or fields do not load.", ()),
        ("Use when the viewer does not support XFA or hooks do not trigger on save.", ()),
        ("Use when someone says 'this is not for me'.", ()),
        ("当阅读器不支持表单时使用。", ()),
        ("Use even if the user doesn't use the word form.", ()),
        ('Use when someone says "my form does not load in Acrobat".', ()),
    ],
)
def test_disclaimed_cases(tail, cases):
    scope = scope_of(f"Fills forms. {tail}")
    assert scope.disclaimed == cases
    assert scope.claimed.startswith("Fills forms.")
    assert not any(case in scope.claimed for case in cases)


def test_a_claim_after_a_disclaimer_is_kept():
    scope = scope_of("Not for scans; use when a form has fields. Signs contracts.")
    assert scope.disclaimed == ("scans",)
    assert "form has fields" in scope.claimed
    assert "Signs contracts" in scope.claimed
