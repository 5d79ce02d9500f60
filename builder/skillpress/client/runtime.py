"""Handing a skill's script to a runtime's own sandbox. Skillpress runs nothing."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from skillpress.base.errors import SkillpressError, UsageError
from skillpress.client.catalog import Catalog
from skillpress.client.unpack import write_members
from skillpress.formats.capabilities import Manifest

Result = TypeVar("Result")

_SLOTS = threading.BoundedSemaphore(4)


class RefusedError(SkillpressError):
    """The script was not handed over."""


@dataclass(frozen=True, kw_only=True)
class Job:
    """What to run. The sandbox must deny everything that is not listed here."""

    skill: str
    folder: Path
    """A verified copy of the skill, which is deleted when the sandbox returns."""
    script: Path
    arguments: tuple[str, ...]
    hosts: tuple[str, ...]
    secrets: tuple[str, ...]
    """Names of variables and files, never their values."""
    writable: tuple[str, ...]


def run_script(
    catalog: Catalog,
    skill: str,
    script: str,
    sandbox: Callable[[Job], Result] | None,
    *,
    arguments: Sequence[str] = (),
    network: bool = False,
    slots: threading.Semaphore = _SLOTS,
) -> Result:
    """Call `sandbox` with what both the tier and the manifest allow, once a slot is free."""
    record = catalog.usable_record(skill)
    permitted, declared = record.standing.permissions, record.manifest or Manifest()
    if sandbox is None:
        raise RefusedError("no sandbox was given, and Skillpress runs nothing itself")
    if declared.execution is False:
        raise RefusedError(f"{record.id} declares `execution: false`")
    if permitted.scripts == "no":
        raise RefusedError(f"{record.id} has tier {record.tier}, which may not run scripts")
    if all(file.path != script.removeprefix("./") for file in record.files):
        raise UsageError(f"{record.id} has no file {script!r}")
    hosts = tuple(host for host in declared.network or () if network and host in permitted.network)
    # A tier that is confined to a sandbox cannot reach out of it by saying that it needs to.
    beyond = declared if permitted.scripts == "yes" else Manifest()
    with slots, TemporaryDirectory(prefix="skillpress-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch, record.name)
        write_members(catalog.files(record.id), folder)
        job = Job(
            skill=record.id,
            folder=folder,
            script=folder / script,
            arguments=tuple(arguments),
            hosts=hosts,
            secrets=beyond.secrets or (),
            writable=beyond.filesystem or (),
        )
        return sandbox(job)
