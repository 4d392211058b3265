"""Turn a labelled set into a stream in which some of its intents are hidden, and so emerge."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from graphire_stream.discovery.arrivals import is_fallback

Kind = Literal["known", "novel", "noise"]

STANDING_SHARE = 0.3
"""Of novel intents: in the traffic from its first minute."""

LATE_SHARE = 0.2
"""Of known intents: silent at first, so that a burst alone proves nothing."""


class Labelled(NamedTuple):
    text: str
    intent: str
    split: str = ""
    domain: str = ""


class Line(NamedTuple):
    """An utterance in a scenario's traffic, with the truth about it."""

    text: str
    intent: str
    kind: Kind


@dataclass(frozen=True)
class Scenario:
    known: list[Labelled]
    traffic: list[Line]


@dataclass(frozen=True)
class Plan:
    """How to make a scenario. The defaults are those of the emerging-intent benchmark."""

    known_ratio: float = 0.75
    max_labelled: int = 30
    novel_sizes: tuple[int, int] = (20, 150)
    drop_oos: bool = False
    label_split: str | None = None
    """Take the labelled examples from this split alone."""


def build_scenario(rows: Sequence[Labelled], plan: Plan, seed: int) -> Scenario:
    order, timing = random.Random(seed), random.Random(f"timing {seed}")
    pools: dict[str, list[str]] = defaultdict(list)
    timed: list[tuple[float, Line]] = []
    for row in rows:
        if not is_fallback(row.intent):
            pools[row.intent].append(row.text)
        elif not plan.drop_oos:
            timed.append((order.random(), Line(row.text, row.intent, "noise")))
    labellable = {row.text for row in rows if plan.label_split in (None, row.split)}

    fewest, most = plan.novel_sizes
    large = sorted(intent for intent, pool in pools.items() if len(pool) >= fewest)
    hidden = set(order.sample(large, min(len(large), round(len(pools) * (1 - plan.known_ratio)))))
    known: list[Labelled] = []
    for intent, pool in sorted(pools.items()):
        order.shuffle(pool)
        if intent in hidden:
            onset = order.uniform(0.1, 0.8) * (timing.random() >= STANDING_SHARE)
            size = order.randint(fewest, min(most, len(pool)))
            lines = [Line(text, intent, "novel") for text in pool[:size]]
        else:
            pool.sort(key=lambda text: text not in labellable)
            available = sum(text in labellable for text in pool)
            cut = min(plan.max_labelled, max(1, len(pool) // 2), available)
            if not cut or not plan.known_ratio:
                continue
            known += [Labelled(text, intent) for text in pool[:cut]]
            onset = timing.uniform(0.1, 0.8) * (timing.random() < LATE_SHARE)
            lines = [Line(text, intent, "known") for text in pool[cut:]]
        timed += [(order.uniform(onset, 1), line) for line in lines]
    return Scenario(known, [line for _, line in sorted(timed)])
