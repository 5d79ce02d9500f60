from pathlib import Path
from typing import Annotated

import typer

from skillpress.base.errors import UsageError
from skillpress.cli.options import FormatOption
from skillpress.cli.output import notice, print_json, print_lines
from skillpress.source.source import open_source


def command(
    skill: Annotated[str, typer.Argument(help="Its id, name or folder, now or earlier.")],
    repo: Annotated[Path, typer.Option(metavar="DIR", help="The repository.")] = Path(),
    ref: Annotated[str, typer.Option(metavar="REF", help="The commit to look back from.")] = "HEAD",
    between: Annotated[
        tuple[str, str] | None,
        typer.Option("--diff", metavar="A B", help="Compare two versions, commits or tags."),
    ] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="How many changes to show.")] = 30,
    output: FormatOption = "text",
) -> None:
    """Show who changed a skill, when and how, across renames."""
    from skillpress.formats.diff import Diff
    from skillpress.report.changes import changes_report
    from skillpress.report.history import history_report, unified_diff
    from skillpress.review.changes import change_between
    from skillpress.review.history import Timeline

    if not skill.strip():
        raise UsageError("name a skill")
    with open_source(repo, ref) as source:
        timeline = Timeline(source, source.policy(), skill)
        if between:
            old, new = map(timeline.version, between)
            changes = list(filter(None, [change_between(old.record, new.record)]))
            if output == "json":
                print_json(Diff(before=between[0], after=between[1], changes=changes))
            else:
                lines = [*changes_report(changes), *unified_diff(old.load(), new.load())]
                print_lines(lines or ["They are the same."])
            return
        history = timeline.history(limit)
    if output == "json":
        print_json(history)
    else:
        print_lines(history_report(history))
    if len(timeline.revisions) > limit:
        notice(f"It has {len(timeline.revisions):,} changes; raise --limit to see the older ones.")
    elif not history.complete:
        notice("This clone is shallow, so older changes may be missing.")
