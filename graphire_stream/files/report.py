"""The summary of a `discover` run."""

import re
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from graphire_stream.contracts.events import NovelIntent
from graphire_stream.files.outputs import replacing, write_csv

COLUMNS = (
    "space",
    "intent_id",
    "label",
    "keywords",
    "size",
    "first_seen",
    "confidence",
    "nearest_known",
    "status",
)

_MARKDOWN = re.compile(r"([\\`*_\[\]<>|#&~!])")


class Report(BaseModel):
    utterances: int
    chatter: int
    """Of those, the new ones that asked for nothing, and so were not mined."""
    agent_turns: int
    duplicates: int
    bad_rows: int
    first_bad_rows: list[str]
    intents: dict[str, list[NovelIntent]]
    """By space, largest first."""

    def write(self, path: Path) -> None:
        """In the format that the name asks for, or else JSON."""
        if path.suffix.lower() == ".csv":
            write_csv(
                path, COLUMNS, (_row(s, i) for s, found in self.intents.items() for i in found)
            )
            return
        with replacing(path) as file:
            markdown = path.suffix.lower() == ".md"
            file.write(self._markdown() if markdown else self.model_dump_json(indent=2) + "\n")

    def tally(self) -> str:
        found = sum(map(len, self.intents.values()))
        return (
            f"Novel intents: {found:,}. Utterances read: {self.utterances:,}. "
            f"Duplicates skipped: {self.duplicates:,}. Bad rows: {self.bad_rows:,}. "
            f"Chatter: {self.chatter:,}. Agent's turns: {self.agent_turns:,}."
        )

    def _markdown(self) -> str:
        lines = ["# Novel intents", "", self.tally()]
        for space, intents in self.intents.items():
            for intent in intents:
                facts = zip(COLUMNS, _row(space, intent), strict=True)
                summary = "; ".join(
                    f"{name}: {value}" for name, value in facts if name != "label" and value
                )
                lines += ["", f"## {_escaped(intent.label)}", "", _escaped(summary), ""]
                lines += [f"- {_escaped(example.text)}" for example in intent.examples]
        if self.first_bad_rows:
            lines += ["", "## Bad rows", "", *(f"- {_escaped(row)}" for row in self.first_bad_rows)]
        return "\n".join(lines) + "\n"


def when(time: datetime) -> str:
    """Blank for a stream without timestamps, whose clock stays at zero."""
    return f"{time:%Y-%m-%d %H:%M}" if time.timestamp() else ""


def _row(space: str, intent: NovelIntent) -> tuple[object, ...]:
    nearest = intent.nearest_known.intent if intent.nearest_known else ""
    return (
        space,
        intent.intent_id,
        intent.label,
        " ".join(intent.keywords),
        intent.size,
        when(intent.first_seen),
        intent.confidence,
        nearest,
        intent.status.value,
    )


def _escaped(text: str) -> str:
    return _MARKDOWN.sub(r"\\\1", text)
