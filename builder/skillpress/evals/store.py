"""Writing results where a survey looks for them."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from skillpress.base.atomic import write_file
from skillpress.base.errors import UsageError
from skillpress.base.limits import LIMITS
from skillpress.base.places import place_in
from skillpress.formats.document import decode, encode, readable
from skillpress.formats.quality import RESULTS_FOLDER, SIGNATURE_SUFFIX, EvalResult, result_path
from skillpress.formats.record import SkillRecord
from skillpress.skill.content import content_digest

if TYPE_CHECKING:
    from skillpress.trust.signers import Signer


def store(root: Path, result: EvalResult, signer: "Signer | None") -> None:
    document = readable(result)
    path = result_path(result.skill)
    signature = place_in(root, path + SIGNATURE_SUFFIX)
    if signer:
        write_file(signature, signer.sign_document(document))
    else:
        signature.unlink(missing_ok=True)
    write_file(place_in(root, path), document)
    # A checkout that changed the line ends would break the signature.
    write_file(place_in(root, f"{RESULTS_FOLDER}/.gitattributes"), b"* -text\n")


def results_in(folder: Path, records: Sequence[SkillRecord]) -> list[EvalResult]:
    """The results that a run with `--out` left in `folder`, for skills that are as they were."""
    results = []
    for record in records:
        path = folder / f"{record.id}.json"
        if ".." not in record.id and path.is_relative_to(folder) and path.is_file():
            with path.open("rb") as stream:
                result = decode(stream.read(LIMITS.file_bytes), EvalResult, str(path))
            if (result.skill, result.digest) != (record.id, content_digest(record.files)):
                raise UsageError(f"{path} is for other content", "Run the cases again.")
            results.append(result)
    if not results:
        raise UsageError(f"{folder} holds no result for these skills", "`eval --out` writes them.")
    return results


def hand_over(folder: Path, result: EvalResult) -> None:
    write_file(folder / f"{result.skill}.json", encode(result))
