"""python -m benchmarks.get_data DATA: fetch the public sets from their authors' repositories."""

import csv
import io
import json
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

import httpx

from graphire_stream.training.scenarios import Labelled

Rows = Iterator[Labelled]


def fetch(repository: str, path: str) -> str:
    url = f"https://raw.githubusercontent.com/{repository}/HEAD/{path}"
    return httpx.get(url, timeout=120).raise_for_status().text


def table(repository: str, path: str, delimiter: str = ",") -> csv.DictReader:
    return csv.DictReader(io.StringIO(fetch(repository, path), newline=""), delimiter=delimiter)


def clinc150() -> Rows:
    domains = json.loads(fetch("clinc/oos-eval", "data/domains.json"))
    domain_of = {intent: domain for domain, intents in domains.items() for intent in intents}
    for split, pairs in json.loads(fetch("clinc/oos-eval", "data/data_full.json")).items():
        for text, intent in pairs:
            yield Labelled(text, intent, split.removeprefix("oos_"), domain_of.get(intent, ""))


def banking77() -> Rows:
    for split in ("train", "test"):
        for row in table("PolyAI-LDN/task-specific-datasets", f"banking_data/{split}.csv"):
            yield Labelled(row["text"], row["category"], split)


def hwu64() -> Rows:
    for split in ("train", "valid", "test"):
        texts, intents = (
            fetch(
                "jianguoz/Few-Shot-Intent-Detection", f"Datasets/HWU64/{split}/{name}"
            ).splitlines()
            for name in ("seq.in", "label")
        )
        for text, intent in zip(texts, intents, strict=True):
            yield Labelled(text, intent, split, intent.partition("_")[0])


def hint3_curekart() -> Rows:
    for split in ("train", "test"):
        for row in table("hellohaptik/HINT3", f"dataset/v2/{split}/curekart_{split}.csv"):
            yield Labelled(row["sentence"], row["label"].replace("NO_NODES_DETECTED", "oos"), split)


def published(name: str) -> Rows:
    for split in ("train", "dev", "test"):
        for row in table("thuiar/DeepAligned-Clustering", f"data/{name}/{split}.tsv", "\t"):
            yield Labelled(row["text"], row["label"], split)


def load_sgd() -> Rows:
    url = (
        "https://github.com/google-research-datasets/dstc8-schema-guided-dialogue/archive/HEAD.zip"
    )
    response = httpx.get(url, timeout=600, follow_redirects=True).raise_for_status()
    texts = {}
    with zipfile.ZipFile(io.BytesIO(response.content)) as archive:
        for name in sorted(archive.namelist()):
            if name.count("/") == 2 and "/dialogues_" in name:
                turns = (
                    turn
                    for dialogue in json.loads(archive.read(name))
                    for turn in dialogue["turns"]
                )
                texts |= {
                    turn["utterance"]: name.split("/")[1]
                    for turn in turns
                    if turn["speaker"] == "USER"
                }
    return (Labelled(text, "NONE", split) for text, split in texts.items())


def main(folder: Path) -> None:
    sets = {
        source.__name__: source for source in (clinc150, banking77, hwu64, hint3_curekart, load_sgd)
    }
    sets["published-splits/clinc"] = lambda: published("clinc")
    sets["published-splits/banking"] = lambda: published("banking")
    for name, source in sets.items():
        rows = [row._replace(text=" ".join(row.text.split())) for row in source()]
        (path := folder / f"{name}.csv").parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([Labelled._fields, *rows])
        print(f"{path}: {len(rows):,} rows")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
