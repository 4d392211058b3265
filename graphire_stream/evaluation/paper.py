"""The paper's experiments: train on some intents, and test on others."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from graphire_stream.contracts.errors import InputError
from graphire_stream.training.labels import Examples
from graphire_stream.training.scenarios import Labelled

Task = Literal["in-domain", "cross-domain"]

DOMAINS = 8
"""As in the paper: eight shared, or four on each side."""


@dataclass(frozen=True)
class Split:
    train: Examples
    test: Examples


def tasks_of(rows: Sequence[Labelled]) -> list[Task]:
    """Crossing domains takes a `domain` column."""
    crossable = len({row.domain for row in rows if row.domain}) > 1
    return ["in-domain", "cross-domain"] if crossable else ["in-domain"]


def split_intents(
    rows: Sequence[Labelled], task: Task, train: int, test: int, examples: int, seed: int
) -> Split:
    """Choose up to `train` and `test` intents, with up to `examples` utterances of each."""
    rng, texts = random.Random(seed), Examples.prepare(rows).by_intent
    by_domain = defaultdict(list)
    for intent, domain in sorted({row.intent: row.domain for row in rows}.items()):
        if len(texts.get(intent, ())) > 1:
            by_domain[domain].append(intent)
    domains = rng.sample(sorted(by_domain), len(by_domain))
    # Small domains are taken until there are intents enough.
    while len(domains) > DOMAINS and sum(len(by_domain[d]) for d in domains[:-1]) >= 2 * (
        train + test
    ):
        domains.pop()

    def dealt(chosen: list[str]) -> list[str]:
        """One intent from each domain in turn, so that every domain is represented."""
        hands = [rng.sample(by_domain[domain], len(by_domain[domain])) for domain in chosen]
        return [
            hand[n]
            for n in range(max(map(len, hands), default=0))
            for hand in hands
            if n < len(hand)
        ]

    if task == "cross-domain":
        sides = dealt(domains[::2])[:train], dealt(domains[1::2])[:test]
    else:
        intents = dealt(domains)[: train + test]
        cut = round(len(intents) * train / (train + test))
        sides = intents[:cut], intents[cut:]
    if min(map(len, sides)) < 2:
        raise InputError(f"The {task} task needs two intents to train on and two to test on.")
    return Split(*(Examples({i: texts[i][:examples] for i in side}, 0) for side in sides))
