"""The vectors of known intents' examples, kept beside the hub's cache for the next start."""

import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from graphire_stream.contracts.events import short_hash
from graphire_stream.model.arrays import Vectors
from graphire_stream.model.bundle import Embed
from graphire_stream.model.conversions import least_used

KEPT = 32
"""Sets of examples. Those unused for longest are dropped."""


def embed_once(embed: Embed, encoder: str, texts: Sequence[str]) -> Vectors:
    """`encoder` names all else that decides the vectors. A cache that fails is done without."""
    name = f"{short_hash(encoder, *texts)}.npy"
    with suppress(OSError, ValueError, EOFError):
        vectors: Vectors = np.load(path := _folder() / name).astype(np.float32)
        path.touch()
        return vectors
    vectors = embed(texts)
    with suppress(OSError):
        with tempfile.NamedTemporaryFile(dir=_folder(), delete=False) as file:
            np.save(file, vectors.astype(np.float16))
        Path(file.name).replace(_folder() / name)
        for old in least_used(_folder(), KEPT):
            old.unlink()
    return vectors


def _folder() -> Path:
    from huggingface_hub import cached_assets_path

    return Path(cached_assets_path("graphire", "examples"))
