"""The two ways to run a network: ONNX Runtime on a CPU, and torch on a GPU."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import nullcontext
from typing import Literal, NamedTuple

import numpy as np

from graphire_stream.contracts.errors import ModelError
from graphire_stream.model.arrays import Vectors
from graphire_stream.model.checkpoint import Checkpoint
from graphire_stream.model.conversions import converted
from graphire_stream.model.tokens import Tokens, tokeniser

Device = Literal["auto", "cpu", "cuda"]
Precision = Literal["auto", "fp32"]

CPU_BATCH_TOKENS = 448
"""A batch's activations then stay in a core's cache. Smaller batches measured slower."""

GPU_BATCH_TOKENS, GPU_PADDING = 32_768, 0.5
"""A GPU pays for each batch more than for each token, so texts of several lengths share one."""

CONVERSION = 1
"""Raise this when `quantise` changes, so that cached conversions are made again."""


class Runner(NamedTuple):
    run: Callable[[Tokens], Vectors]
    batch_tokens: int
    threads: int
    padding: float = 0
    """The share by which a text may be shorter than the longest in its batch."""


def choose_runner(checkpoint: Checkpoint, device: Device, precision: Precision) -> Runner:
    chosen = choose_device(device)
    if chosen == "cuda" or checkpoint.is_stack:
        return torch_runner(checkpoint, chosen, precision)
    return onnx_runner(checkpoint, precision)


def choose_device(device: Device) -> Literal["cpu", "cuda"]:
    # Importing torch takes seconds, so it is asked only where an NVIDIA driver may be present.
    driver = sys.platform == "win32" or any(map(os.path.exists, ("/dev/nvidiactl", "/dev/dxg")))
    if device == "cpu" or (device == "auto" and not driver):
        return "cpu"
    import torch

    if torch.cuda.is_available():
        return "cuda"
    if device == "cuda":
        raise ModelError(f"torch {torch.__version__} sees no CUDA device. Use --device cpu.")
    return "cpu"


def torch_runner(checkpoint: Checkpoint, device: str, precision: Precision) -> Runner:
    """On a GPU, two threads with a stream each let one batch be copied while another computes.

    On a CPU this runs the paper's stacks, and lets the GPU's code be tested.
    """
    import torch

    from graphire_stream.model.network import load_network, padded

    gpu, streams = device == "cuda", threading.local()
    network = load_network(checkpoint).to(device)
    if precision == "auto" and not checkpoint.is_stack:
        network.half()
    if gpu:
        torch.cuda.synchronize()

    @torch.inference_mode()
    def run(texts: Tokens) -> Vectors:
        if gpu and not hasattr(streams, "own"):
            streams.own = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        try:
            with torch.cuda.stream(streams.own) if gpu else nullcontext():
                return np.asarray(network(*padded(texts, device)).cpu())
        except torch.OutOfMemoryError:
            if len(texts) == 1:
                raise
        return np.concatenate([run(texts[: len(texts) // 2]), run(texts[len(texts) // 2 :])])

    if checkpoint.is_stack and not gpu:
        return Runner(run, 4 * CPU_BATCH_TOKENS, 1)
    return Runner(run, GPU_BATCH_TOKENS, 2, GPU_PADDING)


def onnx_runner(checkpoint: Checkpoint, precision: Precision) -> Runner:
    """A batch for each core is faster than all cores on one batch."""
    import onnxruntime

    def convert() -> bytes:
        from graphire_stream.model.network import Network
        from graphire_stream.model.quantise import PROBES, convert

        probes = tokeniser(checkpoint)(PROBES) if precision == "auto" else None
        return convert(Network(checkpoint, attention="eager"), probes)

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    path = converted(checkpoint, f"{precision}-v{CONVERSION}.onnx", convert)
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return Runner(lambda ids: session.run(None, {"ids": np.array(ids)})[0], CPU_BATCH_TOKENS, cores)
