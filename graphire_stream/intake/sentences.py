"""Split a masked text into sentences, and find those of a long one that ask for something."""

import re
from collections.abc import Sequence
from itertools import batched, chain, islice

import numpy as np

from graphire_stream.intake import wording
from graphire_stream.model.arrays import Floats
from graphire_stream.model.gate import LONGEST_CHATTER, UNSURE, Gate

LINE_BREAK = "¶"
"""Ends a sentence that only a new line ended. A full stop left at a text's end would move its
vector away from examples that have none."""

SHORT_CHARS, LONG_CHARS = 130, 250
"""Between the two, a text is long if it has three sentences. Nearly all chat turns are short."""

MOST_ASKS, ODDS_BEHIND = 3, 4
"""A sentence is kept if the best one has at most this many times its odds of being a request."""

SUREST = 0.95
ASKING_ODDS, COMPLAINING_ODDS, TELLING_ODDS = 4, 3, 5
"""The gate tells requests from chatter, but it takes a story for a request too. So a sentence's
form moves its odds. These were set on the tickets of benchmarks/wrappers.py."""

ASKING = re.compile(
    r"\?|\b(?:please|(?:i|we)(?: would|'d) like|(?:i|we) (?:\w+ )?(?:want|need)|wonder\w*"
    r"|(?:can|could|would) you)\b"
    r"|^(?:how|what|where|why|which|who|can|could|is|are|do|does)\b",
    re.IGNORECASE,
)
COMPLAINING = re.compile(
    r"n['\u2019]t\b|\b(?:not|never|cannot|unable|error|fail\w*|crash\w*|broken?|wrong|missing|stuck"
    r"|blank|down|lost|stolen|declined|charged|damaged)\b",
    re.IGNORECASE,
)
_TELLING = re.compile(
    r"\b(?:was|were|been|had|went|came|ago|last|[a-z]{2,}[^e ]ed"
    r"|thanks?|sorry|apologies|hope|look(?:ing)? forward)\b",
    re.IGNORECASE,
)
"""Of a story, or of a courtesy."""

_SET_PHRASE = re.compile(
    r"\b(?:look(?:ing)? forward to (?:hearing|your (?:\w+ )?(?:reply|response|answer))"
    r"(?: back)?(?: from you)?(?: (?:by|on|before) \w+)?"
    r"|hope (?:this (?:\w+ )?finds you|you(?: are|['\u2019]re)(?: doing)?) well"
    r"|at your earliest convenience)\b",
    re.IGNORECASE,
)
"""Of a letter. The gate takes some for requests."""

_PRONOUN = re.compile(r"\b(?:it|that|this|them|one)\b")

_END = re.compile(
    r"(?<=[¶.!?\u061f\u0964])(?<!\b[A-Za-z]\.)(?<!\b[DM][rs]\.)(?<!\bMrs\.) "
    r"|(?<=\u3002) ?|(?<=[!?])(?=[\u3040-\u9fff])"
)

_EMPTY_ASKING = frozenset(
    """help assist advise advice know let look into tell need want like get back reply respond
    answer fix resolve sort out issue problem matter question request any anyone someone some
    something thing possible soon asap urgent urgently why when who which not going happening wrong
    thank appreciate appreciated grateful""".split()
)
"""The words of "Can you help me with this?", which asks, but does not say for what."""


def sentences(text: str) -> list[str]:
    return [each for each in _END.split(text) if each]


def mended(text: str) -> str:
    if LINE_BREAK not in text:
        return text
    return text.removesuffix(f" {LINE_BREAK}").replace(f" {LINE_BREAK}", ".")


def asks(texts: Sequence[str], gate: Gate) -> list[str]:
    """Of each long text, the sentences that ask for something. Others lose only set phrases."""
    found = list(texts)
    split = {n: _clauses(text) for n, text in enumerate(texts) if len(text) > SHORT_CHARS}
    long = {n: parts for n, parts in split.items() if len(parts) > 2 or len(texts[n]) > LONG_CHARS}
    if long:
        scores = iter(gate.as_read(list(chain.from_iterable(long.values()))))
        for n, parts in long.items():
            chosen = _choose(parts, np.fromiter(islice(scores, len(parts)), float))
            found[n] = " ".join(parts[place] for place in chosen) or texts[n]
    return [mended(_without_set_phrases(text)) for text in found]


def _without_set_phrases(text: str) -> str:
    """A sentence stays if it says anything more."""
    if not _SET_PHRASE.search(text):
        return text
    kept = (each for each in sentences(text) if _subject(each) or not _SET_PHRASE.search(each))
    return " ".join(kept) or text


def _clauses(text: str) -> list[str]:
    """Its sentences, with any that runs on without a mark cut into lengths that the gate knows."""
    return [
        " ".join(words)
        for each in sentences(text)
        for words in batched(each.split(), 2 * LONGEST_CHATTER, strict=False)
    ]


def _choose(parts: Sequence[str], scores: Floats) -> list[int]:
    """The asks, and what else is about them. None in a language that the gate does not know."""
    if np.isnan(scores).mean() >= 0.5:
        return []
    subjects = list(map(_subject, parts))
    scores = np.clip(np.nan_to_num(scores, nan=UNSURE), 1 - SUREST, SUREST)
    odds = scores / (1 - scores) * list(map(_cue, parts)) * list(map(bool, subjects))
    best = np.argsort(-odds, kind="stable")[:MOST_ASKS]
    chosen = best[odds[best] * ODDS_BEHIND > odds.max()].tolist()
    # "Can you cancel it?" needs what went before.
    chosen += [n - 1 for n in chosen if n and len(subjects[n]) < 3 and _PRONOUN.search(parts[n])]
    topic = set().union(*(subjects[n] for n in chosen))
    related = [n for n, subject in enumerate(subjects) if subject & topic and n not in chosen]
    return sorted({*chosen, *related[:MOST_ASKS]})


def _cue(sentence: str) -> float:
    if ASKING.search(sentence):
        return ASKING_ODDS
    if COMPLAINING.search(sentence):
        return COMPLAINING_ODDS
    return 1 / TELLING_ODDS if _TELLING.search(sentence) else 1


def _subject(sentence: str) -> set[str]:
    words = wording.content_words(wording.wording(_SET_PHRASE.sub("", sentence)))
    return {word[: wording.STEM_CHARS] for word in set(words) - _EMPTY_ASKING}
