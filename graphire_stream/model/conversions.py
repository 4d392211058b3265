"""Files made from an encoder, kept beside the hub's cache so that a start need not load torch."""

import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from graphire_stream.model.encoder_files import EncoderFiles

KEPT = 16
"""Encoders. Each training makes a new one, so those unused for longest are dropped."""


def converted(files: EncoderFiles, name: str, make: Callable[[Path], None]) -> Path:
    """`make` writes a file or a folder at the path that it is given."""
    from huggingface_hub import cached_assets_path

    folder = Path(cached_assets_path("graphire", "encoders", files.fingerprint))
    with suppress(OSError):  # The cache may be read-only.
        folder.touch()
    if not (folder / name).exists():
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            make(made := Path(scratch) / name)
            try:
                made.replace(folder / name)
            except OSError:
                if not (folder / name).exists():  # Else another process was sooner.
                    raise
        for old in least_used(folder.parent, KEPT):
            shutil.rmtree(old, ignore_errors=True)
    return folder / name


def least_used(cache: Path, kept: int) -> list[Path]:
    """A cache's entries, but for those that were touched last."""
    try:
        return sorted(cache.iterdir(), key=lambda entry: -entry.stat().st_mtime)[kept:]
    except FileNotFoundError:  # Another process is tidying too.
        return []
