"""Make many situations of one labelled set, so that the novelty model learns none of its habits."""

import random
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import KNeighborsClassifier

from graphire_stream.discovery.arrivals import FALLBACK, is_fallback
from graphire_stream.model.arrays import Indices, unit
from graphire_stream.model.bundle import Embed
from graphire_stream.training.roughening import prolong
from graphire_stream.training.scenarios import LATE_SHARE, STANDING_SHARE, Labelled, Line, Scenario

DRIFTING_SHARE = 0.15


def narrow(rows: Sequence[Labelled], intents: int, rng: random.Random) -> list[Labelled]:
    """A smaller assistant: some of the intents, often from a few domains, and less noise."""
    domains = {row.intent: row.domain for row in rows if not is_fallback(row.intent)}
    names = rng.sample(sorted(domains), len(domains))
    if rng.random() < 0.5:
        order = [domains[name] for name in names]
        names.sort(key=lambda name: order.index(domains[name]))
    kept, share = set(names[:intents]), intents / len(names)
    return [r for r in rows if r.intent in kept or (is_fallback(r.intent) and rng.random() < share)]


def coarsen(rows: Sequence[Labelled], embed: Embed, factor: float) -> list[Labelled]:
    """A team that draws its intents more broadly: similar intents are joined."""
    texts = defaultdict(list)
    for row in rows:
        if not is_fallback(row.intent):
            texts[row.intent].append(row.text)
    centres = unit(np.array([embed(group).mean(axis=0) for group in texts.values()]))
    groups = AgglomerativeClustering(max(2, round(len(texts) / factor))).fit_predict(centres)
    renamed = {intent: f"group {group}" for intent, group in zip(texts, groups, strict=True)}
    return [row._replace(intent=renamed.get(row.intent, row.intent)) for row in rows]


def tidy(rows: Sequence[Labelled]) -> list[Labelled]:
    """Put the shorter half of each intent in the split `tidy`, as phrases written by a team are."""
    lengths = defaultdict(list)
    for row in rows:
        lengths[row.intent].append(len(row.text))
    usual = {intent: np.median(values) for intent, values in lengths.items()}
    return [r._replace(split="tidy" if len(r.text) <= usual[r.intent] else "") for r in rows]


def retime(traffic: Sequence[Line], embed: Embed, rng: random.Random) -> list[Line]:
    """The same intents on another day: other shares and onsets, and some known ones drifting."""
    by_intent = defaultdict(list)
    for line in traffic:
        by_intent[line.intent].append(line)
    skew = rng.choice((0, 0, 1))
    timed: list[tuple[float, Line]] = []
    for lines in by_intent.values():
        kind = lines[0].kind
        if kind == "novel":
            size = rng.randint(min(20, len(lines)), len(lines))
        else:
            size = max(1, round(len(lines) * rng.random() ** skew))
        lines = rng.sample(lines, size)
        late = {"novel": 1 - STANDING_SHARE, "known": LATE_SHARE, "noise": 0}[kind]
        onset = rng.uniform(0.1, 0.8) * (rng.random() < late)
        if kind == "known" and rng.random() < DRIFTING_SHARE:
            vectors = embed([line.text for line in lines])
            along = vectors @ vectors[0] + [rng.gauss(0, 0.1) for _ in lines]
            lines = [lines[i] for i in np.argsort(along)]
        timed += zip(sorted(rng.uniform(onset, 1) for _ in lines), lines, strict=True)
    return [line for _, line in sorted(timed)]


def prolong_but_some(traffic: Sequence[Line], length: int, rng: random.Random) -> list[Line]:
    """A long stream in which half of the novel intents stay rare: they are never said again."""
    novel = sorted({line.intent for line in traffic if line.kind == "novel"})
    rare = set(rng.sample(novel, (len(novel) + 1) // 2))
    busy = prolong(
        [line for line in traffic if line.intent not in rare], length, rng.getrandbits(32)
    )
    onsets = {intent: rng.choice((0, rng.uniform(0, 0.7))) for intent in sorted(rare)}
    timed = [(n / length, line) for n, line in enumerate(busy)]
    timed += [
        (rng.uniform(onsets[line.intent], 1), line) for line in traffic if line.intent in rare
    ]
    return [line for _, line in sorted(timed)]


def predictions(scenario: Scenario, rng: random.Random) -> Indices:
    """What a word-matching assistant, with a fallback threshold or none, makes of the traffic."""
    words = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), sublinear_tf=True)
    examples = words.fit_transform([row.text for row in scenario.known])
    assistant = KNeighborsClassifier(
        min(3, len(scenario.known)), metric="cosine", weights="distance"
    )
    assistant.fit(
        examples, np.unique([row.intent for row in scenario.known], return_inverse=True)[1]
    )
    traffic = words.transform([line.text for line in scenario.traffic])
    distances = assistant.kneighbors(traffic)[0].mean(axis=1)
    unsure = distances > np.quantile(distances, 1 - rng.choice((0, 0.1, 0.2, 0.35)))
    return np.where(unsure, FALLBACK, FALLBACK + 1 + assistant.predict(traffic))
