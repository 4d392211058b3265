import csv
import json
import subprocess
import sys

import pytest

from tests.support import sample
from tests.support.processes import graphire

REFEREE = sample.DATA.parent / "bench/referee.py"
SMALL = ("--train-intents", 8, "--test-intents", 4, "--steps", 3, "--baseline", "none", "--json")


def rows_of(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_pairs_scores_each_model():
    rows = rows_of(graphire("evaluate", "pairs", sample.KNOWN, "--loss", "margin", *SMALL))
    assert [row["model"][:15] for row in rows] == ["cosine, untuned", "siamese, margin"]
    assert all(row["auc"] > 0.8 and 0 < row["f1"] <= 1 for row in rows)


def test_clusters_gives_coverage_for_each_minimum_size():
    rows = rows_of(graphire("evaluate", "clusters", sample.KNOWN, *SMALL))
    cliques = [row for row in rows if "cliques" in row["model"]]
    assert [row["min_size"] for row in cliques] == [1, 5, 10, 15]
    assert cliques[0]["coverage"] == 1 > cliques[-1]["coverage"]
    assert {row["model"] for row in rows} >= {"k-means, untuned", "our engine"}


def test_a_stream_is_evaluated_without_loading_torch():
    script = "import sys, graphire_stream.evaluation.stream; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"False"


@pytest.mark.skipif(not REFEREE.exists(), reason="the benchmark's referee is not here")
def test_evaluate_stream_agrees_with_the_referee(tmp_path):
    with (sample.DATA / "clinc150.csv").open(encoding="utf-8") as file:
        rows = [
            row
            for row in csv.reader(file)
            if row[2] in ("domain", "banking") or (row[1], row[3]) == ("oos", "val")
        ]
    with (labelled := tmp_path / "set.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows[::2])
    subprocess.run(
        [sys.executable, REFEREE, "build", labelled, tmp_path, "--seed", "5"], check=True
    )
    outputs = ("--events", "events.jsonl", "--assignments", "assignments.csv")
    graphire("discover", "traffic.jsonl", "--known", "known.csv", *outputs, cwd=tmp_path)

    theirs = json.loads(subprocess.check_output([sys.executable, REFEREE, "score", tmp_path]))
    (ours,) = rows_of(graphire("evaluate", "stream", labelled, "--seed", 5, "--json"))

    assert theirs["hit"] > 0
    assert {name: ours[name] for name in theirs} == pytest.approx(theirs, abs=1e-3)


@pytest.mark.skipif(not REFEREE.exists(), reason="the benchmark's referee is not here")
def test_evaluate_stream_agrees_with_the_referee_on_conversations(tmp_path):
    referee = [sys.executable, REFEREE.with_name("chats.py")]
    with (sample.DATA / "chats/star.csv").open(encoding="utf-8") as file:
        rows = list(csv.reader(file))
    kept = {rows[0][0], *sorted({row[0] for row in rows})[::6]}
    with (chats := tmp_path / "chats.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(row for row in rows if row[0] in kept)
    subprocess.run([*referee, "build", chats, tmp_path, "--seed", "10"], check=True)
    outputs = ("--events", "events.jsonl", "--assignments", "assignments.csv")
    graphire("discover", "traffic.jsonl", "--known", "known.csv", *outputs, cwd=tmp_path)

    theirs = json.loads(subprocess.check_output([*referee, "score", tmp_path]))
    (ours,) = rows_of(graphire("evaluate", "stream", chats, "--seed", 10, "--json"))

    del theirs["personal_shown"]
    assert theirs["hit"] > 0
    assert {name: ours[name] for name in theirs} == pytest.approx(theirs, abs=1e-3)
