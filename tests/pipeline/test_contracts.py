import json

import jsonschema
import pytest
from cloudevents.core.formats.json import JSONFormat

from graphire_stream import Graphire
from graphire_stream.contracts.commands import Merge
from graphire_stream.contracts.errors import InputError
from graphire_stream.contracts.settings import Settings
from streams.contracts import documents
from tests.support import sample


def schema(name):
    return json.loads((sample.ROOT / f"streams/schemas/{name}.json").read_text())


def test_the_published_contracts_are_those_of_the_code():
    for name, text in documents().items():
        assert (sample.ROOT / "streams" / name).read_text() == text, (
            "Run: python -m streams.contracts"
        )


def test_events_meet_the_schema_and_parse_with_the_cloudevents_sdk():
    with Graphire(known=sample.KNOWN) as graphire:
        events = graphire.ingest(sample.traffic())
        first, second, *_ = graphire.intents()
        events += graphire.decide(first.intent_id, Merge(other=second.intent_id))

    assert {event.type.name for event in events} >= {"DISCOVERED", "GREW", "MERGED", "REVIEWED"}
    for event in events:
        jsonschema.validate(json.loads(event.model_dump_json()), schema("event"))
        parsed = JSONFormat().read(None, event.model_dump_json())
        assert (parsed.get_id(), parsed.get_time()) == (event.id, event.time)
        assert parsed.get_data()["intent_id"] == parsed.get_subject()
    jsonschema.validate(sample.traffic()[0], schema("utterance"))


def test_an_option_wins_over_a_variable_which_wins_over_the_file(tmp_path, monkeypatch):
    (tmp_path / "g.toml").write_text('port = 1\nhost = "file"\nspace = "file"\n')
    monkeypatch.setenv("GRAPHIRE_PORT", "2")
    monkeypatch.setenv("GRAPHIRE_HOST", "variable")

    settings = Settings.load(tmp_path / "g.toml", port=3)

    assert (settings.port, settings.host, settings.space) == (3, "variable", "file")


def test_a_mistyped_setting_is_named(tmp_path, monkeypatch):
    (tmp_path / "g.toml").write_text("sensitivty = 0.2")
    with pytest.raises(InputError, match="Did you mean sensitivity"):
        Settings.load(tmp_path / "g.toml")
    monkeypatch.setenv("GRAPHIRE_SERVICE_HOST", "set by Kubernetes")
    assert Settings.load().broker is None
    monkeypatch.setenv("GRAPHIRE_BROKERS", "kafka:9092")
    with pytest.raises(InputError, match="Did you mean GRAPHIRE_BROKER"):
        Settings.load()


def test_secrets_are_not_shown():
    settings = Settings.load(sasl_password="hunter2", token="hunter2", to=["slack://hunter2"])
    assert "hunter2" not in repr(settings) + settings.model_dump_json()
