"""Tell requests from chatter, and work out what the engine needs to know of a request's words."""

from collections.abc import Callable

import numpy as np

from graphire_stream import tuning
from graphire_stream.intake import wording
from graphire_stream.intake.batch import Batch
from graphire_stream.intake.ignoring import IgnoreRules
from graphire_stream.intake.legibility import unreadable
from graphire_stream.model.arrays import Floats
from graphire_stream.model.gate import Gate
from graphire_stream.model.languages import ENGLISH, detect
from graphire_stream.privacy.ids import mask_id

NOT_UNDERSTOOD = 0.92
"""The least score of a foreign text. It is let through even late in a conversation."""


def screen(
    batch: Batch,
    gate: Gate,
    ignores: Callable[[str], bool] | None = None,
    languages: frozenset[str] | None = None,
) -> Batch:
    """Of chatter, only what counts it and places the next turn is kept.

    `languages` are those that the encoder reads, if that is known.
    """
    ignores = ignores or IgnoreRules()
    numbers: dict[str, int] = {}
    which = [numbers.setdefault(text, len(numbers)) for text in batch.text.tolist()]
    distinct = list(numbers)
    ignored = np.fromiter(map(ignores, distinct), bool, len(distinct))
    scores = gate(distinct)
    if languages and languages != {ENGLISH}:
        scores[_misjudged(distinct, scores, gate)] = NOT_UNDERSTOOD
    scores[ignored] = 0
    texts = np.where(scores < tuning.CHATTER_BELOW, "", np.array(distinct, object))
    wordings = [text and wording.wording(text) for text in texts.tolist()]
    screened = batch.replace(
        text=texts[which],
        request=scores[which],
        ignored=ignored[which],
        wording=np.array(wordings, object)[which],
        stems=wording.stems(wordings)[which],
    )
    foreign = unreadable(screened, gate, languages)
    ids, requests = np.where(screened.is_chatter, "", batch.id), screened.request * ~foreign
    return mask_ids(screened.replace(id=ids, request=requests, unreadable=foreign))


def _misjudged(texts: list[str], scores: Floats, gate: Gate) -> list[int]:
    """The places of doubted texts in which the gate knew only what looks English, as "no" does."""
    doubted = np.flatnonzero(scores < NOT_UNDERSTOOD)
    doubted = doubted[~gate.knows([texts[n] for n in doubted])]
    return [n for n in doubted.tolist() if detect(texts[n]).language != ENGLISH]


def mask_ids(batch: Batch) -> Batch:
    """This comes as late as it can, since `--assignments` is joined on ids with their numbers."""
    return batch.replace(id=[key and mask_id(key) for key in batch.id.tolist()])
