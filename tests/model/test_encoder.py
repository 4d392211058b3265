import json
import os
import shutil
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import torch
import transformers
from huggingface_hub import cached_assets_path, constants
from hypothesis import given
from hypothesis import strategies as st

from graphire_stream.contracts.errors import ModelError
from graphire_stream.model.conversions import converted
from graphire_stream.model.encoder import NetworkEncoder, batch_by_length
from graphire_stream.model.encoder_files import EncoderFiles, EncoderSource
from graphire_stream.model.network import Network, pool
from graphire_stream.model.quantise import convert
from graphire_stream.model.runners import Runner, choose_device, torch_runner
from graphire_stream.model.tokens import tokeniser
from tests.support import sample

NEEDS_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
TEXTS = [row.text for row in sample.known()]


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    elsewhere = partial(cached_assets_path, assets_dir=tmp_path / "cache")
    monkeypatch.setattr("huggingface_hub.cached_assets_path", elsewhere)


def reference(files, texts):
    run = torch_runner(files, "cpu", "fp32").run
    return np.concatenate([run([ids]) for ids in tokeniser(files)(texts)])


@pytest.mark.skipif(torch.cuda.is_available(), reason="the promise is the CPU's")
def test_a_vector_does_not_depend_on_its_batch(encoder):
    alone = np.concatenate([encoder.embed([text]) for text in TEXTS])
    assert np.array_equal(alone, encoder.embed(TEXTS))


def test_the_fast_path_agrees_with_the_network(encoder):
    cosines = (encoder.embed(TEXTS) * reference(encoder.files, TEXTS)).sum(axis=1)
    assert cosines.mean() > 0.99
    assert cosines.min() > 0.96


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NEEDS_GPU)])
def test_the_gpus_padded_half_precision_batches_match_the_network(encoder, device):
    vectors = NetworkEncoder(encoder.files, torch_runner(encoder.files, device, "auto")).embed(
        TEXTS
    )
    assert (vectors * reference(encoder.files, TEXTS)).sum(axis=1).min() > 0.999


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NEEDS_GPU)])
def test_a_network_that_overflows_in_half_precision_runs_in_full(encoder, device, tmp_path, caplog):
    network = Network(encoder.files)
    network.transformer.encoder.layer[0].output.dense.weight.data *= 1e6
    network.save(tmp_path)
    files = EncoderFiles.fetch(EncoderSource(name=str(tmp_path)))

    vectors = NetworkEncoder(files, torch_runner(files, device, "auto")).embed(TEXTS[:9])

    assert (vectors * reference(files, TEXTS[:9])).sum(axis=1).min() > 0.999
    assert "runs in fp32" in caplog.text


def test_a_fall_back_to_the_cpu_is_said(monkeypatch, caplog):
    monkeypatch.setattr(os.path, "exists", lambda path: path == "/dev/nvidiactl")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert (choose_device("cpu"), caplog.text) == ("cpu", "")
    assert choose_device("auto") == "cpu"
    assert "sees no CUDA device" in caplog.text


@given(st.lists(st.integers(1, 128)), st.integers(1, 500), st.sampled_from([0, 0.5]))
def test_each_text_is_in_one_batch_that_the_runner_allows(lengths, tokens, padding):
    batches = list(batch_by_length(lengths, Runner(None, tokens, 1, padding)))

    assert sorted(place for batch in batches for place in batch) == list(range(len(lengths)))
    for sizes in ([lengths[place] for place in batch] for batch in batches):
        assert min(sizes) >= (1 - padding) * max(sizes)
        assert len(sizes) == 1 or len(sizes) * max(sizes) <= tokens


def test_a_batch_that_runs_out_of_memory_is_halved(encoder, monkeypatch):
    forward, ids = Network.forward, np.arange(1000, 1035).reshape(7, 5).tolist()
    run = torch_runner(encoder.files, "cpu", "fp32").run
    whole = run(ids)

    def cramped(self, batch, mask):
        if len(batch) > 2:
            raise torch.OutOfMemoryError
        return forward(self, batch, mask)

    monkeypatch.setattr(Network, "forward", cramped)
    assert np.allclose(run(ids), whole, atol=1e-5)


def test_the_encoder_works_offline_once_fetched_and_loads_no_torch(encoder):
    NetworkEncoder.of(encoder.files.source, "cpu")
    script = (
        "import sys; from graphire_stream import Graphire;"
        "Graphire(device='cpu').ingest('hello there'); print('torch' in sys.modules)"
    )
    offline = os.environ | {"HF_HUB_OFFLINE": "1"}
    assert subprocess.check_output([sys.executable, "-c", script], env=offline).strip() == b"False"


def test_the_encoder_sends_no_telemetry(encoder, tmp_path):
    """ONNX Runtime keeps a device id, and the reports that it has yet to send, in the cache."""
    script = "from graphire_stream import Graphire; Graphire(device='cpu').ingest('hello there')"
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "HF_HOME": constants.HF_HOME}
    unasked = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    subprocess.run([sys.executable, "-c", script], env=unasked | home, check=True)
    assert not list(tmp_path.rglob("*onnxruntime*"))


def test_an_encoder_of_another_family_runs_too(encoder, tmp_path):
    torch.manual_seed(0)
    config = transformers.MPNetConfig(hidden_size=48, num_hidden_layers=2, intermediate_size=96)
    transformers.MPNetModel(config).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(encoder.files.folder).save_pretrained(tmp_path)

    mpnet = NetworkEncoder.of(EncoderSource(name=str(tmp_path)))

    assert (mpnet.embed(TEXTS) * reference(mpnet.files, TEXTS)).sum(axis=1).min() > 0.99


@pytest.mark.skipif(not os.environ.get("GRAPHIRE_TEST_LARGE"), reason="it takes gigabytes")
@pytest.mark.usefixtures("empty_cache")
def test_an_encoder_of_more_than_2_gb_is_converted(encoder, tmp_path):
    config = transformers.AutoConfig.from_pretrained(encoder.files.folder)
    config.update({"hidden_size": 1536, "intermediate_size": 6144, "num_hidden_layers": 18})
    transformers.BertModel(config).save_pretrained(folder := tmp_path / "large")
    transformers.AutoTokenizer.from_pretrained(encoder.files.folder).save_pretrained(folder)
    assert (folder / "model.safetensors").stat().st_size > 2**31

    large = NetworkEncoder.of(EncoderSource(name=str(folder)), "cpu")

    assert (large.embed(TEXTS[:3]) * reference(large.files, TEXTS[:3])).sum(axis=1).min() > 0.99


def test_a_conversion_keeps_its_weights_out_of_the_protobuf_which_holds_2_gb(encoder, tmp_path):
    convert(Network(encoder.files, attention="eager"), None, tmp_path / "converted")
    sizes = {path.name: path.stat().st_size for path in tmp_path.glob("*/*")}
    assert sizes.keys() == {"model.onnx", "weights"}
    assert sizes["model.onnx"] < sizes["weights"] / 100


@pytest.mark.usefixtures("empty_cache")
def test_of_two_conversions_at_once_the_first_to_end_is_kept(encoder):
    def write(content, folder):
        folder.mkdir()
        (folder / "weights").write_text(content)

    def slow(folder):
        converted(encoder.files, "form", partial(write, "quick"))
        write("slow", folder)

    kept = converted(encoder.files, "form", slow)
    assert (kept / "weights").read_text() == "quick"
    assert list(kept.parent.iterdir()) == [kept]


def test_a_folders_pooling_and_prompt_are_honoured(encoder, tmp_path):
    folder = shutil.copytree(encoder.files.folder, tmp_path / "cls")
    (folder / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode_cls_token": True}))
    prompts = {"prompts": {"query": "find: "}, "default_prompt_name": "query"}
    (folder / "config_sentence_transformers.json").write_text(json.dumps(prompts))
    files = EncoderFiles.fetch(EncoderSource(name=str(folder)))

    ids = torch.tensor(tokeniser(encoder.files)(["find: my order"]))
    first_token = Network(encoder.files).transformer(ids).last_hidden_state[0, 0].detach()

    assert files.fingerprint != encoder.fingerprint
    assert np.allclose(
        reference(files, ["my order"])[0], first_token / first_token.norm(), atol=1e-5
    )


@pytest.mark.parametrize(
    ("mode", "pooled"),
    [("mean", 2), ("cls", 3), ("max", 3), ("lasttoken", 1), ("weightedmean", 5 / 3)],
)
def test_pooling_leaves_out_padding(mode, pooled):
    tokens, mask = torch.tensor([[[3.0], [1.0], [9.0]]]), torch.tensor([[1, 1, 0]])
    assert pool(mode, tokens, mask).item() == pytest.approx(pooled)


def test_a_folder_without_weights_is_no_encoder(tmp_path):
    with pytest.raises(ModelError, match="safetensors"):
        EncoderFiles.fetch(EncoderSource(name=str(tmp_path)))
