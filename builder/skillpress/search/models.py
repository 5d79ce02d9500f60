"""Which embedding models there are, and getting one's files."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from skillpress.base.errors import SkillpressError, UsageError

FOLDER_VARIABLE = "SKILLPRESS_MODEL"
TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")


class ModelUnavailableError(SkillpressError):
    """Search goes on by words alone."""


@dataclass(frozen=True)
class Model:
    name: str
    revision: str
    digest: str
    """Of the weights and then the tokenizer."""
    weights: str = _WEIGHTS[0]

    @property
    def identity(self) -> str:
        return f"{self.name}@{self.revision}"


MODELS = {
    "english": Model(
        "Xenova/all-MiniLM-L6-v2",
        "751bff37182d3f1213fa05d7196b954e230abad9",
        "6ea94d8f890e7e0ec326cd8e75eacdcbed9611a0c3d7cbff4e5eac08969213a8",
    ),
}


@dataclass(frozen=True)
class ModelFiles:
    model: Model
    weights: Path
    tokenizer: Path


def for_building(choice: str) -> ModelFiles:
    """The folder that the user names, or else the pinned model that the settings choose."""
    return _from_folder() or _from_hub(MODELS[choice])


def for_querying(identity: str) -> ModelFiles:
    """The model that built an index. A catalog cannot make us load one that we do not know."""
    named = _from_folder()
    if named and named.model.identity == identity:
        return named
    for model in MODELS.values():
        if model.identity == identity:
            return _from_hub(model)
    raise ModelUnavailableError(
        f"the index was built with the model {identity}, which is not at hand",
        f"Set {FOLDER_VARIABLE} to a folder that holds it.",
    )


def _from_folder() -> ModelFiles | None:
    if not (named := os.environ.get(FOLDER_VARIABLE)):
        return None
    folder = Path(named).expanduser()
    weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
    if weights is None or not (folder / TOKENIZER).is_file():
        raise UsageError(
            f"{FOLDER_VARIABLE} names {named}, which holds no model",
            f"It needs {TOKENIZER} and one of {', '.join(_WEIGHTS)}.",
        )
    digest = _digest(weights, folder / TOKENIZER)
    pinned = (model for model in MODELS.values() if model.digest == digest)
    return ModelFiles(next(pinned, Model("local", digest, digest)), weights, folder / TOKENIZER)


def _from_hub(model: Model) -> ModelFiles:
    weights, tokenizer = (_download(model, name) for name in (model.weights, TOKENIZER))
    if _digest(weights, tokenizer) != model.digest:
        raise ModelUnavailableError(
            f"the files of the model {model.name} are not the pinned ones",
            f"Run `hf cache rm model/{model.name}` to have them fetched again.",
        )
    return ModelFiles(model, weights, tokenizer)


def _download(model: Model, name: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        # With a commit for a revision, a file that is in the cache costs no request.
        return Path(hf_hub_download(model.name, name, revision=model.revision))
    except Exception as error:  # The hub, its HTTP library and the disk each have their own.
        raise ModelUnavailableError(
            f"the model {model.name} could not be downloaded",
            f"Connect to huggingface.co once, or set {FOLDER_VARIABLE} to a copy of it.",
        ) from error


def _digest(*paths: Path) -> str:
    digest = hashlib.sha256()
    for path in paths:
        digest.update(path.read_bytes())
    return digest.hexdigest()
