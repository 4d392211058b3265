import csv
import json
import random
import subprocess
from collections import Counter

import pytest

from graphire_stream import Graphire
from graphire_stream.pipeline.spaces import CHUNK
from tests.support import sample
from tests.support.processes import COMMAND, eventually, graphire

PLANTED = ("ann.lee@example.com", "4111 1111 1111 1111", "+44 7700 900123", "customer-77")


def contents(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_the_demo_finds_what_emerges_and_writes_each_output(tmp_path):
    outputs = ("--events", "e.jsonl", "--assignments", "a.csv", "--report", "r.json")

    result = graphire("demo", *outputs, cwd=tmp_path)

    events = sample.read_json_lines(tmp_path / "e.jsonl")
    assert sorted(sample.discovered(events)) == sorted(sample.EMERGING)
    assert all(event["subject"] in result.stdout for event in events)
    report = json.loads((tmp_path / "r.json").read_text())
    users = [row for row in sample.chats() if row["speaker"] == "user"]
    assert (report["utterances"], report["agent_turns"]) == (1292, 1176)
    assert 600 < report["chatter"] <= sum(row["intent"] in ("chatter", "oos") for row in users)
    with (tmp_path / "a.csv").open(encoding="utf-8") as file:
        given = list(zip(csv.DictReader(file), users, strict=True))
    assert all(row["id"] == truth["id"] for row, truth in given)
    novel = [truth["intent"] for row, truth in given if row["status"] == "novel"]
    assert sum(intent in sample.EMERGING for intent in novel) > max(45, 0.9 * len(novel))
    known = [(row["intent"], truth["intent"]) for row, truth in given if row["status"] == "known"]
    assert sum(ours == truth for ours, truth in known) > 0.85 * len(known)
    assert {row["intent"] for row, _ in given if row["status"] == "novel"} == {
        e["subject"] for e in events
    }


def test_a_file_in_two_halves_and_then_whole_announces_no_intent_twice(tmp_path):
    rows = sample.traffic()
    options = ("--known", sample.KNOWN, "--state", "state", "--events", "e.jsonl")
    graphire(
        "discover",
        sample.write_json_lines(tmp_path / "a.jsonl", rows[:200]),
        *options,
        cwd=tmp_path,
    )
    graphire("discover", "-", *options, cwd=tmp_path, input="\n".join(map(json.dumps, rows[200:])))
    events = (tmp_path / "e.jsonl").read_bytes()

    again = graphire("discover", sample.TRAFFIC, *options, cwd=tmp_path)

    assert sorted(sample.discovered(sample.read_json_lines(tmp_path / "e.jsonl"))) == sorted(
        sample.EMERGING
    )
    assert (tmp_path / "e.jsonl").read_bytes() == events
    assert f"Duplicates skipped: {len(rows)}" in again.stdout


def test_a_killed_and_resumed_run_leaves_the_same_events_file(tmp_path):
    rng, rows = random.Random(0), sample.traffic()
    pairs = (rng.choices(rows, k=2) for _ in range(2 * CHUNK + 1))
    texts = [f"{first['text']} {second['text'].split()[-1]}" for first, second in pairs]
    traffic = sample.write_json_lines(tmp_path / "t.jsonl", sample.stamped(texts))

    def arguments(name):
        return [
            "discover",
            traffic,
            "--known",
            sample.KNOWN,
            "--state",
            tmp_path / name,
            "--events",
            tmp_path / f"{name}.jsonl",
        ]

    graphire(*arguments("unbroken"))
    broken = tmp_path / "broken.jsonl"
    with subprocess.Popen([*COMMAND, *arguments("broken")], stderr=subprocess.DEVNULL) as process:
        eventually(lambda: broken.exists() and broken.stat().st_size)
        process.kill()
    written = broken.read_bytes()
    broken.write_bytes(written + b'{"specversion":"1.0","id":"half a li')
    graphire(*arguments("broken"))

    assert len(written) < len(broken.read_bytes())
    assert broken.read_bytes() == (tmp_path / "unbroken.jsonl").read_bytes()


def test_planted_personal_data_reaches_no_output(tmp_path):
    email, card, phone, user = PLANTED
    rows = [
        row
        | {
            "text": f"{row['text']} {PLANTED[n % 3]}" if n % 4 == 0 else row["text"],
            "user": f"{user}{n}",
            "id": f"{email}/{n}",
        }
        for n, row in enumerate(sample.traffic())
    ]
    traffic = sample.write_json_lines(
        tmp_path / "t.jsonl", [*rows, {"text": card, "timestamp": phone}]
    )
    (out := tmp_path / "out").mkdir()
    outputs = (
        "--state",
        "state",
        "--events",
        "e.jsonl",
        "--assignments",
        "a.csv",
        "--report",
        "r.md",
    )

    result = graphire("discover", traffic, "--known", sample.KNOWN, *outputs, cwd=out)

    written = contents(out) + (result.stdout + result.stderr).encode()
    assert b"[email]" in written
    assert [secret for secret in PLANTED if secret.encode() in written] == []
    assert "line 402" in result.stderr


def test_a_forgotten_user_is_gone_from_the_disk_and_stays_gone(state):
    with Graphire(state=state) as api:
        intent = api.intents()[0]
    row = next(row for row in sample.traffic() if row["id"] == intent.examples[0].id)
    assert row["text"].encode() in contents(state)

    graphire("state", "forget", "--user", row["user"], "--state", state)

    assert row["text"].encode() not in contents(state)
    with Graphire(state=state) as api:
        api.ingest([row | {"id": "from another export"}])
        api.flush()
        after = api.intents()[0]
    assert after.intent_id == intent.intent_id
    assert row["text"] not in after.model_dump_json()
    assert row["text"].encode() not in contents(state)


@pytest.mark.parametrize(
    ("arguments", "env", "message"),
    [
        (["discover", "missing.csv"], {}, "missing.csv: No such file"),
        (["discover", "t.csv", "--known", "missing.yml"], {}, "missing.yml: No such file"),
        (["discover", "t.csv", "--events", "t.csv"], {}, "would overwrite"),
        (["discover", "t.csv", "--sensitivity", "high"], {}, "sensitivity"),
        (["discover", "t.csv", "--model", "."], {}, "not a bundle"),
        (["discover", "t.csv"], {"GRAPHIRE_STAET": "x"}, "Did you mean GRAPHIRE_STATE"),
        (
            ["discover", "t.csv"],
            {"HF_HOME": "empty", "HF_HUB_CACHE": "empty", "HF_HUB_OFFLINE": "1"},
            "needs access to huggingface.co",
        ),
        (["train", sample.KNOWN, "--out", "."], {}, "something else than a bundle"),
        (["intents", "list", "--state", "nowhere"], {}, "holds no state"),
        (["serve"], {}, "Give --broker"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, arguments, env, message):
    (tmp_path / "t.csv").write_text("text\nhello there\n")
    result = graphire(*arguments, ok=False, env=env, cwd=tmp_path)
    assert message in result.stderr
    assert len(result.stderr.strip().splitlines()) == 1
    assert (tmp_path / "t.csv").read_text() == "text\nhello there\n"


class TestRowsThatAreAlike:
    def read(self, tmp_path, name, rows):
        """How many rows of this file were new to the state."""
        (tmp_path / name).write_text("".join(f"{row}\n" for row in rows))
        report = tmp_path / "report.json"
        graphire("discover", tmp_path / name, "--state", tmp_path / "state", "--report", report)
        figures = json.loads(report.read_text())
        return figures["utterances"] - figures["duplicates"]

    def test_with_one_date_they_are_separate_and_the_file_adds_nothing_again(self, tmp_path):
        rows = ["date,text", *["2026-03-02,face masks"] * 300]
        assert self.read(tmp_path, "queries.csv", rows) == 300
        assert self.read(tmp_path, "renamed.csv", [*rows, rows[-1]]) == 1

    def test_without_times_a_file_is_known_under_any_name_and_when_it_has_grown(self, tmp_path):
        monday = ["face masks", "hand gel"] * 20
        assert self.read(tmp_path, "monday.txt", monday) == 40
        assert self.read(tmp_path, "renamed.txt", [*monday, "face masks"]) == 1
        assert self.read(tmp_path, "tuesday.txt", monday[::-1]) == 40


def test_the_report_and_the_assignments_count_alike_even_past_the_graphs_capacity(tmp_path):
    rows = [row | {"count": 1 + n % 3} for n, row in enumerate(sample.chats())]
    outputs = ["--report", tmp_path / "r.json", "--assignments", tmp_path / "a.csv"]
    path = sample.write_json_lines(tmp_path / "t.jsonl", rows)

    graphire("discover", path, "--known", sample.KNOWN, "--graph-capacity", 250, *outputs)

    counts, assigned = {row["id"]: row["count"] for row in rows}, Counter()
    with (tmp_path / "a.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            assigned[row["intent"]] += counts[row["id"]] * (row["status"] == "novel")
    reported = json.loads((tmp_path / "r.json").read_text())["intents"]["default"]
    assert {intent["intent_id"]: intent["size"] for intent in reported} == +assigned != {}


def test_the_assignments_show_a_line_break_as_a_full_stop(tmp_path):
    (tmp_path / "t.jsonl").write_text(json.dumps({"text": "My order is late\nWhere is it?"}))
    graphire("discover", "t.jsonl", "--assignments", "a.csv", cwd=tmp_path)
    with (tmp_path / "a.csv").open(encoding="utf-8") as file:
        assert [row["text"] for row in csv.DictReader(file)] == ["My order is late. Where is it?"]
