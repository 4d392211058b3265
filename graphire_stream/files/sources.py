"""Open an input, within limits: a file, a gzipped file, an archive or standard input."""

import gzip
import io
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from graphire_stream.contracts.errors import InputError

STDIN = Path("-")
MAX_DOCUMENT_CHARS = 256 << 20
"""Of what is parsed whole: JSON, YAML, and the files in an assistant's export."""

MAX_ARCHIVE_BYTES = 2 << 30
MAX_ARCHIVE_FILES = 50_000


def name_of(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix.removeprefix(".")


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with sys.stdin.buffer if path == STDIN else opener(path, "rb") as file:
            yield cast("IO[bytes]", file)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is not a whole gzip file ({error}).") from None


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[IO[str]]:
    codec = "utf-8-sig" if encoding.lower().replace("-", "") == "utf8" else encoding
    try:
        with open_bytes(path) as file:
            yield io.TextIOWrapper(file, codec, newline="")
    except UnicodeError:
        raise InputError(
            f"{name_of(path)} is not in the encoding {encoding}. Save it as UTF-8, or name its "
            "encoding with --encoding (Excel writes cp1252 or utf-16)."
        ) from None


def read_document(path: Path, encoding: str) -> str:
    with open_text(path, encoding) as file:
        chunks = []
        while chunk := file.read(1 << 20):
            chunks.append(chunk)
            if len(chunks) > MAX_DOCUMENT_CHARS >> 20:
                raise InputError(
                    f"{name_of(path)} is larger than {MAX_DOCUMENT_CHARS >> 20} MB. "
                    "JSON Lines and CSV have no such limit."
                )
    return "".join(chunks)


@contextmanager
def open_archive(path: Path, limit: int = MAX_ARCHIVE_BYTES) -> Iterator[zipfile.ZipFile]:
    """The sizes can be trusted: zipfile never reads more of a member than it declares."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if len(members) > MAX_ARCHIVE_FILES or sum(m.file_size for m in members) > limit:
                raise InputError(
                    f"{path} unpacks to more than {limit >> 20} MB or {MAX_ARCHIVE_FILES:,} files."
                )
            yield archive
    except (zipfile.BadZipFile, zlib.error, NotImplementedError) as error:
        raise InputError(f"{path} is damaged, or is not what its name says ({error}).") from None
