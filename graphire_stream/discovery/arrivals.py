"""An utterance as the engine takes it: masked, hashed, and with nothing left to parse."""

import hashlib
import re
from typing import NamedTuple

from graphire_stream.contracts.utterances import Utterance
from graphire_stream.model.cleaning import clean_text, mask_id

ANYONE = 0
"""In place of a user's hash: nobody was named, or several people said the same."""

NO_PREDICTION, FALLBACK = 0, 1

_FALLBACK = re.compile(
    r"fallback|^(oos|none|other|unknown|irrelevant|out.?of.?(scope|domain)|no.?match"
    r"|no.?nodes.?detected|input\.unknown)$",
    re.IGNORECASE,
)


def is_fallback(label: str) -> bool:
    """Whether a label means "none of the above", in the usual platforms' words."""
    return _FALLBACK.search(label) is not None


class Arrival(NamedTuple):
    id: str
    text: str
    time: float | None
    user: int = ANYONE
    prediction: int = NO_PREDICTION
    """A hash of the assistant's own verdict, or one of the two constants."""
    identity: str = ""
    """A digest that two records share only if they are the same utterance."""


def clean(utterance: Utterance, source: str, position: str, secret: bytes = b"") -> Arrival:
    """Mask the text and hash the user. An utterance without an id is named by its position."""
    time = utterance.timestamp.timestamp() if utterance.timestamp else None
    place = (source, position) if utterance.id is None and time is None else None
    identity = ascii((utterance.id, utterance.text, utterance.user, time, place)).encode()
    predicted = utterance.predicted_intent
    if predicted is None:
        prediction = NO_PREDICTION
    else:
        prediction = FALLBACK if is_fallback(predicted) else hash_name(predicted, b"")
    return Arrival(
        id=position if utterance.id is None else mask_id(utterance.id),
        text=clean_text(utterance.text),
        time=time,
        user=ANYONE if utterance.user is None else hash_name(utterance.user, secret),
        prediction=prediction,
        identity=hashlib.blake2b(identity, key=secret, digest_size=16).hexdigest(),
    )


def hash_name(name: str, secret: bytes) -> int:
    """A number above the constants, and small enough for JSON."""
    digest = hashlib.blake2b(ascii(name).encode(), key=secret, digest_size=8).digest()
    return (int.from_bytes(digest) >> 11) + 2
