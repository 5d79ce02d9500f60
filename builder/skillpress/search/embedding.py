"""Text to vectors."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skillpress.base.cache import Cache
from skillpress.base.errors import UsageError
from skillpress.base.parallel import usable_cores
from skillpress.base.progress import track
from skillpress.search.models import ModelFiles

Vectors = NDArray[np.float32]

MAX_TOKENS = 128
_MAX_CHARACTERS = 16 * MAX_TOKENS


class Embedder:
    def __init__(self, files: ModelFiles) -> None:
        self.files = files

    @cached_property
    def _runtime(self) -> tuple[Any, Any]:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Texts run side by side instead, which wastes less.
        options.log_severity_level = 3
        try:
            tokenizer = Tokenizer.from_file(str(self.files.tokenizer))
            tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
            return tokenizer.compile(), onnxruntime.InferenceSession(
                self.files.weights, options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # onnxruntime's errors share no narrower base.
            raise UsageError(f"the model {self.files.weights} cannot be loaded: {error}") from error

    def embed(self, text: str) -> Vectors:
        """A unit vector. One text a call: a quantized model's output depends on its batch."""
        tokenizer, session = self._runtime
        ids = np.array([tokenizer.encode(_cut(text)).ids], dtype=np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
        inputs = {
            wanted.name: known.get(wanted.name, np.zeros_like(ids))
            for wanted in session.get_inputs()
        }
        return unit(session.run(None, inputs)[0][0].mean(axis=0))

    def embed_all(self, texts: Sequence[str]) -> NDArray[np.int8]:
        """One row of signed bytes a text, from the cache where it has them."""
        shelf = Cache("vectors")
        keys = [(self.files.digest, str(MAX_TOKENS), _cut(text)) for text in texts]
        rows = {key: row for key in keys if (row := shelf.get(*key))}
        if missing := [key for key in dict.fromkeys(keys) if key not in rows]:
            self.embed("")  # Loads the model once, before the threads ask for it.
            pool = ThreadPoolExecutor(usable_cores())
            try:
                made = zip(missing, pool.map(self.embed, (key[-1] for key in missing)), strict=True)
                for key, vector in track(made, "Embedding", len(missing)):
                    rows[key] = np.rint(vector * (127 / abs(vector).max())).astype("i1").tobytes()
                    shelf.put(rows[key], *key)
            finally:
                pool.shutdown(cancel_futures=True)
        return np.frombuffer(b"".join(rows[key] for key in keys), np.int8).reshape(len(keys), -1)


@cache
def embedder_for(files: ModelFiles) -> Embedder:
    return Embedder(files)


def _cut(text: str) -> str:
    """No more than the model can read, and no lone surrogate, which its tokenizer refuses."""
    return text[:_MAX_CHARACTERS].encode(errors="replace").decode()


def unit(rows: NDArray[Any]) -> Vectors:
    vectors = rows.astype(np.float32)
    vectors /= np.maximum(np.sqrt(np.einsum("...i,...i", vectors, vectors)), 1e-9)[..., None]
    return vectors
