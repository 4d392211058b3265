"""The rows of a Parquet file, with only the columns that hold a field."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from graphire_stream.contracts.errors import RecordError
from graphire_stream.files.headers import Headers
from graphire_stream.files.sources import Record

BATCH_ROWS = 256
"""Few, so that a batch of the longest records still fits in memory."""


def parquet_records(path: Path, headers: Headers) -> Iterator[Record]:
    import pyarrow.parquet as pq

    # With a buffer, a column is read a page at a time and not a row group at a time.
    with (
        path.open("rb") as file,
        pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False) as table,
    ):
        headers.check(names := tuple(table.schema_arrow.names))
        used = headers.columns.used(names)
        batches = table.iter_batches(BATCH_ROWS, columns=used, use_threads=False)
        yield from enumerate(chain.from_iterable(map(_rows, map(_in_microseconds, batches))), 1)


def _in_microseconds(batch: Any) -> Any:
    """pandas writes nanoseconds, which a datetime cannot hold."""
    import pyarrow as pa

    fields = [
        field.with_type(pa.timestamp("us", field.type.tz))
        if pa.types.is_timestamp(field.type) and field.type.unit == "ns"
        else field
        for field in batch.schema
    ]
    return batch.cast(pa.schema(fields), safe=False)


def _rows(batch: Any) -> list[object]:
    """A value that Python cannot hold, such as a date in the year 50,000, costs its row alone."""
    try:
        return list(batch.to_pylist())
    except OverflowError, ValueError:
        if len(batch) == 1:
            return [RecordError("a date is out of range, or a text is not UTF-8")]
        return [row for at in range(len(batch)) for row in _rows(batch.slice(at, 1))]
