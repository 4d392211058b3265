"""python -m streams.contracts: write the JSON Schemas and the AsyncAPI document."""

import json
from pathlib import Path

import yaml
from pydantic import BaseModel

from graphire_stream.contracts.events import DeadLetter, Event
from graphire_stream.contracts.utterances import Utterance

TOPICS: dict[str, tuple[type[BaseModel], str, str, str]] = {
    "utterances": (Utterance, "utterance", "receive", "What users said. Any key will do."),
    "novel-intents": (
        Event,
        "event",
        "send",
        "What became of novel intents. The key is the space.",
    ),
    "dead-letters": (DeadLetter, "dead-letter", "send", "Where unreadable records lie, and why."),
}


def documents() -> dict[str, str]:
    files, channels, operations = {}, {}, {}
    for topic, (model, name, action, description) in TOPICS.items():
        schema = model.model_json_schema(mode="serialization" if action == "send" else "validation")
        dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
        files[f"schemas/{name}.json"] = json.dumps(dialect | schema, indent=2) + "\n"
        content = "application/cloudevents+json" if model is Event else "application/json"
        channels[topic] = {
            "address": f"graphire.{topic}",
            "description": description,
            "messages": {
                name: {"contentType": content, "payload": {"$ref": f"schemas/{name}.json"}}
            },
        }
        operations[f"{action}-{topic}"] = {
            "action": action,
            "channel": {"$ref": f"#/channels/{topic}"},
        }
    document = {
        "asyncapi": "3.0.0",
        "info": {"title": "Graphire Stream", "version": "1"},
        "servers": {"compose": {"host": "localhost:9092", "protocol": "kafka"}},
        "channels": channels,
        "operations": operations,
    }
    return files | {"asyncapi.yaml": yaml.safe_dump(document, sort_keys=False)}


if __name__ == "__main__":
    for name, text in documents().items():
        (path := Path(__file__).parent / name).parent.mkdir(exist_ok=True)
        path.write_text(text, "utf-8")
