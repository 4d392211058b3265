"""Labelled examples as Rasa, Dialogflow ES, Lex and Watson export them, less the entity markup."""

import json
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from graphire_stream.files import sources

Pairs = Iterator[tuple[str, str]]
"""Texts and their intents."""

_RASA_ENTITY = re.compile(r"\[([^\[\]]+)\](?:\([^()]+\)|\{[^{}]+\}|\[\{[^\[\]]+\}\])")
_LEX_SLOT = re.compile(r"\{([\w.-]+)\}")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[_.-]")


class _TextLoader(yaml.BaseLoader):
    """Scalars stay text (an intent may be called `yes`). Aliases can explode, and are refused."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise yaml.YAMLError("aliases are not supported")
        return super().compose_node(parent, index)


def rasa(text: str) -> Pairs:
    for document in yaml.load_all(text, _TextLoader):
        for item in (document or {}).get("nlu") or []:
            if "intent" not in item:
                continue
            examples = item.get("examples", "")
            if isinstance(examples, str):
                lines = (line.strip() for line in examples.split("\n"))
                examples = [line[1:] for line in lines if line.startswith("-")]
            for example in examples:
                marked = example if isinstance(example, str) else example["text"]
                yield _RASA_ENTITY.sub(r"\1", marked).strip(), item["intent"]


def is_bot(document: Any) -> bool:
    return isinstance(document, dict) and ("resource" in document or "intents" in document)


def bot(document: dict[str, Any]) -> Pairs:
    """A Lex V1 bot or intent, or a Watson skill."""
    document = document.get("resource", document)
    for intent in document.get("intents", [document]):
        for text in intent.get("sampleUtterances") or []:
            yield _spell_slots(text), intent["name"]
        for example in intent.get("examples") or []:
            yield example["text"], intent["intent"]


def archive(path: Path) -> Pairs:
    """A Dialogflow ES agent, or a Lex bot of either version."""
    with sources.open_archive(path, sources.MAX_DOCUMENT_CHARS) as files:
        for name in sorted(files.namelist()):
            member = PurePosixPath(name)
            if member.suffix != ".json" or member.name.startswith("._"):
                continue
            document = json.loads(files.read(name))
            if "_usersays_" in member.name:
                intent = json.loads(files.read(name.rpartition("_usersays_")[0] + ".json"))
                if not intent.get("fallbackIntent"):
                    for phrase in document:
                        yield "".join(part["text"] for part in phrase["data"]), intent["name"]
            elif member.name == "Intent.json":
                if document.get("parentIntentSignature") != "AMAZON.FallbackIntent":
                    for sample in document.get("sampleUtterances") or []:
                        yield _spell_slots(sample["utterance"]), document["name"]
            elif isinstance(document, dict) and "resource" in document:
                yield from bot(document)


def _spell_slots(text: str) -> str:
    """Lex has no value for a slot, so `{PickUpCity}` reads "pick up city"."""
    return _LEX_SLOT.sub(lambda slot: _WORD_BREAK.sub(" ", slot[1]).lower(), text)
