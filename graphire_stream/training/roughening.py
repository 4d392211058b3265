"""Make tidy labelled text look like live traffic: repeats, typos and fillers."""

import random
from collections.abc import Sequence

from graphire_stream.training.scenarios import Line

TYPO_SHARE = FILLER_SHARE = 0.3
OPENERS = (
    "um",
    "hey",
    "ok so",
    "hi there,",
    "quick question:",
    "listen,",
    "sorry but",
    "yo",
    "and",
)
CLOSERS = ("please", "thanks", "thank you", "asap", "lol", "if you can", "for me", "mate", "??")
KEYS = "qwertyuiopasdfghjklzxcvbnm"


def roughen(text: str, rng: random.Random) -> str:
    if rng.random() < TYPO_SHARE and len(text) > 3:
        at = rng.randrange(len(text) - 1)
        first, second = text[at : at + 2]
        neighbour = KEYS[(KEYS.find(first.lower()) + rng.choice((-1, 1))) % len(KEYS)]
        slip = rng.choice((second, second + first, first * 2 + second, neighbour + second))
        text = text[:at] + slip + text[at + 2 :]
    if rng.random() < FILLER_SHARE:
        text = f"{rng.choice(OPENERS)} {text}"
    if rng.random() < FILLER_SHARE:
        text = f"{text} {rng.choice(CLOSERS)}"
    return text


def prolong(traffic: Sequence[Line], length: int, seed: int) -> list[Line]:
    """Carry on to `length` utterances by saying the same things again, some far more than others."""
    rng = random.Random(seed)
    popularity = [rng.lognormvariate(0, 1) for _ in traffic]
    again = rng.choices(traffic, popularity, k=max(0, length - len(traffic)))
    return [*traffic, *(line._replace(text=roughen(line.text, rng)) for line in again)]
