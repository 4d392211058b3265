"""Static word vectors, from a text file in GloVe's format: a word and its numbers on each line."""

from pathlib import Path

import numpy as np

from graphire_stream.contracts.errors import ModelError
from graphire_stream.model.arrays import Vectors

MAX_WORDS = 200_000
"""Such files list the commonest words first. The rest would only swell the bundle."""


def read_glove(path: Path) -> tuple[list[str], Vectors]:
    """Return the words in lower case. Of two spellings, the earlier is kept."""
    table: dict[str, Vectors] = {}
    width = number = 0
    try:
        with path.open(encoding="utf-8-sig", newline="\n") as file:
            for number, line in enumerate(file, 1):
                fields = line.rstrip().split(" ")
                if fields == [""] or (
                    number == 1 and len(fields) == 2 and line.split()[0].isdecimal()
                ):
                    continue  # word2vec and fastText begin with the table's size.
                width = width or len(fields) - 1
                word, vector = fields[: -width or None], np.array(fields[-width:], np.float32)
                # A few published "words", such as ". . .", hold spaces. None ends in a number.
                if not width or not word or (len(word) > 1 and _is_number(word[-1])):
                    raise ValueError(
                        f"it has {len(fields) - 1} numbers, where the first has {width}"
                    )
                if not np.isfinite(vector).all():
                    raise ValueError("a number is not finite")
                table.setdefault(" ".join(word).lower(), vector)
                if len(table) == MAX_WORDS:
                    break
    except UnicodeDecodeError:
        raise ModelError(
            f"{path} is not a text file in UTF-8. Unpack it, if it is an archive."
        ) from None
    except ValueError as error:
        raise ModelError(
            f"{path}, line {number}: not a word and its vector ({error!s:.100})."
        ) from None
    if not table:
        raise ModelError(f"{path} holds no word vectors.")
    return list(table), np.array(list(table.values()))


def _is_number(text: str) -> bool:
    return text.lstrip("-").replace(".", "", 1).isdecimal()
