"""What a team might run instead: other ways to embed, and the peers' whole pipelines."""

import json
import subprocess
import time
from pathlib import Path

from benchmarks.peers import PEERS
from benchmarks.speed.bench import Bench, rate
from benchmarks.speed.clocks import timed
from benchmarks.speed.inputs import Texts
from benchmarks.speed.interfaces import discover
from benchmarks.speed.stages import embedding
from graphire_stream.model.arrays import Vectors
from graphire_stream.model.bundle_files import load_bundle
from graphire_stream.model.encoder import NetworkEncoder
from graphire_stream.model.runners import CPU_BATCH_TOKENS, Runner
from graphire_stream.training.episodes import Episode

BEST = {
    "community_detection": {"gate": 0.72, "threshold": 0.72, "size": 10, "join": 0.65},
    "BERTopic merge_models": {"size": 15, "similarity": 0.75},
    "DBSTREAM": {"gate": 0.66, "radius": 0.6, "size": 10, "join": 0.65},
}
"""The settings that the `peers` part of `benchmarks.alerts` chooses."""


def backends(bench: Bench) -> list[dict]:
    """Embedding alone, of every twentieth text."""
    texts, source = bench.texts[::20], bench.encoder.files.source
    seconds = {
        "sentence-transformers": bench.baseline(texts),
        **_their_onnx(bench, texts),
        "our batches, torch bf16": _bfloat16(bench, texts),
        "ours, fp32": embedding(NetworkEncoder.of(source, precision="fp32"), texts),
        "ours": embedding(bench.encoder, texts),
    }
    return _table(seconds, len(texts))


def pipelines(bench: Bench) -> list[dict]:
    """On a stream of the quality benchmark. A peer's time leaves out loading the model."""
    scenario = bench.run.scenario
    texts, encode = [line.text for line in scenario.traffic], bench.peer().encode
    start = time.perf_counter()
    episode = Episode.of(scenario, load_bundle(), encode)
    embedded = time.perf_counter() - start
    seconds = {"sentence-transformers": embedded}
    for name, settings in BEST.items():
        seconds[name] = embedded + timed(lambda n=name, s=settings: PEERS[n](episode).run(**s))
    ours = discover(bench, texts, bench.known).seconds
    return _table(seconds | {"discover": ours}, len(texts))


def _bfloat16(bench: Bench, texts: Texts) -> float:
    """The road not taken: as our CPU path, a batch for each core, but in torch."""
    import torch

    from graphire_stream.model.network import Network

    network, cores = Network(bench.encoder.files).bfloat16(), torch.get_num_threads()

    @torch.inference_mode()
    def run(ids: list[list[int]]) -> Vectors:
        torch.set_num_threads(1)
        return network(torch.tensor(ids)).numpy()

    seconds = embedding(NetworkEncoder(network.files, Runner(run, CPU_BATCH_TOKENS, cores)), texts)
    torch.set_num_threads(cores)
    return seconds


def _their_onnx(bench: Bench, texts: Texts) -> dict[str, float]:
    if bench.onnx_python is None:
        print("sentence-transformers' ONNX backend is left out, for want of --onnx-python.")
        return {}
    script, folder = Path(__file__).with_name("onnx_backend.py"), bench.fresh("onnx")
    subprocess.run(
        [bench.onnx_python, "-P", script, bench.encoder.files.source.name, folder],
        input=json.dumps(texts).encode(),
        check=True,
    )
    seconds = json.loads((folder / "seconds.json").read_bytes())
    return {f"sentence-transformers, ONNX {kind}": value for kind, value in seconds.items()}


def _table(seconds: dict[str, float], count: int) -> list[dict]:
    baseline = seconds["sentence-transformers"]
    return [{"what": name, **rate(count, value, baseline)} for name, value in seconds.items()]
