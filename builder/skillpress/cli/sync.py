from pathlib import Path
from typing import Annotated, Literal

import typer

from skillpress.cli.output import notice, print_lines
from skillpress.cli.source_options import PolicyOption


def command(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[IMPORT]...", help="Ids, folders or sources. By default, all."),
    ] = None,
    ref: Annotated[str | None, typer.Option(help="Follow this ref or version from now on.")] = None,
    repo: Annotated[Path, typer.Option(metavar="DIR", help="The catalog's repository.")] = Path(),
    policy_file: PolicyOption = None,
    output: Annotated[
        Literal["text", "markdown"], typer.Option("--format", help="How to report.")
    ] = "text",
) -> None:
    """Move imports to what their sources hold now, and show what each can newly do."""
    from skillpress.authoring.imports.home import open_home
    from skillpress.authoring.imports.syncing import sync

    with open_home(repo) as home:
        outcome = sync(home, home.policy(policy_file), names or (), ref)
    print_lines(outcome.text(most=None) if output == "text" else outcome.markdown())
    for message in outcome.notices:
        notice(message)
    if outcome.refused:
        raise typer.Exit(1)
