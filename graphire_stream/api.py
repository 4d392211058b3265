"""The Python API: one class that takes utterances and returns events."""

import secrets
from collections.abc import Iterable, Iterator, Mapping
from itertools import count, islice
from pathlib import Path
from typing import Any, Self

from graphire_stream.contracts.commands import Decision, Review
from graphire_stream.contracts.errors import RecordError
from graphire_stream.contracts.events import Event, NovelIntent
from graphire_stream.contracts.records import RecordReader
from graphire_stream.contracts.settings import Settings
from graphire_stream.contracts.utterances import Utterance, is_users
from graphire_stream.discovery.arrivals import Arrival, clean
from graphire_stream.discovery.assignment import Assignment
from graphire_stream.discovery.conversations import Conversations
from graphire_stream.model.cleaning import clean_text
from graphire_stream.pipeline.models import Models
from graphire_stream.pipeline.spaces import CHUNK, Spaces, drain

Input = Utterance | Mapping[str, Any] | str


class Graphire:
    """Finds new intents in the utterances that it is given.

    The keyword arguments are settings, such as `known`, `model`, `state` and `sensitivity`.
    """

    def __init__(self, config: Path | None = None, **settings: Any) -> None:
        self._settings = Settings.load(config, **settings)
        self._reader = RecordReader(self._settings)
        self._source, self._positions = secrets.token_hex(8), count(1)
        models = Models(self._settings)
        models.check()
        self._spaces = Spaces(self._settings, models)
        try:
            self._spaces.open_stored().open(self._settings.space)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def ingest(self, utterances: Iterable[Input] | Input) -> list[Event]:
        """Take in utterances, and return the events that they cause.

        The engine steps by count, so the last few may wait for more, or for `flush`. If an item
        cannot be read, RecordError is raised, and the next call returns any events that were due.
        """
        items = [utterances] if isinstance(utterances, str | Mapping | Utterance) else utterances
        arrivals = self._arrivals(items)
        self._spaces.feed(iter(lambda: list(islice(arrivals, CHUNK)), []), publish=None)
        return self._events()

    def flush(self) -> list[Event]:
        """Take a step with the utterances that wait for one."""
        events: list[Event] = []
        self._spaces.flush(events.extend)
        return events

    def finish(self) -> list[Event]:
        """Flush, and look once more at the whole graph, as `discover` does when a file ends."""
        events: list[Event] = []
        self._spaces.sweep([discoverer.name for discoverer in self._spaces], events.extend)
        return events

    def intents(self, space: str | None = None) -> list[NovelIntent]:
        """The novel intents found so far, as they stand now."""
        return self._spaces[space or self._settings.space].intents()

    def assign(self, texts: Iterable[str], space: str | None = None) -> list[Assignment]:
        """Say which intent each text belongs to now. The texts are not taken in."""
        arrivals = [Arrival("", clean_text(text), None) for text in texts]
        return self._spaces[space or self._settings.space].assign(arrivals, Conversations())

    def decide(self, intent_id: str, decision: Decision, space: str | None = None) -> list[Event]:
        """Accept, rename, merge, fold or dismiss a novel intent, or undo that."""
        review = Review(intent_id=intent_id, decision=decision)
        self._spaces.execute(space or self._settings.space, review)
        return self._events()

    def close(self) -> None:
        self._spaces.close()

    def _events(self) -> list[Event]:
        events: list[Event] = []
        for discoverer in self._spaces:
            drain(discoverer, events.extend)
        return events

    def _arrivals(self, items: Iterable[Any]) -> Iterator[tuple[str, Arrival]]:
        for place, item in enumerate(items):
            try:
                utterance = item if isinstance(item, Utterance) else self._reader.utterance(item)
            except RecordError as error:
                raise RecordError(f"Item {place}: {error}.") from None
            if utterance is not None and is_users(utterance.speaker):
                named = "space" in utterance.model_fields_set
                position = f"#{next(self._positions)}"
                arrival = clean(utterance, self._source, position, self._settings.hash_secret)
                yield utterance.space if named else self._settings.space, arrival
