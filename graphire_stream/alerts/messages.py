"""What an alert says."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from graphire_stream.contracts.events import Event, EventType, short_hash

SHOWN_EXAMPLES, SHOWN_INTENTS, QUOTE_CHARS = 5, 10, 160

HEADLINES = {
    EventType.DISCOVERED: "New intent",
    EventType.GREW: "Intent has doubled",
    EventType.SURGED: "Intent is surging",
    EventType.MERGED: "Intents merged",
    EventType.SPLIT: "Intent split",
    EventType.FADED: "Intent has faded",
    EventType.REVIEWED: "Intent reviewed",
}

_LOOK_ALIKES = str.maketrans({"<": "\u2039", ">": "\u203a", "@": "\uff20", "`": "'", "&": "\uff06"})
_LINKS = re.compile(r"(?<=\])(?=\()|(?<=:)(?=//)|(?<=\w\.)(?=[a-z]{2})")


def inert(text: str) -> str:
    """Users' text, such that no chat service or mail reader finds a mention, tag or link in it."""
    text = " ".join(text.split())
    text = text if len(text) <= QUOTE_CHARS else f"{text[:QUOTE_CHARS]}…"
    return _LINKS.sub("\u200b", text.translate(_LOOK_ALIKES))


@dataclass(frozen=True)
class Message:
    events: list[Event]
    page: str
    digest: Literal["backlog", "storm", "backfill"] | None = None

    @property
    def id(self) -> str:
        return short_hash(*(e.id for e in self.events)) if self.digest else self.events[0].id

    @property
    def link(self) -> str:
        first = self.events[0]
        inbox = f"{self.page.rstrip('/')}/#/{first.space}"
        return inbox if self.digest else f"{inbox}/intents/{first.subject}"

    @property
    def title(self) -> str:
        if not self.digest:
            return f"{HEADLINES[self.events[0].type]}: {_name(self.events[0])}"
        kinds = Counter(event.type.name.lower() for event in self.events)
        counts = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())
        return f"Graphire {self.digest} digest: {counts}"

    @property
    def body(self) -> str:
        return "\n".join([*(self._summary() if self.digest else self._portrait()), "", self.link])

    def _portrait(self) -> list[str]:
        event = self.events[0]
        intent, near = event.data, event.data.nearest_known
        days = (event.time - intent.first_seen).total_seconds() / 86_400
        span = f"{days:.0f} days" if days >= 2 else f"{max(1, round(24 * days))} h"
        pace = f", about {intent.size / max(days, 1 / 24):,.0f} a day" if days else ""
        return [
            _name(event),
            f"{intent.size:,} utterances in {event.space}, confidence {intent.confidence:.0%}",
            f"Trend: {event.type.name.lower()}, over {span}{pace}",
            *(
                [f"Nearest known intent: {inert(near.intent)} ({near.similarity:.2f})"]
                if near
                else []
            ),
            "",
            *(f"• {inert(example.text)}" for example in intent.examples[:SHOWN_EXAMPLES]),
        ]

    def _summary(self) -> list[str]:
        latest = {(event.space, event.subject): event for event in self.events}
        largest = sorted(latest.values(), key=lambda event: -event.data.size)
        lines = [
            f"• {_name(e)} ({e.data.size:,} utterances in {e.space}, {e.type.name.lower()})"
            for e in largest[:SHOWN_INTENTS]
        ]
        more = len(largest) - SHOWN_INTENTS
        return [*lines, f"…and {more} more"] if more > 0 else lines


def _name(event: Event) -> str:
    return inert(event.data.name or event.data.label)
