import json
import random
import subprocess
import sys

import h5py
import numpy as np
import pytest
import torch
from torch.nn.utils.rnn import pad_sequence

from graphire_stream import Graphire
from graphire_stream.contracts.errors import ModelError
from graphire_stream.model.bundle_files import load_bundle, save_bundle
from graphire_stream.model.encoder_files import EncoderSource
from graphire_stream.model.stacks.elmo import Elmo, layout, spell
from graphire_stream.model.stacks.glove import read_glove
from graphire_stream.training.labels import Examples
from graphire_stream.training.scenarios import Labelled
from graphire_stream.training.transfer import Recipe, train
from tests.support import sample

FIXTURE = sample.DATA / "elmo-fixture"
OPTIONS = {
    "char_cnn": {
        "activation": "relu",
        "filters": [[2, 32], [3, 64]],
        "n_highway": 1,
        "embedding": {"dim": 8},
    },
    "lstm": {
        "dim": 16,
        "projection_dim": 32,
        "n_layers": 2,
        "use_skip_connections": True,
        "cell_clip": 3,
        "proj_clip": 3,
    },
}


def made_up_language(rng):
    """Fourteen intents, each with words of its own among words that all share."""

    def words(count):
        return ["".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=6)) for _ in range(count)]

    shared, topics = words(30), [words(5) for _ in range(14)]
    rows = [
        Labelled(
            " ".join(rng.sample(rng.sample(topic, 4) + rng.sample(shared, 2), 6)), f"intent {n}"
        )
        for n, topic in enumerate(topics)
        for _ in range(50)
    ]
    return rows, [*shared, *(word for topic in topics for word in topic)]


def write_glove(folder, words):
    vectors = np.random.default_rng(0).normal(size=(len(words), 48))
    lines = (
        " ".join([word, *map("{:.3f}".format, row)])
        for word, row in zip(words, vectors, strict=True)
    )
    (folder / "glove.txt").write_text("\n".join(lines))
    return folder / "glove.txt"


def write_elmo(folder, _=None):
    rng = np.random.default_rng(0)
    (folder / "options.json").write_text(json.dumps(OPTIONS))
    with h5py.File(folder / "weights.hdf5", "w") as file:
        for name, shape in layout(OPTIONS):
            file[name] = rng.normal(size=shape, scale=1 if name == "char_embed" else 0.2)
    return folder


@sample.needs_data
def test_our_elmo_matches_the_original_codes_outputs():
    elmo = Elmo.from_published(FIXTURE / "options.json", FIXTURE / "lm_weights.hdf5")
    sentences = [group[0].split() for group in json.loads((FIXTURE / "sentences.json").read_text())]
    spellings = [torch.tensor([spell(word.encode()) for word in words]) for words in sentences]

    top = elmo(pad_sequence(spellings, batch_first=True), torch.tensor(list(map(len, sentences))))[
        -1
    ]

    for n, words in enumerate(sentences):
        with h5py.File(FIXTURE / f"lm_embeddings_{n}.hdf5") as file:
            expected = np.concatenate(file["0"][...], axis=-1)
        assert np.abs(top[n, : len(words)].numpy() - expected).max() < 1e-5


@pytest.mark.parametrize("stack", ["cnn", "rnn"])
@pytest.mark.parametrize("write", [write_glove, write_elmo])
def test_each_combination_trains_saves_loads_and_finds_intents(write, stack, tmp_path):
    rng = random.Random(0)
    rows, words = made_up_language(rng)
    known, traffic = rows[:600:2], rows[1:600:2] + rows[600:]
    recipe = Recipe(EncoderSource(name=str(write(tmp_path, words))), stack, steps=120, device="cpu")

    save_bundle(
        train(Examples.prepare(known), load_bundle(), recipe, tmp_path / "b/encoder"),
        tmp_path / "b",
    )
    with Graphire(model=tmp_path / "b") as graphire:
        graphire.ingest(row.text for row in rng.sample(traffic, len(traffic)))
        graphire.flush()
        labels = {intent.label for intent in graphire.intents()}

    assert load_bundle(tmp_path / "b").card["steps"] == 120
    assert labels
    assert {row.intent for row in rows if row.text in labels} <= {"intent 12", "intent 13"}


def test_glove_files_are_read_as_they_are_published(tmp_path):
    (tmp_path / "v.txt").write_bytes(b"\xef\xbb\xbf3 2\r\nThe 1 2 \r\nthe 3 4\r\n. . . 5 6\r\n\r\n")
    words, vectors = read_glove(tmp_path / "v.txt")
    assert words == ["the", ". . ."]
    assert vectors.tolist() == [[1, 2], [5, 6]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a 1 2\nb 1\n", "line 2"),
        (b"a 1 2\nb 1 2 3\n", "line 2"),
        (b"a 1 2\nb 1 x\n", "line 2"),
        (b"a nan 2\n", "not finite"),
        (b"", "no word vectors"),
        (b"PK\x03\x04\xff\xfe", "not a text file"),
    ],
)
def test_a_malformed_glove_file_gets_a_clear_error(tmp_path, content, message):
    (tmp_path / "v.txt").write_bytes(content)
    with pytest.raises(ModelError, match=message):
        read_glove(tmp_path / "v.txt")


def test_malformed_elmo_files_get_a_clear_error(tmp_path):
    options, weights = write_elmo(tmp_path) / "options.json", tmp_path / "weights.hdf5"
    options.write_text(json.dumps(OPTIONS | {"lstm": OPTIONS["lstm"] | {"dim": 8}}))
    with pytest.raises(ModelError, match=r"has no RNN_0.* of shape"):
        Elmo.from_published(options, weights)
    with pytest.raises(ModelError, match="not a whole HDF5"):
        Elmo.from_published(options, options)
    with pytest.raises(ModelError, match="not an ELMo options file"):
        Elmo.from_published(weights, weights)


def test_the_stacks_are_off_the_default_import_path():
    script = (
        "import sys, graphire_stream.api, graphire_stream.training.finetune;"
        "print([name for name in sys.modules if '.stacks' in name])"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"[]"
