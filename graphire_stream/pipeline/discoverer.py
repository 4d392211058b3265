"""The owner of one space: it drives the engine, and commits what the engine did."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from graphire_stream.contracts.commands import Advise, Create, Forget, Review, Sweep, Tick
from graphire_stream.contracts.errors import DecisionError, StateError
from graphire_stream.contracts.events import Event, NovelIntent
from graphire_stream.contracts.settings import Settings
from graphire_stream.discovery.clock import Lane
from graphire_stream.discovery.conversations import Conversations
from graphire_stream.discovery.engine import Engine
from graphire_stream.discovery.intents.assignment import Assignment
from graphire_stream.discovery.judging.judge import Judge
from graphire_stream.discovery.queries.search import Hits, Search, search
from graphire_stream.discovery.space import Space
from graphire_stream.discovery.view import View
from graphire_stream.intake.batch import Batch
from graphire_stream.model.bundle import Bundle
from graphire_stream.model.encoder_files import EncoderSource
from graphire_stream.pipeline import erasure
from graphire_stream.pipeline.admission import admit
from graphire_stream.pipeline.commit import Committed, Committer, Publish
from graphire_stream.pipeline.consultation import Consultation
from graphire_stream.pipeline.languages import (
    move_to_multilingual,
    needs_multilingual,
    note_unreadable,
)
from graphire_stream.pipeline.loading import load_as_stored, load_or_create
from graphire_stream.pipeline.message import Message, Outcome
from graphire_stream.pipeline.models import Models
from graphire_stream.store.header import Header, Unsent
from graphire_stream.store.intakes import Intake
from graphire_stream.store.store import Store

TICKETS = 256
"""The latest commands that are remembered, in case one is sent again."""


class Discoverer:
    """Without `models` it needs no encoder: it takes commands, but no utterances."""

    def __init__(self, name: str, store: Store, settings: Settings, models: Models | None) -> None:
        self.name, self._store, self._models = name, store, models
        self._settings, self._lock = settings.of_space(name), threading.RLock()
        if models is None:
            space, bundle = load_as_stored(name, store)
        else:
            space, bundle = load_or_create(name, store, self._settings, models)
            self._embedder = models.adopt(name, bundle, store.header.boilerplate)
        self.expiries = 0
        """How often something has expired since it was opened."""
        self.consultation = Consultation(space.catalogue, settings if models else None)
        self._run(space, bundle)

    @property
    def encoder(self) -> EncoderSource:
        return self._engine.bundle.encoder

    @property
    def committed(self) -> Committed:
        return self._committer.committed

    @property
    def view(self) -> View:
        return self.committed.view

    @property
    def header(self) -> Header:
        """To be read. `note` changes it."""
        return self._store.header

    def is_due(self, now: float) -> bool:
        """Whether a tick would do anything: step with waiting requests, or expire old ones."""
        return bool(self.committed.pending) or self.is_overdue(now)

    def is_overdue(self, now: float) -> bool:
        return erasure.is_overdue(self._store, self._settings, now)

    def embed(self, message: Message) -> Message:
        """This may run in another thread, ahead of `handle`."""
        return self._embedder(message, self._store.intakes.vectors)

    def handle(self, message: Message, publish: Publish | None, **progress: Any) -> Outcome:
        """Take in utterances or carry out a command, and commit that.

        `progress` are the header's fields that say how far a Kafka worker has come with this.
        """
        if len(message.batch) and message.encoder != self.header.encoder:
            message = self.embed(message)
        if len(message.batch) and self._changes_encoder(message.batch):
            message = self.embed(message)
        # What a person does is told at once, and so must be all that came before it.
        is_by_hand = isinstance(message.command, Review | Create | Forget)
        if is_by_hand:
            self._stop_holding()
        with self._changing(progress):
            try:
                outcome = self._carry_out(message, is_local=not progress)
            except DecisionError:
                self._committer.commit([], publish)
                raise
            events = outcome.events if is_by_hand else self.consultation.let_through(outcome.events)
            self._committer.commit(events, publish)
        return outcome

    def consult(self, publish: Publish | None, submit: Callable[[Advise], None] | None) -> int:
        """Put the language model's answers into the input, and return how many there were.

        Then ask what is due, and publish the events that have waited long enough. Without `submit`,
        as in a replay, only the last is done. It never waits for the model.
        """
        if not (adviser := self.consultation.adviser):
            return 0
        answers, questions = [], []
        if submit:
            for advice in (answers := adviser.take_answers(time.time())):
                submit(advice)
        with self.held():
            events = self.consultation.let_through([])
            if submit:
                questions = adviser.take_due(
                    self.view, self.consultation.held.deadlines, time.time()
                )
            if events or questions:
                self._committer.begin()
                self._committer.commit(events, publish)
            adviser.ask(questions)
        return len(answers)

    def note(self, **progress: Any) -> None:
        """Commit a change to the header alone."""
        with self._changing(progress):
            self._committer.commit([], None)

    def inherit(self, intents: Iterable[NovelIntent]) -> None:
        """Learn of the intents that were announced for this space, and that its state lacks."""
        space = self._engine.space
        if unknown := [intent for intent in intents if intent.intent_id not in space.intents]:
            with self._changing({}):
                space.predecessors.add(unknown, self._embedder.encoder.embed)
                self._committer.commit([], None)

    def deliver(self, publish: Publish) -> None:
        """Publish all that is left, even if it waits for the language model."""
        with self.held():
            self._stop_holding()
            self._committer.deliver(publish)

    def assign(self, batch: Batch, earlier: Conversations) -> list[Assignment]:
        """Where utterances belong now, without taking them in. They are added to `earlier`.

        Chatter is embedded only if it could be of a known intent, such as `greet`.
        """
        batch = self._embedder.trim(batch)
        placed, intakes = earlier.place(self._embedder.screen(batch)), self._store.intakes
        legible = ~placed.ignored & ~placed.unreadable
        wanted = legible if self._engine.bundle.small_talk.any() else ~placed.is_chatter
        placed = placed.replace(vector=self._embedder.vectors(batch, wanted, intakes.vectors))
        with self.held():
            return self._engine.assignments(placed, intakes.nodes(batch.identity))

    def search(self, query: Search) -> Hits:
        """Without `models`, the first search by meaning loads the encoder."""
        view, models = self.view, self._models or self._models_for_search
        return search(view, query, lambda texts: models.encoder(view.bundle).embed(texts))

    @cached_property
    def _models_for_search(self) -> Models:
        return Models(self._settings)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep the space from changing."""
        with self._lock:
            if self._committer.is_ahead:
                raise StateError(f"The space {self.name} has stopped. Start again to resume it.")
            yield

    def copy_to(self, folder: Path) -> None:
        self._store.database.copy_to(folder)

    def close(self) -> None:
        with self._lock:
            self._committer.begin()  # It takes no more calls.
            self._store.database.close()

    def _run(self, space: Space, bundle: Bundle) -> None:
        before, judge = space.known, Judge(bundle, self._settings.sensitivity)
        engine = Engine(space, bundle, judge, self._settings.graph_capacity)
        committer = Committer(self._store, engine)
        committer.commit(self.consultation.held.release() + engine.fold_covered(before), None)
        self._engine, self._committer = engine, committer

    def _changes_encoder(self, arriving: Batch) -> bool:
        space, models = self._engine.space, self._models
        if not models or not needs_multilingual(space, self._engine.bundle, self.header, arriving):
            return False
        with self._changing({}):
            if (bundle := move_to_multilingual(space, self._store, models)) is None:
                self._committer.commit([], None)
                return False
            self._run(space, bundle)
            self._embedder = models.adopt(self.name, bundle, self._embedder.boilerplate.learned())
        return True

    @contextmanager
    def _changing(self, progress: dict[str, Any]) -> Iterator[None]:
        with self.held():
            self._committer.begin()
            for name, value in progress.items():
                setattr(self.header, name, value)
            yield

    def _stop_holding(self) -> None:
        if self.consultation.held:
            with self._changing({}):
                self._committer.commit(self.consultation.held.release(), None)

    def _carry_out(self, message: Message, *, is_local: bool) -> Outcome:
        engine, header, outcome = self._engine, self.header, Outcome([])
        if message.ticket in header.tickets:
            return outcome
        match message.command:
            case None:
                self._expire(message.time, arriving=len(message.batch))
                outcome = Outcome(self._take_in(message, keep_vectors=is_local))
            case Tick():
                outcome = Outcome(engine.tick())
                self._expire(message.time)
            case Sweep(backfill=backfill):
                outcome = Outcome(engine.sweep(Lane(backfill)))
                self._expire(message.time)
            case Review() | Create() as decision:
                outcome = Outcome(engine.decide(decision, message.time))
            case Advise() as advice:
                engine.lifecycle.namer.advise(advice)
                self.consultation.note_answer(advice, engine.space.intents)
            case Forget() as forget:
                outcome = Outcome([], erasure.forget(engine, self._store, forget))
        if message.ticket and message.command:
            header.tickets = [*header.tickets[1 - TICKETS :], message.ticket]
            if is_local and header.topic:
                header.unsent.append(
                    Unsent(ticket=message.ticket, time=message.time, command=message.command)
                )
        return outcome

    def _take_in(self, message: Message, *, keep_vectors: bool) -> list[Event]:
        """Kafka's embedders keep their own vectors, so only a local run keeps them in the state."""
        (batch, duplicates), space = admit(message.batch, self._store), self._engine.space
        self.header.duplicates += duplicates
        if not len(batch):
            return []
        if batch.user.any() and message.hash_key:
            self.header.hash_keys.add(message.hash_key)
        self.header.boilerplate = self._embedder.boilerplate.learned()
        note_unreadable(self.name, self._engine.bundle, self.header, batch)
        events = self._engine.ingest(batch, message.lane, self._embedder.encoder.embed)
        kept = batch[batch.needs_vector & keep_vectors]
        reached = space.position + sum(map(len, space.pending))
        keys, texts = batch.identity.tolist(), kept.text.tolist()
        intake = Intake(message.time, reached, keys, texts, kept.vector)
        self._store.stage_intake(intake, int(batch.count.sum()))
        return events

    def _expire(self, now: float, arriving: int = 0) -> None:
        if erasure.is_overdue(self._store, self._settings, now, arriving):
            erasure.expire(self._engine, self._store, self._settings, now, arriving)
            self.expiries += 1
