"""Nearest neighbours, with FAISS.

The index is a pure function of what state keeps: the vectors, the cell of each, and the cells'
centroids. One that is rebuilt after a restart therefore answers exactly as the old one did.
"""

import faiss
import numpy as np
from faiss.contrib.ivf_tools import add_preassigned

from graphire_stream.model.arrays import Floats, Indices, Vectors

FIRST_PARTITION = 1024
"""Fewer vectors share one cell, and so are searched exactly."""

NODES_PER_CELL = 96
PROBES = 8
"""Cells searched for one query. Twelve or more changed no alert figure on development seeds."""


def partition(vectors: Vectors) -> Vectors:
    """Choose cell centroids for these vectors. A rough k-means is enough."""
    if len(vectors) < FIRST_PARTITION:
        return np.ones((1, vectors.shape[1]), np.float32)
    kmeans = faiss.Kmeans(
        vectors.shape[1],
        len(vectors) // NODES_PER_CELL,
        niter=4,
        spherical=True,
        min_points_per_centroid=1,
        max_points_per_centroid=24,
    )
    kmeans.train(vectors)
    return np.asarray(kmeans.centroids, np.float32)


class NeighbourIndex:
    """An inverted file over half-precision vectors, which are numbered as they are added."""

    def __init__(self, centroids: Vectors) -> None:
        self.centroids = centroids
        cells, dimension = centroids.shape
        self._cells = faiss.IndexFlatIP(dimension)
        self._cells.add(centroids)
        self._index = faiss.IndexIVFScalarQuantizer(
            self._cells,
            dimension,
            cells,
            faiss.ScalarQuantizer.QT_fp16,
            faiss.METRIC_INNER_PRODUCT,
            False,
        )
        self._index.is_trained = True

    def cells_of(self, vectors: Vectors) -> Indices:
        cells: Indices = (vectors @ self.centroids.T).argmax(axis=1)
        return cells

    def add(self, vectors: Vectors, cells: Indices) -> None:
        add_preassigned(self._index, np.ascontiguousarray(vectors), cells.astype(np.int64))

    def search(self, queries: Vectors, count: int, effort: int = 1) -> tuple[Floats, Indices]:
        """Return cosines and numbers, nearest first. A number of -1 means there were too few."""
        self._index.nprobe = PROBES * effort
        cosines, numbers = self._index.search(queries, count)
        return np.maximum(cosines, -1), numbers
