import csv
import json
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from graphire_stream.contracts.errors import InputError
from graphire_stream.contracts.settings import Settings
from graphire_stream.files.exports import exporter
from graphire_stream.files.labelled import read_labelled
from graphire_stream.files.outputs import check_outputs, replacing
from graphire_stream.training.labels import Examples
from tests.support import sample

RASA = """version: "3.1"
nlu:
- intent: yes
  examples: |
    - sure
- intent: pay
  examples:
  - text: |
      pay [my card]{"entity": "account"} [today](date)
- intent: nlu_fallback
  examples: |
    - blah
- synonym: card
  examples: |
    - plastic
"""
EXPECTED = {"pay": ["pay my card today"], "yes": ["sure"]}


def by_intent(path, **options):
    return Examples.prepare(read_labelled(path, Settings(**options))).by_intent


@sample.needs_data
@pytest.mark.parametrize(
    ("name", "intents", "examples"),
    [
        ("rasa_nlu.yml", 17, 578),
        ("dialogflow_es_agent.zip", 4, 13),
        ("lex_v1_bot.json", 3, 17),
        ("watson_intents.csv", 25, 2520),
        ("textoir_banking_dev.tsv", 77, 1000),
    ],
)
def test_each_real_export_loads_whole(name, intents, examples):
    rows = read_labelled(sample.DATA / "formats" / name, Settings())
    assert (len({row.intent for row in rows}), len(rows)) == (intents, examples)
    assert not [row.text for row in rows if any(markup in row.text for markup in ("](", "]{", "{"))]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("nlu.yml", RASA),
        (
            "k.csv",
            "\ufeffIntents\r\nCategory;Query\r\nyes;sure\r\n\r\npay;pay my card today\r\noos;x",
        ),
        ("k.csv", "blah,None\nblah blah,None\nsure,yes\npay my card today,pay\n"),
        (
            "k.jsonl",
            '{"text": "sure", "label": "yes"}\n{"text": "pay my card today", "label": "pay"}',
        ),
        (
            "k.json",
            json.dumps(
                {
                    "intents": [
                        {"intent": i, "examples": [{"text": t[0]}]} for i, t in EXPECTED.items()
                    ]
                }
            ),
        ),
    ],
)
def test_each_format_gives_the_same_intents_less_the_fallback(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert by_intent(tmp_path / name) == EXPECTED


def test_a_lex_v2_archive_is_read(tmp_path):
    intent = {"name": "Book", "sampleUtterances": [{"utterance": "a car in {PickUpCity}"}]}
    with zipfile.ZipFile(tmp_path / "bot.zip", "w") as archive:
        archive.writestr("Bot/BotLocales/en_US/Intents/Book/Intent.json", json.dumps(intent))
    assert by_intent(tmp_path / "bot.zip") == {"Book": ["a car in pick up city"]}


def test_an_unknown_header_is_not_taken_for_an_example(tmp_path):
    (tmp_path / "k.csv").write_text("Satz,Absicht\nsure,yes\nyep,yes\n")
    with pytest.raises(InputError, match="found: Satz, Absicht"):
        by_intent(tmp_path / "k.csv")
    assert list(by_intent(tmp_path / "k.csv", text_column="Satz", intent_column="Absicht")) == [
        "yes"
    ]


def test_the_traffics_text_column_does_not_hide_the_known_files():
    assert len(by_intent(sample.KNOWN, text_column="body_en")) == 12


def test_contradictory_labels_go_to_the_majority_or_are_dropped(tmp_path):
    (tmp_path / "k.csv").write_text("text,intent\nstop,a\nstop,a\nstop,b\ngo,a\ngo,b\n")
    examples = Examples.prepare(read_labelled(tmp_path / "k.csv", Settings()))
    assert (examples.by_intent, examples.contradictions) == ({"a": ["stop"]}, 2)


@pytest.mark.parametrize("name", ["out.yml", "out.csv", "out.jsonl"])
def test_what_is_exported_is_read_back_as_it_was(tmp_path, name):
    texts = ["=SUM(A1)", "'=quoted", "-dash: #hash", 'say "hi", ok', "@here 天气"]
    rows = [{"text": text, "intent": intent} for intent in ("no", "a: b") for text in texts]
    with replacing(tmp_path / name) as file:
        exporter(tmp_path / name)(file, rows)

    assert [row[:2] for row in read_labelled(tmp_path / name, Settings())] == [
        tuple(r.values()) for r in rows
    ]
    if name.endswith("csv"):
        with (tmp_path / name).open(encoding="utf-8") as file:
            assert not [cell for row in csv.reader(file) for cell in row if cell[0] in "=+-@"]


def test_no_output_overwrites_an_input_or_another_output(tmp_path):
    (tmp_path / "in.csv").touch()
    (tmp_path / "link.csv").symlink_to(tmp_path / "in.csv")
    for outputs in (["link.csv"], ["a/../in.csv"], ["out.csv", "out.csv"]):
        with pytest.raises(InputError, match="would overwrite"):
            check_outputs([tmp_path / name for name in outputs], [tmp_path / "in.csv"])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(st.integers(0, len(RASA)), st.integers(0, 30), st.text("-:&*[]{}|\n \t\"'a", max_size=4))
def test_damaged_yaml_is_read_or_refused_but_never_crashes(tmp_path, at, cut, noise):
    (tmp_path / "nlu.yml").write_text(RASA[:at] + noise + RASA[at + cut :])
    try:
        outcome = [
            field for row in read_labelled(tmp_path / "nlu.yml", Settings()) for field in row
        ]
    except InputError as error:
        outcome = [str(error)]
    assert {type(field) for field in outcome} == {str}
