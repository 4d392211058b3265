"""The engine alone, fed with an encoder's vectors."""

import itertools
import random
from contextlib import contextmanager

import numpy as np

from graphire_stream.contracts.commands import Create, Review
from graphire_stream.contracts.records import RecordReader
from graphire_stream.contracts.settings import Settings
from graphire_stream.discovery.clock import Lane
from graphire_stream.discovery.engine import Engine
from graphire_stream.discovery.intents.assignment import UNSEEN
from graphire_stream.discovery.judging.judge import Judge
from graphire_stream.discovery.space import Space
from graphire_stream.discovery.view import View
from graphire_stream.intake.reading import Intake, Read
from graphire_stream.intake.wording import wording
from graphire_stream.pipeline.embedder import CachedEncoder, Embedder
from graphire_stream.pipeline.message import Message
from tests.support import sample, toy

START = 1_775_000_000
"""Epoch seconds, after the sample's last utterance."""

POSITIONS = itertools.count()


def batch_of(records, secret=b""):
    reader = RecordReader(Settings())
    utterances = [each for record in records for each in reader.read(record) if each]
    reads = [Read(each, str(next(POSITIONS)), str(n)) for n, each in enumerate(utterances)]
    return Intake(secret).batch(reads)


class Stream:
    def __init__(self, bundle, encoder, sensitivity=0.5, ignore=(), **options):
        self.now, self.rng = START, random.Random(0)
        self.embedder = Embedder(CachedEncoder(encoder), bundle.own_gate, ignore)
        self.space, self.judge = Space("default", bundle.known), Judge(bundle, sensitivity)
        self.engine = Engine(self.space, bundle, self.judge, **options)

    @property
    def view(self):
        return View(self.engine)

    def embedded(self, records):
        return self.embedder(Message(space="default", time=0, batch=batch_of(records))).batch

    def feed(self, records, lane=Lane.LIVE):
        events = self.engine.ingest(self.embedded(records), lane, self.embedder.encoder.embed)
        return events + self.engine.tick()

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

    def id_of(self, truth):
        return next(i.intent_id for i in self.view.intents if sample.true_intent(i) == truth)

    def rows_of(self, texts):
        return self.space.graph.find(map(wording, texts))

    def assign(self, *texts):
        return self.engine.assignments(self.embedded(texts), np.full(len(texts), UNSEEN))

    def decide(self, intent_id, decision):
        return self.engine.decide(Review(intent_id=intent_id, decision=decision), self.now)

    def create(self, texts, **options):
        nodes = self.space.graph.nodes.key[self.rows_of(texts)].tolist()
        return self.engine.decide(Create(nodes=nodes, **options), self.now)

    def announce(self, texts):
        """Found an intent on these, whatever the judge would say."""
        rows, scale = self.rows_of(texts), self.engine.scale()
        return self.engine.lifecycle.announce(rows, 0.9, scale, Lane.LIVE)[0].subject

    @contextmanager
    def unjudged(self):
        """Meanwhile, nothing is announced."""
        bar, self.judge._bar = self.judge._bar, 99
        yield
        self.judge._bar = bar


def toy_stream():
    """It has found tips, recipes and allergies, in that order."""
    stream = Stream(toy.bundle(), toy.ToyEncoder(), capacity=150)
    for topic, count in (("tip", 20), ("recipe", 16), ("allergy", 12)):
        stream.say(toy.texts(topic, count))
    stream.tips, stream.recipes, stream.allergies = (i.intent_id for i in stream.view.intents)
    return stream


def everything(stream):
    view = stream.view
    return [
        (i.model_dump(exclude={"revision"}), view.history(i.intent_id), view.members(i.intent_id))
        for i in view.intents
    ]


def kinds(events, intent_id):
    return [event.type.name.lower() for event in events if event.subject == intent_id]
