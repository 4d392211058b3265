"""Embed texts: tokenise, batch by length, and run the network on the GPU or in int8 on the CPU."""

import os
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from graphire_stream.contracts.errors import ModelError
from graphire_stream.model.arrays import Vectors, unit
from graphire_stream.model.checkpoint import Checkpoint

Device = Literal["auto", "cpu", "cuda"]
Precision = Literal["auto", "fp32"]
Runner = Callable[[NDArray[np.int64]], NDArray[np.float32]]

CPU_BATCH_TOKENS = 384
"""A batch's activations then stay in a core's cache. From 256 to 512 measured the same."""

GPU_BATCH_TOKENS = 32_768
CONVERSION = 1
"""Raise this when `quantise` changes, so that cached conversions are made again."""


class Encoder:
    """The siamese network's shared branch. A text's vector does not depend on its batch."""

    def __init__(
        self, checkpoint: Checkpoint, device: Device = "auto", precision: Precision = "auto"
    ) -> None:
        self.checkpoint = checkpoint
        self.fingerprint = checkpoint.fingerprint
        self._tokenise = Tokeniser(checkpoint)
        if choose_device(device) == "cuda":
            self._run, self._batch_tokens = (
                torch_runner(checkpoint, "cuda", precision),
                GPU_BATCH_TOKENS,
            )
            self._workers = ThreadPoolExecutor(1)
        else:
            self._run, self._batch_tokens = onnx_runner(checkpoint, precision), CPU_BATCH_TOKENS
            self._workers = ThreadPoolExecutor(_cores(), thread_name_prefix="encoder")
        self.dimension: int = self._run(np.array(self._tokenise(["hello"]))).shape[1]

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return a unit vector for each text, rounded to the half precision that state keeps."""
        ids = self._tokenise(texts)
        batches = list(_equal_length_batches(ids, self._batch_tokens))
        results = self._workers.map(self._run, (np.array([ids[i] for i in b]) for b in batches))
        vectors = np.empty((len(texts), self.dimension), np.float32)
        for batch, result in zip(batches, results, strict=True):
            vectors[batch] = result
        return unit(vectors).astype(np.float16).astype(np.float32)


class Tokeniser:
    """A checkpoint's tokenizer with its prefix and length limit, and no padding."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        def convert() -> bytes:
            from transformers import AutoTokenizer

            loaded = AutoTokenizer.from_pretrained(checkpoint.folder, trust_remote_code=False)
            return str(loaded.backend_tokenizer.to_str()).encode()

        self._prefix = checkpoint.prefix
        self._tokenizer = Tokenizer.from_file(str(_cached(checkpoint, "tokenizer.json", convert)))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(checkpoint.max_tokens)

    def __call__(self, texts: Sequence[str]) -> list[list[int]]:
        encodings = self._tokenizer.encode_batch_fast([self._prefix + text for text in texts])
        return [encoding.ids for encoding in encodings]


def choose_device(device: Device) -> Literal["cpu", "cuda"]:
    # Importing torch takes seconds, so it is asked only where an NVIDIA driver may be present.
    driver = sys.platform == "win32" or any(map(os.path.exists, ("/dev/nvidiactl", "/dev/dxg")))
    if device == "cpu" or (device == "auto" and not driver):
        return "cpu"
    import torch

    if torch.cuda.is_available():
        return "cuda"
    if device == "cuda":
        raise ModelError(f"torch {version('torch')} sees no CUDA device. Use --device cpu.")
    return "cpu"


def torch_runner(checkpoint: Checkpoint, device: str, precision: Precision) -> Runner:
    import torch

    from graphire_stream.model.network import Network

    network = Network(checkpoint).to(
        device, torch.float16 if precision == "auto" else torch.float32
    )

    @torch.inference_mode()
    def run(ids: NDArray[np.int64]) -> NDArray[np.float32]:
        try:
            return np.asarray(network(torch.from_numpy(ids).to(device)).cpu())
        except torch.OutOfMemoryError:
            if len(ids) == 1:
                raise
        return np.concatenate([run(half) for half in np.array_split(ids, 2)])

    return run


def onnx_runner(checkpoint: Checkpoint, precision: Precision) -> Runner:
    import onnxruntime

    def convert() -> bytes:
        from graphire_stream.model.network import Network
        from graphire_stream.model.quantise import PROBES, convert

        probes = Tokeniser(checkpoint)(PROBES) if precision == "auto" else None
        return convert(Network(checkpoint, attention="eager"), probes)

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a batch for each core beats all cores on one batch
    options.log_severity_level = 3
    path = _cached(checkpoint, f"{precision}-v{CONVERSION}.onnx", convert)
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return lambda ids: session.run(None, {"ids": ids})[0]


def _equal_length_batches(ids: list[list[int]], tokens: int) -> Iterator[list[int]]:
    by_length = defaultdict(list)
    for position, text in enumerate(ids):
        by_length[len(text)].append(position)
    for length, positions in sorted(by_length.items(), reverse=True):
        size = max(1, tokens // length)
        yield from (positions[start : start + size] for start in range(0, len(positions), size))


def _cached(checkpoint: Checkpoint, name: str, make: Callable[[], bytes]) -> Path:
    """Keep a file that is derived from a checkpoint beside the hub's cache."""
    from huggingface_hub import cached_assets_path

    path = cached_assets_path("graphire", checkpoint.fingerprint) / name
    if not path.exists():
        content = make()
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(content)
        Path(file.name).replace(path)
    return path


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
