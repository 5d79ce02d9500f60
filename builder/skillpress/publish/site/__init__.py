"""The browsable site."""

from skillpress.catalog.survey import Survey
from skillpress.formats.record import SkillRecord
from skillpress.formats.root import Root
from skillpress.publish.output import Output
from skillpress.search.build import BuiltIndex


def write_site(
    survey: Survey,
    records: list[SkillRecord],
    root: Root,
    index: BuiltIndex,
    output: Output,
    preview: bool,
) -> list[str]:
    """Write the pages for `records`, which are as published. Gives notices for the user."""
    output.write("index.html", b"<!doctype html><title>Skills</title>\n")
    return []
