"""The rows of a Hugging Face dataset, whose labels are numbers that its schema names."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from graphire_stream.contracts.errors import InputError
from graphire_stream.files import sources
from graphire_stream.files.confinement import Reading
from graphire_stream.files.headers import Headers
from graphire_stream.files.parquet import parquet_records
from graphire_stream.files.sources import Record

SUFFIXES = ("parquet", "pq", "arrow")

_TRAINING_FILES = ("train*", "train/*", "*/train*", "*/train/*", "data-*")
"""As the Hub and `save_to_disk` lay them out. A first folder is `data`, or a subset's name."""


def training_files(folder: Path) -> list[Path]:
    found = chain.from_iterable(map(folder.glob, _TRAINING_FILES))
    files = sorted(
        {
            file
            for file in found
            if file.suffix[1:] in SUFFIXES and not file.name.startswith((".", "cache-"))
        }
    )
    if len(subsets := sorted({file.relative_to(folder).parent.as_posix() for file in files})) > 1:
        raise InputError(f"{folder} has several datasets ({', '.join(subsets)}). Give one of them.")
    return files


def records(files: list[Path], headers: Headers) -> Iterator[Record]:
    """Any Parquet or Arrow file will do. Where its schema has no names, numbers stay."""
    with ExitStack() as stack:
        copies = [(stack.enter_context(sources.on_disk(f)), sources.suffix_of(f)) for f in files]
        size = sum(path.stat().st_size for path, _ in copies)
        kind = f"a whole {'Arrow' if copies[0][1] == 'arrow' else 'Parquet'} file"
        yield from Reading(partial(_read, copies, headers), headers.source, size, kind).records()


def _read(files: list[tuple[Path, str]], headers: Headers) -> Iterator[Record]:
    rows = (row for path, suffix in files for row in _named(path, suffix, headers))
    return enumerate(rows, 1)


def _named(path: Path, suffix: str, headers: Headers) -> Iterator[object]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with path.open("rb") as file:
        if suffix == "arrow":
            stream = pa.ipc.open_stream(file)
            schema, rows = stream.schema, _arrow_rows(stream, headers)
        else:
            schema = pq.read_schema(file)
            rows = (row for _, row in parquet_records(path, headers))
        classes = _class_names(schema)
        for row in rows:
            for column, names in classes.items():
                if isinstance(row, dict) and isinstance(row.get(column), int):
                    row[column] = names.get(row[column])  # -1 is a row without a label.
            yield row


def _arrow_rows(stream: Any, headers: Headers) -> Iterator[object]:
    headers.check(names := tuple(stream.schema.names))
    for batch in stream:
        batch.validate(full=True)  # Arrow trusts a file's offsets, and a wrong one is a crash.
        yield from batch.select(headers.columns.used(names)).to_pylist()


def _class_names(schema: Any) -> dict[str, dict[int, str]]:
    metadata = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    return {
        column: dict(enumerate(feature["names"]))
        for column, feature in metadata.get("info", {}).get("features", {}).items()
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
    }
