from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from skillpress.base.atomic import write_file
from skillpress.base.errors import UsageError
from skillpress.catalog.survey import Survey, survey
from skillpress.cli import model_options as llm
from skillpress.cli.output import notice, print_json, print_lines
from skillpress.cli.source_options import AsOfOption, PolicyOption, parse_time
from skillpress.formats.check import CheckReport
from skillpress.gates.adoption.baseline import baseline_of
from skillpress.report import text
from skillpress.settings.gates import Profile
from skillpress.settings.policy import BASELINE_FILE
from skillpress.source.source import open_source

Format = Literal["text", "json"]


def command(
    path: Annotated[Path, typer.Argument(help="A repository, a folder or one skill.")] = Path(),
    ref: Annotated[str | None, typer.Option(help="Check a commit, not the working tree.")] = None,
    policy_file: PolicyOption = None,
    output: Annotated[Format, typer.Option("--format", help="How to report.")] = "text",
    profile: Annotated[
        Profile | None, typer.Option(help="Make portability warnings errors, for this host.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Fold no repeats.")] = False,
    write_baseline: Annotated[
        bool, typer.Option("--write-baseline", help="Accept today's errors; fail only on new ones.")
    ] = False,
    as_of: AsOfOption = None,
    deep_scan: Annotated[
        bool, typer.Option("--deep-scan", help="Also have a language model read each skill.")
    ] = False,
    llm_command: llm.LlmCommand = None,
    llm_url: llm.LlmUrl = None,
    llm_model: llm.LlmModel = None,
    llm_timeout: llm.LlmTimeout = llm.DEFAULT_SECONDS,
) -> None:
    """Run the gates, and report what they find."""
    review = None
    if deep_scan:
        from skillpress.catalog import deep_scan as scan
        from skillpress.model.adapter import choose_model

        review = partial(scan.review, choose_model(llm_command, llm_url, llm_model, llm_timeout))
    with open_source(path, ref) as source:
        policy = source.policy(policy_file).with_profile(profile)
        result = survey(source, policy, as_of=parse_time(as_of), also_now=True, review=review)
    result.require_skills()
    _print(result, output, everything)
    if write_baseline:
        _write_baseline(result)
    elif any(finding.fails for record in result.records for finding in record.findings):
        raise typer.Exit(1)


def _print(result: Survey, output: Format, everything: bool) -> None:
    for message in result.notices:
        notice(message)
    if output == "json":
        print_json(
            CheckReport(skills=result.records, skipped=result.skipped, notices=result.notices)
        )
        return
    print_lines(text.skipped_report(result.skipped, everything))
    print_lines(text.findings_report(result.records, everything))
    print_lines(text.withheld_report(result.records))
    print_lines([text.summary(result.records)])


def _write_baseline(result: Survey) -> None:
    source = result.source
    if source.scope != "." or (source.repository and source.repository.work_tree is None):
        raise UsageError("a baseline covers a whole working tree", "Run this from its root.")
    write_file(source.root / BASELINE_FILE, baseline_of(result.records))
    notice(f"Wrote {BASELINE_FILE}. Its errors no longer fail a run; their skills stay withheld.")
