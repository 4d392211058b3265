"""What is known is known, and hides nothing that is not."""

import csv
import random
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest

from graphire_stream import Graphire
from graphire_stream.discovery.judging.judge import Judge
from graphire_stream.model.bundle_files import load_bundle
from graphire_stream.model.novelty import Verdict
from tests.support import sample

NEGATION = sample.read_json_lines(Path(__file__).with_name("cases") / "negation.jsonl")


def in_time_order(rows):
    return sorted(rows, key=lambda row: row["timestamp"])


def public(name):
    with (sample.DATA / f"{name}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def with_known(path, more):
    rows = [{"text": row.text, "intent": row.intent} for row in sample.known()]
    return sample.write_json_lines(path, rows + [{"text": t, "intent": i} for t, i in more])


def test_taking_a_known_request_back_is_a_new_intent():
    with Graphire(known=sample.KNOWN) as graphire:
        events = graphire.ingest(in_time_order(sample.traffic() + NEGATION)) + graphire.finish()
        found = dict(zip(sample.discovered(events), graphire.intents(), strict=True))
        undo, cancel = graphire.assign(["undo the cancellation", "please cancel my order"])
        statuses = [given.status for given in graphire.assign(row["text"] for row in NEGATION)]

    assert statuses.count("novel") >= 12
    assert set(found) == {*sample.EMERGING, None}
    assert sum(example.id.startswith("x") for example in found[None].examples) >= 5
    assert undo == (found[None].intent_id, "novel")
    assert cancel == ("cancel_order", "known")


def test_the_opposite_of_an_intent_is_not_announced_when_it_is_known_too(tmp_path):
    known = with_known(tmp_path / "k.jsonl", [(row["text"], "keep_order") for row in NEGATION[:5]])
    with Graphire(known=known) as graphire:
        events = graphire.ingest(in_time_order(sample.traffic() + NEGATION[5:]))
        assert sorted(sample.discovered(events + graphire.finish())) == sorted(sample.EMERGING)


@sample.needs_data
@pytest.mark.parametrize("seed", range(3))
def test_a_flood_of_off_topic_rows_changes_no_finding(fresh, seed):
    rng, rows = random.Random(seed), sample.traffic()
    texts = rng.sample([row["text"] for row in public("clinc150") if row["intent"] == "oos"], 400)
    flood = [
        {"text": text, "user": f"o{n}", "timestamp": rng.choice(rows)["timestamp"]}
        for n, text in enumerate(texts)
    ]
    stream = fresh()

    events = stream.feed(in_time_order(rows + flood)) + stream.engine.sweep()

    assert sorted(sample.discovered(events), key=str) == sorted(sample.EMERGING)


@pytest.mark.parametrize("intents", ["sample", pytest.param("clinc150", marks=sample.needs_data)])
def test_key_mashing_is_never_known(intents, tmp_path):
    rng, known = random.Random(0), sample.KNOWN
    if intents == "clinc150":
        rows = [row for row in public(intents) if row["split"] == "val"]
        known = sample.write_json_lines(tmp_path / "known.jsonl", rows)
    mashed = [
        " ".join("".join(rng.choices("asdfghjkl", k=rng.randint(4, 9))) for _ in range(words))
        for words in rng.choices((1, 2, 3), k=200)
    ]
    with Graphire(known=known) as graphire:
        graphire.ingest(mashed)
        graphire.finish()
        assert {given.status for given in graphire.assign(mashed)} == {"unassigned"}


def test_traffic_does_not_drag_a_known_intent_over_its_neighbour(tmp_path):
    rows = [row._asdict() for row in sample.known() if row.intent != "change_address"]
    with Graphire(known=sample.write_json_lines(tmp_path / "known.jsonl", rows)) as graphire:
        graphire.ingest(sample.traffic())
        graphire.finish()
        (plain,) = graphire.assign(["I want to change my address"])
        given = graphire.assign(sample.texts_of("change_address"))
    assert plain.status != "known"
    assert sum(each.status == "known" for each in given) <= len(given) / 4


def test_known_intents_hide_no_need_that_is_found_without_them():
    def needs(**settings):
        with Graphire(**settings) as graphire:
            events = graphire.ingest(sample.chats()) + graphire.finish()
        return set(sample.discovered(events)) - {row.intent for row in sample.known()}

    assert set() < needs() <= needs(known=sample.KNOWN)


def test_a_known_greeting_is_known_though_the_gate_stops_it(tmp_path):
    greetings = [(text, "greet") for text in ("hi", "hello", "good morning", "hey there")]
    with Graphire(known=with_known(tmp_path / "known.jsonl", greetings)) as graphire:
        assert graphire.assign(["hello there", "no thanks"]) == [
            ("greet", "known"),
            ("", "unassigned"),
        ]


def test_an_intent_that_the_team_adds_is_closed_as_known(state, tmp_path):
    tips = sample.texts_of("tip_driver")
    known = with_known(tmp_path / "known.jsonl", [(text, "tip") for text in tips[:8]])

    with Graphire(known=known, state=state) as graphire:
        (event,) = graphire.flush()
        statuses = {sample.true_intent(intent): intent.status for intent in graphire.intents()}
        given = graphire.assign(tips)

    assert (event.type.name, event.data.status, event.data.name) == ("REVIEWED", "folded", "tip")
    assert statuses == dict.fromkeys(sample.EMERGING, "active") | {"tip_driver": "folded"}
    assert {each for each in given if each.intent} == {("tip", "known")}
    assert given.count(("tip", "known")) >= len(tips) - 3


def test_more_examples_of_a_neighbour_close_no_intent(state, tmp_path):
    more = [(text, "delivery_fee") for text in sample.texts_of("delivery_fee")]
    with Graphire(known=with_known(tmp_path / "known.jsonl", more), state=state) as graphire:
        assert graphire.flush() == []


@sample.needs_data
def test_a_live_bots_out_of_scope_rows_are_seldom_known(tmp_path):
    rows = public("hint3_curekart")
    known = sample.write_json_lines(
        tmp_path / "k.jsonl", [r for r in rows if r["split"] == "train"]
    )
    live = [row for row in rows if row["split"] == "test"]
    with Graphire(known=known) as graphire:
        graphire.ingest(row["text"] for row in live)
        graphire.finish()
        given = list(zip(live, graphire.assign(row["text"] for row in live), strict=True))

    outside = [ours.status == "known" for row, ours in given if row["intent"] == "oos"]
    inside = [ours.intent == row["intent"] for row, ours in given if row["intent"] != "oos"]
    assert sum(outside) <= 0.2 * len(outside)
    assert sum(inside) >= 0.7 * len(inside)


@pytest.mark.parametrize(
    ("size", "chatter", "is_raised"), [(12, 0.05, True), (12, 0.4, False), (6, 0.05, False)]
)
def test_with_nothing_known_only_a_sizeable_group_among_requests_has_its_odds_raised(
    bundle, size, chatter, is_raised
):
    group = SimpleNamespace(members=range(size), users=0, intent=None)
    usual, alone = (
        Judge(each, 0.5).weigh(group, {"chatter": chatter}) for each in (bundle, load_bundle())
    )
    assert alone.sum() == pytest.approx(1)
    assert (alone[Verdict.NEW] > usual[Verdict.NEW] + 0.01) == is_raised


@sample.needs_data
def test_with_nothing_known_most_intents_of_a_file_of_requests_are_found():
    rows = public("hint3_curekart")
    truth = {row["text"]: row["intent"] for row in rows}
    frequent = {intent for intent, count in Counter(truth.values()).items() if count >= 20}
    with Graphire() as graphire:
        graphire.ingest(random.Random(0).sample(list(truth), len(truth)))
        graphire.finish()
        quoted = [[truth.get(e.text) for e in each.examples] for each in graphire.intents()]

    found = [Counter(intents).most_common(1)[0][0] for intents in quoted]
    found = [intent for intent in found if intent != "oos"]
    assert len(set(found)) >= 0.5 * len(frequent - {"oos"})
    assert len(set(found)) >= 0.7 * len(found)
