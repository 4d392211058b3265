"""Names for the arrays that cross module boundaries, and the operations they all share."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
"""One unit vector, or one in each row."""

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

PART = 1024
"""Rows whose vectors fit in a core's cache."""


def in_parts(rows: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Work on a whole graph goes faster in parts, and needs no large temporary arrays."""
    return (rows[start : start + PART] for start in range(0, max(1, len(rows)), PART))


def unit(vectors: Floats) -> Vectors:
    """Scale to length one along the last axis. A zero vector stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    scaled: Vectors = (vectors / np.maximum(lengths, 1e-12)).astype(np.float32, copy=False)
    return scaled
