"""Open an input, within limits: a file, a gzipped file, an archive or standard input."""

import codecs
import gzip
import io
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from graphire_stream.contracts.errors import InputError

Record = tuple[int, object]
"""A line's or a row's number, with what it holds or with the RecordError that it is."""

STDIN = Path("-")
MAX_DOCUMENT_BYTES = 32 << 20
"""Of what is parsed whole: each JSON or YAML file of an assistant's export."""

MAX_ARCHIVE_BYTES = 2 << 30
MAX_ARCHIVE_FILES = 50_000

_ENCRYPTED = 0x1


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
        raise InputError(f"{path} is not a whole gzip file ({error}). Copy it again.") from None


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[IO[str]]:
    with open_bytes(path) as file, as_text(file, name_of(path), encoding) as text:
        yield text


@contextmanager
def as_text(file: IO[bytes], name: str, encoding: str) -> Iterator[IO[str]]:
    codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    try:
        yield io.TextIOWrapper(file, codec, newline="")
    except UnicodeError:
        raise InputError(
            f"{name} is not in the encoding {encoding}. Save it as UTF-8, or name its "
            "encoding with --encoding (Excel writes cp1252 or utf-16)."
        ) from None


def read_whole(file: IO[bytes], name: str) -> bytes:
    if len(content := file.read(MAX_DOCUMENT_BYTES + 1)) > MAX_DOCUMENT_BYTES:
        raise InputError(
            f"{name} is larger than {MAX_DOCUMENT_BYTES >> 20} MB. "
            "Split it, or save its examples as CSV."
        )
    return content


@contextmanager
def on_disk(path: Path) -> Iterator[Path]:
    """The input as a plain file, for the formats that are read from their end."""
    if path != STDIN and path.suffix.lower() != ".gz" and path.is_file():
        yield path.resolve()
        return
    with open_bytes(path) as file, tempfile.TemporaryDirectory() as folder:
        with (copy := Path(folder, "input")).open("wb") as output:
            while chunk := file.read(1 << 20):
                output.write(chunk)
                if output.tell() > MAX_ARCHIVE_BYTES:
                    raise InputError(
                        f"{name_of(path)} unpacks to more than {MAX_ARCHIVE_BYTES >> 20} MB. "
                        "Give it as a plain file."
                    )
        yield copy


@contextmanager
def open_archive(path: Path, name: str, limit: int) -> Iterator[zipfile.ZipFile]:
    """The sizes can be trusted: zipfile never gives more of a member than it declares."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if len(members) > MAX_ARCHIVE_FILES or sum(m.file_size for m in members) > limit:
                raise InputError(
                    f"{name} unpacks to more than {limit >> 20} MB or {MAX_ARCHIVE_FILES:,} "
                    "files. Split it, or save it as CSV."
                )
            if any(member.flag_bits & _ENCRYPTED for member in members):
                raise InputError(f"{name} has a password. Save it without one.")
            yield archive
    except (zipfile.BadZipFile, zlib.error, NotImplementedError) as error:
        raise InputError(
            f"{name} is damaged, or is not what its name says ({error}). Export it again."
        ) from None
