"""The alternatives, as a team would run them on a stream. Each is given the same vectors."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product

import networkx as nx
import numpy as np

from graphire_stream.discovery.intents.assignment import NOWHERE, Assignment
from graphire_stream.evaluation.stream import Alert
from graphire_stream.model.arrays import Vectors, unit
from graphire_stream.training.episodes import Episode

EXAMPLES = 7
Result = tuple[list[Alert], list[Assignment]]


def grid(**axes: tuple) -> list[dict]:
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


@dataclass
class Peer:
    """What the peers share: the nearest labelled example, and the bookkeeping of alerts."""

    episode: Episode
    every: int | None = None
    """Utterances between two clusterings, if not the peer's usual number."""

    @cached_property
    def nearest(self) -> tuple[np.ndarray, np.ndarray]:
        known = self.episode.bundle.known
        cosines = self.episode.vectors @ known.vectors.T
        return cosines.max(axis=1), known.labels[cosines.argmax(axis=1)]

    def begin(self, gate: float) -> np.ndarray:
        """Return the utterances that are far enough from every labelled example to be novel."""
        names, (cosines, labels) = self.episode.bundle.known.names, self.nearest
        self.alerts, self.centres = [], []
        self.given = [
            Assignment(names[i], "known") if c >= gate else NOWHERE
            for c, i in zip(cosines, labels, strict=True)
        ]
        return np.flatnonzero(cosines < gate)

    def report(self, members: np.ndarray, position: int, join: float) -> None:
        """Alert on a group, unless its centre is within `join` of an earlier group's."""
        vectors = self.episode.vectors[members]
        centre = unit(vectors.mean(axis=0))
        cosines = np.array(self.centres).reshape(-1, len(centre)) @ centre
        if cosines.max(initial=-1) < join:
            self.centres.append(centre)
            self.alerts.append(
                Alert(position, members[np.argsort(-vectors @ centre)[:EXAMPLES]].tolist())
            )
            cosines = np.append(cosines, np.float32(2))
        for member in members:
            self.given[member] = Assignment(str(cosines.argmax()), "novel")

    def rounds(self, pool: np.ndarray, every: int) -> Iterator[tuple[int, np.ndarray]]:
        """After each `every` utterances: the position, and the pool's that are in no group."""
        total, every = len(self.given), self.every or every
        for end in (*range(every, total, every), total):
            yield (
                end - 1,
                np.array([n for n in pool[pool < end] if self.given[n] is NOWHERE], int),
            )


class CommunityDetection(Peer):
    """sentence-transformers' `community_detection`, behind a novelty threshold."""

    GRID = grid(gate=(0.6, 0.66, 0.72), threshold=(0.6, 0.66, 0.72), size=(7, 10), join=(0.65,))

    def run(self, gate: float, threshold: float, size: int, join: float) -> Result:
        from sentence_transformers.util import community_detection

        for position, waiting in self.rounds(self.begin(gate), 100):
            if len(waiting) >= size:
                for group in community_detection(self.episode.vectors[waiting], threshold, size):
                    self.report(waiting[group], position, join)
        return self.alerts, self.given


class PaperLiterally(Peer):
    """A fine-tuned encoder, edges above 0.5, an alert for each clique, and the same gate."""

    GRID = grid(gate=(0.6, 0.7, 0.8), size=(10, 15, 20))
    CLIQUES_AT_A_TIME = 200

    def run(self, gate: float, size: int) -> Result:
        vectors, head = self.episode.vectors, self.episode.bundle.pair_head
        for position, waiting in self.rounds(self.begin(gate), 200):
            edges = np.triu(head(vectors[waiting] @ vectors[waiting].T) > 0.5, k=1)
            graph = nx.k_core(nx.Graph(np.argwhere(edges).tolist()), size - 1)
            while (
                len(
                    clique := max(
                        islice(nx.find_cliques(graph), self.CLIQUES_AT_A_TIME), key=len, default=[]
                    )
                )
                >= size
            ):
                self.report(waiting[clique], position, join=2)
                graph.remove_nodes_from(clique)
        return self.alerts, self.given


class DBStream(Peer):
    """river's DBSTREAM behind the same gate, on 32 principal components: it is pure Python."""

    GRID = grid(gate=(0.6, 0.66), radius=(0.6, 0.75, 0.9), size=(10, 15), join=(0.65,))

    @cached_property
    def reduced(self) -> Vectors:
        known = self.episode.bundle.known.vectors
        axes = np.linalg.svd(known - known.mean(axis=0), full_matrices=False)[2][:32]
        return unit((self.episode.vectors - known.mean(axis=0)) @ axes.T)

    def run(self, gate: float, radius: float, size: int, join: float) -> Result:
        from river.cluster import DBSTREAM

        model = DBSTREAM(radius, fading_factor=1e-4, cleanup_interval=500, intersection_factor=0.3)
        pool, learnt = self.begin(gate), 0
        for position, waiting in self.rounds(pool, 200):
            arrived = np.searchsorted(pool, position, "right")
            for point in self.reduced[pool[learnt:arrived]].tolist():
                model.learn_one(dict(enumerate(point)))
            learnt = arrived
            centres = np.array(
                [list(centre.values()) for centre in model.centers.values()]
            ).reshape(-1, 32)
            if len(centres) and len(waiting):
                squares = 1 + (centres**2).sum(axis=1) - 2 * self.reduced[waiting] @ centres.T
                nearest = np.where(squares.min(axis=1) < radius**2, squares.argmin(axis=1), -1)
                for cluster in np.flatnonzero(np.bincount(nearest + 1)[1:] >= size):
                    self.report(waiting[nearest == cluster], position, join)
        return self.alerts, self.given


class MergeModels(Peer):
    """BERTopic: a supervised model of the known intents, merged with one for each window."""

    GRID = grid(size=(7, 10, 15), similarity=(0.7, 0.75, 0.8, 0.85))
    WINDOW = 3000

    @cached_property
    def windows(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each window with its UMAP projection, under BERTopic's default settings."""
        from umap import UMAP

        total = len(self.episode.vectors)
        parts = np.array_split(np.arange(total), max(1, round(total / self.WINDOW)))
        umap = UMAP(
            n_neighbors=15, n_components=5, min_dist=0, metric="cosine", random_state=0, n_jobs=1
        )
        return [(part, umap.fit_transform(self.episode.vectors[part])) for part in parts]

    def run(self, size: int, similarity: float) -> Result:
        from bertopic import BERTopic
        from bertopic.cluster import BaseCluster
        from bertopic.dimensionality import BaseDimensionalityReduction
        from hdbscan import HDBSCAN

        known, traffic, vectors = (
            self.episode.bundle.known,
            self.episode.traffic,
            self.episode.vectors,
        )

        def topics(texts: list[str], embeddings: Vectors, labels: np.ndarray) -> BERTopic:
            model = BERTopic(
                umap_model=BaseDimensionalityReduction(), hdbscan_model=BaseCluster(), language=None
            )
            return model.fit(texts, embeddings, y=labels)

        self.begin(gate=2)
        merged = topics(known.texts, known.vectors, known.labels)
        meanings = {
            t: Assignment(known.names[i], "known")
            for t, i in zip(merged.topics_, known.labels, strict=True)
        }
        for part, reduced in self.windows:
            latest = topics(
                [traffic[n].text for n in part], vectors[part], HDBSCAN(size).fit_predict(reduced)
            )
            merged = BERTopic.merge_models([merged, latest], min_similarity=similarity)
            found = np.array(merged.topics_[-len(part) :])
            for topic in sorted(set(found.tolist()) - {-1}):
                members = part[found == topic]
                if topic not in meanings:
                    self.report(members, part[-1], join=2)
                    meanings[topic] = self.given[members[0]]
                for member in members:
                    self.given[member] = meanings[topic]
        return self.alerts, self.given


PEERS = {
    "community_detection": CommunityDetection,
    "BERTopic merge_models": MergeModels,
    "DBSTREAM": DBStream,
    "the paper, literally": PaperLiterally,
}
