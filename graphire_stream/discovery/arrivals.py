"""An utterance as the engine takes it: masked, hashed, and with nothing left to parse."""

import hashlib
import re
from collections.abc import Sequence
from typing import NamedTuple

from graphire_stream.contracts.utterances import Utterance
from graphire_stream.model.cleaning import clean_text, mask_id
from graphire_stream.model.gate import STOP, UNSURE, Gate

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


class Place(NamedTuple):
    """Where a turn came in its conversation."""

    opening: float = 1.0
    """The probability that none of the user's earlier turns was a request."""
    previous: float = 0.0
    """The probability that the last of them was."""


class Arrival(NamedTuple):
    id: str
    text: str
    time: float | None
    user: int = ANYONE
    prediction: int = NO_PREDICTION
    """A hash of the assistant's own verdict, or one of the two constants."""
    identity: str = ""
    """A digest that two records share only if they are the same utterance."""
    conversation: int = 0
    """A hash, or zero."""
    request: float = UNSURE
    """The gate's score."""
    place: Place | None = None
    """The engine fills this in, since a conversation's turns may pass different embedders."""

    @property
    def is_chatter(self) -> bool:
        return self.request < STOP


def clean(utterance: Utterance, source: str, position: str, secret: bytes = b"") -> Arrival:
    """Mask the text and hash the user. An utterance without an id is named by its position."""
    time = utterance.timestamp.timestamp() if utterance.timestamp else None
    place = (source, position) if utterance.id is None and time is None else None
    identity = ascii((utterance.id, utterance.text, utterance.user, time, place)).encode()
    conversation = hash_name(utterance.conversation, secret) if utterance.conversation else 0
    return Arrival(
        id=position if utterance.id is None else mask_id(utterance.id),
        text=clean_text(utterance.text),
        time=time,
        user=conversation if utterance.user is None else hash_name(utterance.user, secret),
        prediction=hash_prediction(utterance.predicted_intent),
        identity=hashlib.blake2b(identity, key=secret, digest_size=16).hexdigest(),
        conversation=conversation,
    )


def through_gate(arrivals: Sequence[Arrival], gate: Gate) -> list[Arrival]:
    """Score each arrival. Of chatter, only what counts it and places the next turn is kept."""
    texts = list({arrival.text for arrival in arrivals})
    scores = dict(zip(texts, gate(texts).tolist(), strict=True))

    def scored(arrival: Arrival) -> Arrival:
        key, text, time, user, prediction, identity, conversation, _, _ = arrival
        if (score := scores[text]) < STOP:
            key = text = ""
        return Arrival(key, text, time, user, prediction, identity, conversation, score)

    return [arrival if arrival.is_chatter else scored(arrival) for arrival in arrivals]


def hash_prediction(intent: str | None) -> int:
    if intent is None:
        return NO_PREDICTION
    return FALLBACK if is_fallback(intent) else hash_name(intent, b"")


def hash_name(name: str, secret: bytes) -> int:
    """A number above the constants, and small enough for JSON."""
    digest = hashlib.blake2b(ascii(name).encode(), key=secret, digest_size=8).digest()
    return (int.from_bytes(digest) >> 11) + 2
