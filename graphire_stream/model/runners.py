"""The two ways to run a network: ONNX Runtime on a CPU, and torch on a GPU."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import nullcontext
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphire_stream.contracts.errors import ModelError
from graphire_stream.model.arrays import Vectors
from graphire_stream.model.checkpoint import Checkpoint
from graphire_stream.model.conversions import converted
from graphire_stream.model.tokens import tokeniser

Device = Literal["auto", "cpu", "cuda"]
Precision = Literal["auto", "fp32"]

CPU_BATCH_TOKENS = 448
"""A batch's activations then stay in a core's cache. Smaller batches measured slower."""

GPU_BATCH_TOKENS = 32_768
CONVERSION = 1
"""Raise this when `quantise` changes, so that cached conversions are made again."""


class Runner(NamedTuple):
    run: Callable[[NDArray[np.int64]], Vectors]
    """From a batch of texts of equal length to their vectors."""
    batch_tokens: int
    threads: int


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
    """On a GPU, two threads with a stream each let one batch be copied while another computes."""
    import torch

    from graphire_stream.model.network import load_network

    gpu, streams = device == "cuda", threading.local()
    network = load_network(checkpoint).to(device)
    if gpu and precision == "auto" and not checkpoint.is_stack:
        network.half()
    if gpu:
        torch.cuda.synchronize()

    @torch.inference_mode()
    def run(ids: NDArray[np.int64]) -> Vectors:
        if gpu and not hasattr(streams, "own"):
            streams.own = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        try:
            with torch.cuda.stream(streams.own) if gpu else nullcontext():
                return np.asarray(network(torch.from_numpy(ids).to(device)).cpu())
        except torch.OutOfMemoryError:
            if len(ids) == 1:
                raise
        return np.concatenate([run(half) for half in np.array_split(ids, 2)])

    return Runner(run, GPU_BATCH_TOKENS, 2) if gpu else Runner(run, 4 * CPU_BATCH_TOKENS, 1)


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
    return Runner(lambda ids: session.run(None, {"ids": ids})[0], CPU_BATCH_TOKENS, cores)
