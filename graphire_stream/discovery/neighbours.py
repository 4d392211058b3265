"""Nearest neighbours, with FAISS.

The index is a pure function of what state keeps: the vectors, the cell of each, and the cells'
centroids. One that is rebuilt after a restart therefore answers exactly as the old one did.
"""

from functools import cache
from typing import Any

import faiss
import numpy as np
from faiss.contrib.ivf_tools import add_preassigned

from graphire_stream.model.arrays import Floats, Indices, Vectors

FIRST_PARTITION = 1024
"""Fewer vectors share one cell, and so are searched exactly."""

NODES_PER_CELL = 96
PROBES = 6
"""Cells that are searched for one query."""


def partition(vectors: Vectors) -> Vectors:
    """Choose cell centroids for these vectors. A rough k-means is enough."""
    if len(vectors) < FIRST_PARTITION:
        return np.ones((1, vectors.shape[1]), np.float32)
    cells = len(vectors) // NODES_PER_CELL
    sample = np.ascontiguousarray(vectors[:: NODES_PER_CELL // 16])
    kmeans = faiss.Kmeans(
        vectors.shape[1], cells, niter=4, spherical=True, min_points_per_centroid=1
    )
    kmeans.train(sample)
    return np.asarray(kmeans.centroids, np.float32)


def cells_of(vectors: Vectors, centroids: Vectors) -> Indices:
    parts = np.array_split(vectors, len(vectors) // 4096 + 1)
    return np.concatenate([(part @ centroids.T).argmax(axis=1) for part in parts])


class NeighbourIndex:
    """Vectors are numbered as they are added.

    On a CPU they lie in an inverted file, in half precision. A GPU simply searches them all.
    """

    def __init__(self, centroids: Vectors, vectors: Vectors, cells: Indices) -> None:
        self.centroids = centroids
        count, dimension = centroids.shape
        self._exact = exact_index(dimension)
        if self._exact is None:
            half, cosine = faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT
            self._cells = faiss.IndexFlatIP(dimension)
            self._cells.add(centroids)
            self._inverted = faiss.IndexIVFScalarQuantizer(
                self._cells, dimension, count, half, cosine, False
            )
            self._inverted.is_trained = True
        self.add(vectors, cells)

    def add(self, vectors: Vectors, cells: Indices) -> None:
        if self._exact is None:
            add_preassigned(self._inverted, np.ascontiguousarray(vectors), cells.astype(np.int64))
        elif len(vectors):
            self._exact.add(vectors)

    def search(self, queries: Vectors, count: int, effort: int = 1) -> tuple[Floats, Indices]:
        """Return cosines and numbers, nearest first. A number of -1 means there were too few."""
        if self._exact is None:
            faiss.omp_set_num_threads(1)  # for this thread: the other cores are the encoder's
            self._inverted.nprobe = min(PROBES * effort, len(self.centroids))
            nearness = queries @ self.centroids.T  # numpy's BLAS is several times faster here
            cells = np.argpartition(nearness, -self._inverted.nprobe, axis=1)[
                :, -self._inverted.nprobe :
            ]
            cosines, numbers = self._inverted.search_preassigned(queries, count, cells, None)
        else:
            cosines, numbers = self._exact.search(queries, count)
        return np.maximum(cosines, -1), numbers


def exact_index(dimension: int) -> Any:
    """A flat index on the GPU, if FAISS was built for one and sees one."""
    return faiss.GpuIndexFlatIP(_gpu(), dimension) if faiss.get_num_gpus() else None


@cache
def _gpu() -> Any:
    resources = faiss.StandardGpuResources()
    resources.setTempMemory(256 << 20)
    return resources
