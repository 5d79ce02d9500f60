"""Cold and warm times, memory and size, for repositories of growing size.

    python -m benchmarks.scale REPOSITORY... [--policy FILE] [--mkdocs] [--cold-only]

The change that the warm runs see is made in a clone. `--mkdocs` also times stock mkdocs-material
on the first repository's SKILL.md files.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import Run, skillpress, table, timed
from skillpress.base.digests import digest_of
from skillpress.formats.layout import ROOT_DOCUMENT


def git(repository: Path, *arguments: object) -> None:
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    subprocess.run(["git", "-C", repository, *identity, *map(str, arguments)], check=True)


def digests(folder: Path) -> dict[Path, str]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): digest_of(path.read_bytes()) for path in files}


def stock_mkdocs(repository: Path, work: Path) -> Run:
    (work / "docs").mkdir()
    for number, page in enumerate(repository.rglob("SKILL.md")):
        (work / "docs" / f"{number}.md").write_bytes(page.read_bytes())
    (work / "mkdocs.yml").write_text("site_name: Skills\ntheme: {name: material}\n")
    return timed([sys.executable, "-m", "mkdocs", "build", "-q", "-f", work / "mkdocs.yml"], (0,))


def measure(repository: Path, work: Path, options: list[object], cold_only: bool) -> dict[str, Run]:
    def build(cache: str, place: Path) -> Run:
        return skillpress(work / cache, "build", place, "--out", work / f"{cache}.out", *options)

    runs = {"cold build": build("warm", repository)}
    published = len(json.loads((work / "warm.out" / ROOT_DOCUMENT).read_bytes())["skills"])
    size = sum(path.stat().st_size for path in (work / "warm.out").rglob("*") if path.is_file())
    print(f"\n{repository.name}: {published:,} skills published, {size / 1e6:,.0f} MB")
    if cold_only:
        return runs
    clone = work / "clone"
    git(work, "clone", "-q", repository.resolve(), clone)
    with min(clone.rglob("SKILL.md")).open("a", encoding="utf-8") as changed:
        changed.write("\nOne more line.\n")
    git(clone, "commit", "-qam", "Change one skill")
    runs["check --base, warm"] = skillpress(
        work / "warm", "check", clone, "--base", "HEAD^", *options
    )
    runs["cold check"] = skillpress(work / "unused", "check", clone, *options)
    runs["rebuild, one skill changed"] = build("warm", clone)
    build("cold", clone)
    same = digests(work / "warm.out") == digests(work / "cold.out")
    print(f"The rebuild {'has the same bytes as' if same else 'DIFFERS from'} a cold build.")
    return runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--policy", type=Path)
    parser.add_argument("--mkdocs", action="store_true")
    parser.add_argument("--cold-only", action="store_true")
    given = parser.parse_args()
    options: list[object] = ["--policy", given.policy] if given.policy else []
    for repository in given.repositories:
        with TemporaryDirectory() as work:
            runs = measure(repository, Path(work), options, given.cold_only)
            if given.mkdocs and repository is given.repositories[0]:
                runs["stock mkdocs-material"] = stock_mkdocs(repository, Path(work))
        rows = [(name, run.wall, run.cpu, round(run.peak_mib)) for name, run in runs.items()]
        table(("run", "wall s", "CPU s", "peak MiB"), rows)


if __name__ == "__main__":
    main()
