"""The words of an utterance: what makes two of them one wording, and what makes one a mere turn.

The word lists are English, with the commonest German, French and Spanish turns. Everything that
does not consult them works in any script.
"""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, groupby

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from graphire_stream.model.arrays import Mask

STEMS = 16
"""How many of an utterance's distinct stems the graph keeps."""

STEM_BINS = 4096
STEM_CHARS = 5
NUMBER = "0"

CHARS_PER_TYPO = 15
"""So "turn on the lights" and "turn off the lights", two edits apart, stay two wordings."""

MAX_TYPOS = 2
MAX_PADDING = 24
"""Characters around a wording, as in "quick question: … if you can"."""

MAX_WORDING_CHARS = 400

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0dff])+")
_HAS_DIGIT = re.compile(r"\d").search

NUMBER_WORDS = frozenset(
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety
    hundred thousand million""".split()
)

FILLERS = frozenset(
    """um umm uh uhh uhm er erm hm hmm ah oh eh hey hi hello please pls plz kindly ok okay so well
    just actually basically yeah thanks thx alexa siri bitte danke äh ähm euh merci
    gracias""".split()
)

TURN_WORDS = FILLERS | frozenset(
    """0 yes yep yup ya yea no nope nah not sure right alright correct exactly indeed absolutely
    definitely certainly course fine good great perfect nice cool awesome excellent wonderful
    sounds sound seems works work suits thank appreciate appreciated lot much very really bye
    goodbye later all everything nothing else more enough now ahead go proceed continue confirm
    helpful helping helped appreciation welcome
    anything possible prefer instead make interesting ideal suit terrific super okey alrighty
    confirmed maybe wrong sorry got need needed want like help assistance next last
    monday tuesday wednesday thursday friday saturday sunday today tomorrow tonight yesterday
    january february march april may june july august september october november december
    morning afternoon evening night noon week month days oclock pm half past quarter first second
    third people person persons dollars email number
    ja nein genau gut klar tschüss hallo oui non daccord bonjour si sí vale hola adiós""".split()
)

FUNCTION_WORDS = frozenset(
    """a an the i im id ill ive me my we us our you your youre youve it its that thats thatll this
    these those there is am are was be been do does dont did will would wont should can could have
    has had to of for on in at from with and or but then about as by if what whats how""".split()
)


def wording(text: str) -> str:
    """Reduce a text to what a rewording would change: no case, marks, fillers or digit values."""
    words = chain.from_iterable(map(_words_in, text[:MAX_WORDING_CHARS].split()))
    return " ".join([word for word, _ in groupby(words)])


@lru_cache(1 << 16)
def _words_in(token: str) -> tuple[str, ...]:
    found = _WORD.findall(token.casefold().replace("'", "").replace("\u2019", ""))
    return tuple(
        NUMBER if word in NUMBER_WORDS or _HAS_DIGIT(word) else word
        for word in found
        if word not in FILLERS
    )


def are_variants(first: Sequence[str], second: Sequence[str]) -> Mask:
    """For each pair of wordings, whether one is the other with a typo or a few words around it."""
    lengths = np.array([list(map(len, first)), list(map(len, second))], np.int64)
    shorter, extra = lengths.min(axis=0), np.ptp(lengths, axis=0)
    typos = np.minimum((shorter + CHARS_PER_TYPO // 3) // CHARS_PER_TYPO, MAX_TYPOS)
    edits = process.cpdist(first, second, scorer=OSA.distance, score_cutoff=MAX_PADDING + MAX_TYPOS)
    variants: Mask = edits <= typos
    padded = (
        ~variants & (edits <= extra + typos) & (extra <= np.minimum(MAX_PADDING, 1.5 * shorter))
    )
    for pair in np.flatnonzero(padded).tolist():
        core, whole = sorted((first[pair], second[pair]), key=len)
        found = fuzz.partial_ratio_alignment(core, whole)
        within = whole[found.dest_start : found.dest_end] if found else ""
        variants[pair] = OSA.distance(core, within) <= typos[pair] + (typos[pair] > 0)
    return variants


def stems(wordings: Sequence[str]) -> NDArray[np.uint16]:
    """Hash each wording's distinct stems into a row. Zero pads a row and is no stem."""
    found = [list(dict.fromkeys(map(stem, text.split())))[:STEMS] for text in wordings]
    rows = np.zeros((len(found), STEMS), np.uint16)
    filled = np.arange(STEMS) < np.fromiter(map(len, found), int)[:, None]
    rows[filled] = np.fromiter(chain.from_iterable(found), np.uint16)
    return rows


@lru_cache(1 << 16)
def stem(word: str) -> int:
    return zlib.crc32(word[:STEM_CHARS].encode()) % (STEM_BINS - 1) + 1


def stem_shares(rows: NDArray[np.uint16]) -> NDArray[np.float32]:
    """For each stem, the share of the rows that have it."""
    counts = np.bincount(rows.ravel(), minlength=STEM_BINS).astype(np.float32)
    counts[0] = 0
    return counts / np.float32(max(1, len(rows)))


def is_turn(text: str) -> bool:
    """Whether a wording asks for nothing: "yes that works", "tomorrow at 0"."""
    words = set(text.split()) - FUNCTION_WORDS
    return words <= TURN_WORDS and (bool(words) or text.count(" ") < 2)
