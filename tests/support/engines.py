"""The engine alone, fed with the real encoder's vectors."""

import random

import numpy as np

from graphire_stream.contracts.records import RecordReader
from graphire_stream.contracts.settings import Settings
from graphire_stream.discovery.arrivals import clean, through_gate
from graphire_stream.discovery.engine import Engine
from graphire_stream.discovery.judge import Judge
from graphire_stream.discovery.space import Lane, Space
from tests.support import sample

START = 1_775_000_000
"""Epoch seconds, after the sample's last utterance."""


class Stream:
    def __init__(self, bundle, encoder, sensitivity=0.5, **options):
        self.encoder, self.now, self.rng = encoder, START, random.Random(0)
        self.space = Space.empty("default", bundle.known)
        self.engine = Engine(self.space, bundle, Judge(bundle, sensitivity), **options)

    def embedded(self, records):
        reader = RecordReader(Settings())
        utterances = filter(None, map(reader.utterance, records))
        arrivals = [clean(utterance, "", str(n)) for n, utterance in enumerate(utterances)]
        arrivals = through_gate(arrivals, self.engine.bundle.own_gate)
        texts = list({arrival.text for arrival in arrivals})
        vectors = dict(zip(texts, self.encoder.embed(texts), strict=True))
        return arrivals, np.array([vectors[arrival.text] for arrival in arrivals])

    def feed(self, records, lane=Lane.LIVE):
        return self.engine.ingest(*self.embedded(records), lane) + self.engine.tick()

    def say(self, records, usual=0, seconds=60):
        """Feed these in random order among some usual traffic, a number of seconds apart."""
        records = [r if isinstance(r, dict) else {"text": r} for r in records]
        records += [{"text": text} for text in self.rng.choices(sample.usual_texts(), k=usual)]
        self.rng.shuffle(records)
        times = [self.now + seconds * n for n in range(1, len(records) + 1)]
        self.now = times[-1]
        return self.feed(
            [record | {"timestamp": t} for record, t in zip(records, times, strict=True)]
        )

    def repeat(self, intent, count):
        return self.rng.choices(sample.texts_of(intent)[:12], k=count)

    def number_of(self, truth):
        return [sample.true_intent(intent) for intent in self.engine.intents].index(truth)

    def id_of(self, truth):
        return self.engine.intents[self.number_of(truth)].intent_id


def kinds(events, intent_id):
    return [event.type.name.lower() for event in events if event.subject == intent_id]
