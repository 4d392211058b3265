import csv
import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic_core import to_json

from graphire_stream import Graphire, Utterance
from graphire_stream.columnar.catalogue import Catalogue
from graphire_stream.contracts.settings import Settings
from graphire_stream.contracts.utterances import is_users
from graphire_stream.discovery import conversations
from graphire_stream.discovery.conversations import Conversations
from graphire_stream.files.problems import Problems
from graphire_stream.files.traffic import Traffic, read_file
from graphire_stream.intake.batch import Batch
from graphire_stream.intake.screening import NOT_UNDERSTOOD
from graphire_stream.model.encoder import NetworkEncoder
from graphire_stream.pipeline.late_turns import LateTurns
from graphire_stream.pipeline.message import Message
from graphire_stream.pipeline.models import Models
from graphire_stream.pipeline.spaces import Spaces
from graphire_stream.tuning import SURE_REQUEST
from tests.support import sample
from tests.support.engines import Stream, batch_of
from tests.support.processes import graphire, stored_bytes


def run(rows, **settings):
    with Graphire(**{"known": sample.KNOWN} | settings) as api:
        return api.ingest(rows) + api.finish()


def committed(state):
    with Spaces(Settings(state=state), None) as spaces:
        return spaces.open("default").committed


def turns(*rows):
    conversation, request, times = zip(*rows, strict=True)
    return Batch(conversation=conversation, request=request, time=times)


@pytest.mark.parametrize("speaker", [None, "", "user", "Customer", "HUMAN", "bot user", "caller 2"])
def test_this_speaker_is_the_user(speaker):
    assert is_users(speaker)


@pytest.mark.parametrize(
    "speaker", ["agent", "Assistant", "BOT", "system", "tool", "live_agent", "VirtualAgent"]
)
def test_this_speaker_is_never_mined(speaker):
    assert not is_users(speaker)


@pytest.mark.parametrize("dropped", [(), ("conversation",), ("conversation", "speaker")])
def test_whole_conversations_give_what_users_asked_for_and_nothing_else(dropped):
    rows = [row for row in sample.chats() if row["speaker"] == "user" or "speaker" not in dropped]
    rows = [{name: row[name] for name in row if name not in dropped} for row in rows]
    assert sorted(sample.discovered(run(rows)), key=str) == sorted(sample.EMERGING)


def test_what_an_agent_says_is_no_intent():
    tips = [Utterance(text=text, speaker="agent") for text in sample.texts_of("tip_driver")]
    assert run([*sample.usual_texts(), *tips]) == []


def test_chatter_is_counted_once_and_neither_embedded_nor_stored(state, monkeypatch):
    embedded, embed, before = [], NetworkEncoder.embed, committed(state)
    monkeypatch.setattr(
        NetworkEncoder, "embed", lambda self, t: embedded.extend(t) or embed(self, t)
    )
    texts = ["hello", "my order has not turned up", "my name is Quentin Blake", "ok thanks, bye"]
    rows = [{"id": n, "text": text, "conversation": "chat-77"} for n, text in enumerate(texts)]

    run(rows + rows, state=state)

    after = committed(state)
    assert embedded == ["my order has not turned up"]
    assert (after.utterances - before.utterances, after.view.chatter - before.view.chatter) == (
        4,
        3,
    )
    stored = stored_bytes(state)
    assert b"has not turned up" in stored
    assert b"Quentin" not in stored
    assert b"chat-77" not in stored


def test_the_same_words_at_the_same_time_in_two_conversations_are_two_utterances(tmp_path):
    row = {"text": "where is my order", "timestamp": "2026-03-02"}
    run([row | {"conversation": name} for name in "aba"], state=tmp_path)
    assert (committed(tmp_path).utterances, committed(tmp_path).duplicates) == (2, 1)


def test_open_conversations_outlast_a_restart(tmp_path):
    rows, events = sample.chats(), []
    for start in range(0, len(rows), 401):
        with Graphire(known=sample.KNOWN, state=tmp_path) as api:
            events += api.ingest(rows[start : start + 401])
    assert events + run([], state=tmp_path) == run(rows)


def test_turns_with_one_timestamp_stay_in_their_order(tmp_path):
    rows = [{"text": f"{n}", "session_id": n % 3, "timestamp": "2026-03-02"} for n in range(30)]
    with Traffic(settings := Settings()) as traffic:
        path = sample.write_json_lines(tmp_path / "t.jsonl", rows)
        traffic.add(read_file(path, settings, Problems()))
        order = list(map(int, next(traffic.in_time_order(30)).text))
    assert all([n for n in order if n % 3 == c] == list(range(c, 30, 3)) for c in range(3))


def test_a_file_with_the_latest_turn_first_gets_the_same_assignments(tmp_path):
    def assignments(rows):
        path = sample.write_json_lines(tmp_path / "t.jsonl", rows)
        graphire("discover", path, "--known", sample.KNOWN, "--assignments", tmp_path / "a.csv")
        with (tmp_path / "a.csv").open(encoding="utf-8") as file:
            return list(csv.DictReader(file))

    assert assignments(sample.chats()[::-1]) == assignments(sample.chats())[::-1]


def test_a_turn_is_likelier_a_request_before_the_first_than_after_it():
    placed = Conversations().place(turns((7, 0.05, None), (7, 0.6, None), (7, 0.6, None)))
    assert placed.request[1] > 0.6 > placed.request[2]
    assert (placed.opening[2], placed.previous[2]) == pytest.approx((0.95 * 0.4, 0.6))


@pytest.mark.parametrize(
    ("first", "second", "is_kept"),
    [(0.99, 0.88, False), (0.99, 0.93, True), (0.05, 0.3, True), (0.99, NOT_UNDERSTOOD, True)],
)
def test_a_turn_after_a_request_must_be_a_likely_one_itself(first, second, is_kept):
    placed = Conversations().place(turns((7, first, None), (7, second, None)))
    assert placed.is_chatter.tolist() == [first < 0.1, not is_kept]


def test_a_foreign_request_that_opens_a_conversation_can_be_a_member():
    assert Conversations().place(turns((7, NOT_UNDERSTOOD, None))).request[0] >= SURE_REQUEST


def test_a_thread_starts_afresh_after_a_long_pause():
    placed = Conversations().place(turns((7, 0.9, 1), (7, 0.9, 60), (7, 0.9, 90_000)))
    assert placed.opening.tolist() == pytest.approx([1, 0.1, 1])


TURNS = st.lists(st.tuples(st.integers(1, 9), st.floats(0, 1), st.none()), min_size=1)


@given(TURNS, TURNS)
def test_the_table_is_bounded_and_a_stored_one_carries_on_alike(earlier, later):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(conversations, "CAPACITY", 4)
        table = Conversations(catalogue := Catalogue())
        table.place(turns(*earlier))
        stored = {key: to_json(each) for key, each in catalogue.journals["conversations"].items()}
        restored = Conversations(Catalogue(journals={"conversations": stored}))

        first, second = (each.place(turns(*later)).opening.tolist() for each in (table, restored))

    assert first == second
    assert len(stored) <= 4


@given(st.lists(TURNS, max_size=4))
def test_an_embedder_that_sees_each_turn_once_spares_just_those_that_the_engine_drops(batches):
    late_turns, table = LateTurns(), Conversations()
    for batch in (turns(*rows) for rows in batches):
        assert (late_turns(batch) | batch.is_chatter == table.place(batch).is_chatter).all()


def doubtful_turn(bundle):
    said = [row["text"] for row in sample.chats()]
    return next(t for t, p in zip(said, bundle.own_gate(said), strict=True) if 0.3 < p < 0.5)


def test_a_doubtful_turn_is_not_embedded_after_a_request_in_an_earlier_batch(bundle, encoder):
    stream = Stream(bundle, encoder)
    stream.embedded([{"text": "where is my order", "conversation": "c"}])
    batch = stream.embedded([{"text": doubtful_turn(bundle), "conversation": c} for c in "cd"])
    assert batch.vector.any(axis=1).tolist() == [False, True]


def test_a_request_that_its_embedder_took_for_a_late_turn_is_embedded_after_all(bundle, encoder):
    def message(text):
        batch = batch_of([{"text": text, "conversation": "c"}])
        return Message(space="default", time=time.time(), batch=batch)

    settings = Settings(known=sample.KNOWN)
    with Spaces(settings, Models(settings, lambda _: encoder)) as spaces:
        space = spaces.open("default")
        space.embed(message("where is my order"))  # It never reaches the discoverer.
        misjudged = space.embed(message(doubtful_turn(bundle)))
        space.handle(misjudged, None)
        spaces.flush(None)

        assert misjudged.batch.late.all()
        assert space.view.nodes.vector.tolist() == encoder.embed(misjudged.batch.text).tolist()


def test_forgetting_one_of_a_crowd_removes_what_was_kept_of_theirs(state):
    texts = {7: "the checkout page shows a blank screen!!1"}
    rows = [
        {
            "id": f"r{n}",
            "text": texts.get(n, "the checkout page shows a blank screen"),
            "conversation": n,
        }
        for n in range(5, 90)
    ]
    events = run(rows, state=state)
    assert texts[7] in json.dumps([event.model_dump(mode="json") for event in events])

    graphire("state", "forget", "--user", "7", "--state", state)

    stored = stored_bytes(state)
    assert texts[7].encode() not in stored


def test_a_turn_that_the_encoder_fails_on_fails_again_and_is_not_passed_on(bundle, encoder):
    stream, rows = Stream(bundle, encoder), [{"text": "my order", "conversation": "c"}]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stream.embedder.encoder, "embed", lambda texts, _: 1 / 0 if texts else 0)
        for _ in range(4):
            with pytest.raises(ZeroDivisionError):
                stream.embedded(rows)
