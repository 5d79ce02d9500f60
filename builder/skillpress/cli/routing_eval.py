"""`eval --routing`."""

from collections.abc import Iterator
from pathlib import Path

from typer import style

from skillpress.base.errors import UsageError
from skillpress.base.text import counted, one_line
from skillpress.cli.output import notice, print_json, print_lines
from skillpress.cli.rival_skills import contenders
from skillpress.search.build import IndexBuilder
from skillpress.search.evaluation import DEPTH, Evaluation, Miss, evaluate
from skillpress.search.trigger_tests import read_labelled, trigger_tests
from skillpress.source.source import open_source


def run_routing_eval(
    path: Path, *, queries: Path | None, ref: str | None, policy: Path | None, as_json: bool
) -> None:
    tests = read_labelled(queries) if queries else []
    with open_source(path, ref) as source:
        rules = source.policy(policy)
        builder = IndexBuilder(rules.settings.search)
        for it in contenders(source, rules):
            builder.add(it.record, it.skill)
            if it.named and not queries:
                tests += trigger_tests(it.skill, lambda file: notice(f"{file} is not valid JSON."))
    if not tests:
        raise UsageError(
            f"there are no test queries in {queries or path}",
            'Give a skill evals/triggers.json, as [{"query": "...", "should_trigger": true}], '
            'or pass --queries with lines of {"query": "...", "expected": "skill-name"}.',
        )
    index = builder.finish()
    result = evaluate(index.engine(), index.cards, tests, rules.settings.search.thresholds)
    for message in index.notices:
        notice(message)
    if result.unknown_skills:
        names = one_line(", ".join(result.unknown_skills), 300)
        notice(f"Left out the tests that expect only skills which are not here: {names}")
    if result.ranks is None and result.refusals is None:
        raise UsageError("no test query expects a skill that is here")
    if as_json:
        print_json(result)
    else:
        print_lines(_report(result))


def _report(result: Evaluation) -> Iterator[str]:
    for miss in result.misses:
        yield f"{style('miss', 'yellow', bold=True)} {one_line(_outcome(miss))}"
        yield style(f"  > {one_line(miss.query, 160)}", dim=True)
    if result.misses:
        yield ""
    if ranks := result.ranks:
        yield f"{counted(ranks.queries, 'query', 'queries')} for a skill ({result.mode})"
        yield (
            f"  Hit@1 {ranks.hit_at_1:.3f}  Recall@3 {ranks.recall_at_3:.3f}  "
            f"Recall@5 {ranks.recall_at_5:.3f}  Recall@10 {ranks.recall_at_10:.3f}  "
            f"MRR {ranks.mrr:.3f}  nDCG {ranks.ndcg:.3f}"
        )
        rightly = (
            "" if ranks.invoke_precision is None else f", {ranks.invoke_precision:.0%} rightly"
        )
        yield f"  auto-invoked {ranks.invoke_rate:.0%}{rightly}"
    if refusals := result.refusals:
        yield counted(refusals.queries, "negative query", "negative queries")
        yield f"  clean none {refusals.clean_none:.0%}  safe none {refusals.safe_none:.0%}"
    if better := result.suggestion:
        yield ""
        yield (
            f"On these queries, the settings below would auto-invoke {better.invoke_rate:.0%}, "
            f"and {better.precision:.0%} of all invocations would be right:"
        )
        yield "  [search]"
        yield f"  invoke_similarity = {better.invoke_similarity}"
        yield f"  invoke_lead = {better.invoke_lead}"


def _outcome(miss: Miss) -> str:
    if not miss.expected:
        return f"{miss.winner} was invoked, and should not be"
    place = f"is ranked {miss.rank}" if miss.rank else f"is not in the top {DEPTH}"
    winner = f"{miss.winner} won ({miss.decision})" if miss.winner else "nothing matched"
    return f"{' or '.join(miss.expected)} {place}; {winner}"
