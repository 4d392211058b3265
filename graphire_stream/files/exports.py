"""Write labelled examples for an assistant, and for `graphire train`."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO

from graphire_stream.contracts.errors import InputError
from graphire_stream.files.outputs import write_rows

Rows = Sequence[dict[str, str]]

_RASA_MARKUP = re.compile(r"(?<=\])(?=[(\[{])")


def exporter(path: Path) -> Callable[[IO[str], Rows], None]:
    writers = {".yml": _rasa, ".yaml": _rasa, ".csv": _csv, ".jsonl": _json_lines}
    if path.suffix.lower() not in writers:
        raise InputError(f"{path}: end the name with .yml (Rasa), .csv or .jsonl.")
    return writers[path.suffix.lower()]


def _csv(file: IO[str], rows: Rows) -> None:
    write_rows(file, ["text", "intent"], ((row["text"], row["intent"]) for row in rows))


def _json_lines(file: IO[str], rows: Rows) -> None:
    file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def _rasa(file: IO[str], rows: Rows) -> None:
    """Texts are single lines already. A space keeps Rasa from reading `[a](b)` as an entity."""
    by_intent = defaultdict(list)
    for row in rows:
        text = "".join(filter(str.isprintable, row["text"]))
        by_intent[row["intent"]].append(_RASA_MARKUP.sub(" ", text))
    file.write('version: "3.1"\nnlu:\n')
    for intent, texts in by_intent.items():
        file.write(f"- intent: {json.dumps(intent, ensure_ascii=False)}\n  examples: |\n")
        file.writelines(f"    - {text}\n" for text in texts)
