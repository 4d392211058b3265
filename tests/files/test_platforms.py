import subprocess
import sys
from pathlib import Path

import pytest

from graphire_stream.cli.main import graphire
from graphire_stream.contracts.errors import InputError
from graphire_stream.contracts.settings import Settings
from graphire_stream.files.labelled import read_labelled
from graphire_stream.pipeline.models import Models
from graphire_stream.training.labels import Examples
from tests.files.exported import BOT, DATASET, FILES, TREES, as_arrow, encoded, tarred
from tests.files.samples import as_parquet, zipped
from tests.fuzz.harness import in_one_process

CASES = Path(__file__).with_name("known_cases")
TANDEM, ITALIAN = "can I rent a tandem", "posso noleggiare un tandem"


@pytest.fixture(autouse=True)
def one_process():
    with in_one_process():
        yield


@pytest.fixture
def save(tmp_path):
    """Write files into a folder, and return the only file or else the folder."""

    def save(files):
        for name, content in encoded(files).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content)
        return tmp_path / name if len(files) == 1 and "/" not in name else tmp_path

    return save


def known(path, **options):
    examples = Examples.prepare(read_labelled(path, Settings(**options)))
    return {intent: sorted(texts) for intent, texts in examples.by_intent.items()}


def on_windows(files):
    return {k: b"\xef\xbb\xbf" + v.replace(b"\n", b"\r\n") for k, v in encoded(files).items()}


def on_a_mac(files):
    forks = {f"__MACOSX/My bot/{name}": b"\0\5\26\7" for name in files}
    return {f"My bot/{name}": content for name, content in encoded(files).items()} | forks


@pytest.mark.parametrize(
    ("name", "intents"),
    [
        ("retrieval_oos.yml", ["rent_bike"]),
        ("class_labels.parquet", ["rent_bike"]),
        ("rasa_project", ["rent_bike"]),
        ("rasa_mixed", ["rent_bike", "stuck_lock"]),
    ],
)
def test_only_what_the_assistant_is_trained_on_is_known(name, intents):
    assert list(known(CASES / name)) == intents


@pytest.mark.parametrize(
    "path", sorted((CASES / "other_platforms").iterdir()), ids=lambda p: p.name
)
def test_each_platforms_smallest_export_gives_its_one_intent(path):
    assert list(known(path).values()) == [[TANDEM]]


@pytest.mark.parametrize("saved", [encoded, on_windows])
@pytest.mark.parametrize("name", FILES)
def test_a_file_gives_its_intents_without_markup_or_fallbacks(save, name, saved):
    assert known(save(saved({name: FILES[name]}))) == BOT


@pytest.mark.parametrize(
    "packed",
    [
        pytest.param(encoded, id="folder"),
        pytest.param(on_a_mac, id="unzipped on a Mac"),
        pytest.param(lambda files: {"b.zip": zipped(on_a_mac(files))}, id="zipped on a Mac"),
        pytest.param(lambda files: {"b.tar.gz": tarred(files)}, id="tar"),
        pytest.param(
            lambda files: {
                "b.ZIP": zipped({k.replace("/", "\\"): v for k, v in on_windows(files).items()})
            },
            id="zipped on Windows",
        ),
    ],
)
@pytest.mark.parametrize("name", TREES)
def test_a_project_gives_the_same_intents_however_it_is_packed(save, name, packed):
    assert known(save(packed(TREES[name]))) == BOT


def test_watsons_request_for_an_agent_is_no_fallback(save):
    intent = {"intent": "fallback_connect_to_agent", "examples": [{"text": "ask @jo"}]}
    path = save({"skill.json": {"workspace": {"intents": [intent]}}})
    assert known(path) == {"Connect to agent": ["ask @jo"]}


@pytest.mark.parametrize(
    "files",
    [
        {"set.arrow": as_arrow(DATASET)},
        {"train/data-00000-of-00001.arrow": as_arrow(DATASET), "train/state.json": {}},
        {
            "README.md": "# A set",
            "data/train-00000-of-00002.parquet": as_parquet(DATASET.slice(0, 2)),
            "data/train-00001-of-00002.parquet": as_parquet(DATASET.slice(2)),
            "data/test-00000-of-00001.parquet": b"not read",
        },
    ],
)
def test_a_hugging_face_sets_classes_have_their_names(save, files):
    assert known(save(files)) == BOT


def test_a_hugging_face_sets_subsets_are_not_pooled(save):
    with pytest.raises(InputError, match=r"several datasets \(de, en\)"):
        known(save({f"{code}/train-0.parquet": as_parquet(DATASET) for code in ("en", "de")}))


def rasa(text):
    return f"nlu:\n- intent: rent\n  examples: |\n    - {text}\n"


def alexa(text):
    return {"languageModel": {"intents": [{"name": "rent", "samples": [text]}]}}


BOTH = {"en": TANDEM, "it": ITALIAN}
TAGGED = [{"text": text, "intent": "rent", "language": code} for code, text in BOTH.items()]


@pytest.mark.parametrize(
    "export",
    [
        "lex_two_locales.zip",
        "dialogflow_two_languages.zip",
        {f"data/{code}/nlu.yml": rasa(text) for code, text in BOTH.items()},
        {f"data/nlu_{code}.yml": rasa(text) for code, text in BOTH.items()},
        {"models/en-US.json": alexa(TANDEM), "models/it-IT.json": alexa(ITALIAN)},
        {"clu.json": {"assets": {"utterances": TAGGED}}},
        {"botpress.json": {"name": "rent", "utterances": {k: [v] for k, v in BOTH.items()}}},
        {"cx.csv": f"Intent Display Name,Language,Phrase\nrent,en,{TANDEM}\nrent,it,{ITALIAN}"},
    ],
)
def test_an_export_in_two_languages_asks_which(save, export):
    path = CASES / export if isinstance(export, str) else save(export)
    with pytest.raises(InputError, match=r"examples in en\S*, it\S*\. .*--language"):
        known(path)
    with pytest.raises(InputError, match=r"examples in en\S*, it\S*, and none in de"):
        known(path, language="de")
    for language, texts in {"EN": [TANDEM], "it-it": [ITALIAN], "all": [TANDEM, ITALIAN]}.items():
        assert list(known(path, language=language).values()) == [texts]


@pytest.mark.parametrize(
    ("files", "language"),
    [
        ({"table.json": TAGGED}, "en"),
        ({"m/en-GB.json": alexa(TANDEM), "m/en-US.json": alexa(ITALIAN)}, "en_gb"),
        ({"data/nlu.yml": rasa(TANDEM), "data/nlu_it.yml": rasa(ITALIAN)}, "en"),
    ],
)
def test_what_may_belong_together_is_pooled_with_a_warning(save, caplog, files, language):
    assert known(save(files)) == {"rent": [TANDEM, ITALIAN]}
    assert "All are taken, unless you choose with --language" in caplog.text
    assert known(save(files), language=language) == {"rent": [TANDEM]}


def test_each_space_takes_its_own_language_from_one_export(encoder):
    path, spaces = CASES / "lex_two_locales.zip", {"it": {"language": "it"}}
    models = Models(Settings(known=path, language="en", spaces=spaces), lambda source: encoder)
    assert [models.bundle(name).known.texts for name in ("default", "it")] == [[TANDEM], [ITALIAN]]


def test_every_command_that_reads_labelled_examples_offers_the_language():
    commands = [graphire]
    for command in commands:
        commands += getattr(command, "commands", {}).values()
    options = [{option.name for option in command.params} for command in commands]
    readers = [names for names in options if names & {"known", "intent_column"}]
    assert readers
    assert all("language" in names for names in readers)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"domain.yml": "intents:\n- greet\nresponses: {}"},
            r"a Rasa domain.*fields: intents, responses\). Give the project's folder",
        ),
        ({"agent.json": {"defaultLanguageCode": "en"}}, "CX agent's settings.*the whole export"),
        ({"agent.blob": b"\n\x08"}, "raw bytes. Export it as a JSON package"),
        ({"t.json": {"events": [{"event": "user"}]}}, "a Rasa tracker.*as traffic"),
        ({"k.json": {"a": [{"b": 1}], "c\x1b": [2]}}, r"do not know \(fields: a, c, a.b\). Save"),
        ({"k.json": [{"Satz": "a", "Art": "b"}]}, r"records \(fields: Satz, Art\).*--text-column"),
        ({"k.jsonl": '{"Satz": "a", "Art": "b"}'}, r"found: Satz, Art\).*--text-column"),
        ({"notes.md": "# Plans\n- more"}, r"Markdown.*headings: Plans"),
        ({"k.zip": zipped({"a.csv": "text,intent"})}, "It has a.csv.*Give that file alone"),
        ({"src/bot.py": ""}, "no JSON, YAML or Markdown"),
        ({"k.json": alexa("a") | {"languageModel": {"intents": [{}]}}}, "Alexa.*none of its"),
        ({"k.json": {"workspace": {"intents": [{}]}}}, "'intent' is missing"),
        ({"a/nlu.yml": rasa("a"), "a/b.json": '{"rasa_nlu_data": [,'}, r"a/b\.json: .*column 20"),
        (
            {"a/nlu.yml": rasa("a"), "a/b.yml": rasa("é").encode("utf-16")},
            r"a/b\.yml is not in the encoding",
        ),
    ],
)
def test_what_is_refused_is_told_what_it_is_and_what_can_help(save, files, message):
    with pytest.raises(InputError, match=message):
        known(save(files))


def test_a_large_stray_does_not_spoil_a_project_but_large_examples_are_refused(save, monkeypatch):
    monkeypatch.setattr("graphire_stream.files.sources.MAX_DOCUMENT_BYTES", 100)
    assert known(save({"data/nlu.yml": rasa("a"), "big.json": [0] * 100})) == {"rent": ["a"]}
    with pytest.raises(InputError, match=r"data/more\.yml is larger than"):
        known(save({"data/more.yml": rasa("b" * 100)}))


def test_a_tar_file_that_unpacks_to_too_much_is_refused(save, monkeypatch):
    monkeypatch.setattr("graphire_stream.files.platforms.trees.MAX_EXPORT_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than"):
        known(save({"bot.tgz": tarred({"model.bin": bytes(1001)})}))


def test_the_process_that_reads_an_export_starts_without_the_settings_or_the_masks():
    script = "import sys, graphire_stream.files.platforms; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"numpy", "pydantic_settings", "graphire_stream.privacy"}.isdisjoint(loaded)
