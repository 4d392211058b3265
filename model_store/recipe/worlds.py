"""The labelled text that the default bundle is fitted on."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from graphire_stream.contracts.settings import Settings
from graphire_stream.files.labelled import read_labelled
from graphire_stream.training.scenarios import Labelled

REQUEST_SETS = {
    "clinc150": "Larson et al. 2019, CC BY 3.0",
    "banking77": "Casanueva et al. 2020, CC BY 4.0",
    "hwu64": "Liu et al. 2019, CC BY 4.0",
}
CHAT_WORLDS = {
    "multidogo": "Peskov et al. 2019, CDLA-Permissive 1.0",
    "sgd": "Rastogi et al. 2020, CC BY-SA 4.0",
    "star": "Mosig et al. 2020, MIT",
}
PUBLIC = REQUEST_SETS | CHAT_WORLDS

WRITTEN = Path(__file__).with_name("written")


def read_public(data: Path, name: str) -> list[Labelled]:
    return read_labelled(
        data / ("chats" if name in CHAT_WORLDS else "") / f"{name}.csv", Settings()
    )


class Task(NamedTuple):
    """What users say in the course of one intent."""

    requests: list[str]
    answers: list[str]
    follow_ups: list[str]


@dataclass(frozen=True)
class Assistant:
    """The users' turns of an imagined assistant. A language model wrote and labelled them."""

    name: str
    tasks: dict[str, Task]
    openings: list[str]
    reactions: list[str]
    details: list[str]
    closings: list[str]

    @property
    def rows(self) -> list[Labelled]:
        return [
            Labelled(text, intent, domain=self.name)
            for intent, task in self.tasks.items()
            for text in task.requests
        ]

    @property
    def chatter(self) -> list[str]:
        answers = (text for task in self.tasks.values() for text in task.answers)
        return [*self.openings, *self.reactions, *self.details, *self.closings, *answers]


@cache
def assistants() -> list[Assistant]:
    def read(path: Path) -> Assistant:
        document = tomllib.loads(path.read_text("utf-8"))
        tasks = {
            f"{path.stem}/{intent}": Task(*(lines(task[field]) for field in Task._fields))
            for intent, task in document["intents"].items()
        }
        talk = (lines(document[key]) for key in ("openings", "reactions", "details", "closings"))
        return Assistant(path.stem, tasks, *talk)

    return list(map(read, sorted(WRITTEN.glob("*.toml"))))


def lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
