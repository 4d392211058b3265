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
Fillers = tuple[Sequence[str], Sequence[str]]
FILLERS = (OPENERS, CLOSERS)
KEYS = "qwertyuiopasdfghjklzxcvbnm"


def roughen(text: str, rng: random.Random, fillers: Fillers = FILLERS) -> str:
    if rng.random() < TYPO_SHARE and len(text) > 3:
        at = rng.randrange(len(text) - 1)
        first, second = text[at], text[at + 1]
        neighbour = KEYS[(KEYS.find(first.lower()) + rng.choice((-1, 1))) % len(KEYS)]
        slip = rng.choice((second, second + first, first * 2 + second, neighbour + second))
        text = text[:at] + slip + text[at + 2 :]
    if rng.random() < FILLER_SHARE:
        text = f"{rng.choice(fillers[0])} {text}"
    if rng.random() < FILLER_SHARE:
        text = f"{text} {rng.choice(fillers[1])}"
    return text


def prolong(
    traffic: Sequence[Line], length: int, seed: int, fillers: Fillers = FILLERS
) -> list[Line]:
    """Carry on to `length` utterances by saying things again, some far more than others."""
    rng = random.Random(seed)
    popularity = [rng.lognormvariate(0, 1) for _ in traffic]
    again = rng.choices(traffic, popularity, k=max(0, length - len(traffic)))
    return [*traffic, *(line._replace(text=roughen(line.text, rng, fillers)) for line in again)]
