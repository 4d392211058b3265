import time

import pytest

from graphire_stream.contracts.commands import Tick
from graphire_stream.discovery.clock import DAY, Lane
from graphire_stream.pipeline.message import Message
from tests.support import toy
from tests.support.engines import batch_of
from tests.support.processes import stored_bytes

NOW = time.time()


@pytest.fixture
def spaces(tmp_path):
    with toy.spaces(tmp_path, retention_count=150) as spaces:
        spaces.open("default")
        yield spaces


def say(spaces, records, day=0, lane=Lane.LIVE):
    for content in ({"batch": batch_of(records), "lane": lane}, {"command": Tick()}):
        spaces["default"].handle(Message(space="default", time=NOW + day * DAY, **content), None)


def test_old_utterances_go_while_intents_keep_their_ids_sizes_examples_and_history(spaces):
    say(spaces, [{"text": text, "timestamp": NOW} for text in toy.texts("tip", 30)])
    before = spaces["default"].view

    say(spaces, [], day=90)

    after, (tips,) = spaces["default"].view, before.intents
    assert (len(after.nodes), spaces["default"].header.retained) == (0, 0)
    assert after.intents == before.intents
    assert after.history(tips.intent_id) == before.history(tips.intent_id)


def test_a_repeat_keeps_neither_the_first_speakers_text_nor_their_id_alive(spaces, tmp_path):
    say(spaces, [{"text": "ORDER red pears!!", "id": "the-first", "user": "ann"}])
    for day in (30, 60, 89):
        say(spaces, [{"text": "order red pears", "id": f"on-{day}", "user": f"p{day}"}], day)
    assert b"the-first" in stored_bytes(tmp_path / "state")

    say(spaces, [], day=90)

    for gone in (b"the-first", b"ORDER red pears!!"):
        assert gone not in stored_bytes(tmp_path / "state")


def test_expired_text_leaves_the_files_that_an_earlier_run_wrote(tmp_path):
    for day, records in ((0, ["order blue quinces"]), (50, ["refund red"]), (90, [])):
        with toy.spaces(tmp_path) as spaces:
            spaces.open("default")
            say(spaces, records, day)
        assert (b"quinces" in stored_bytes(tmp_path / "state")) == (day < 90)
    assert b"refund red" in stored_bytes(tmp_path / "state")


def test_a_state_that_is_only_opened_for_review_expires_too(tmp_path):
    with toy.spaces(tmp_path) as spaces:
        spaces.open("default")
        say(spaces, ["order blue quinces"], day=-91)
    with toy.spaces(tmp_path) as spaces:
        spaces.expire()
    assert b"quinces" not in stored_bytes(tmp_path / "state")


def test_the_count_is_never_exceeded(spaces):
    for seed in range(8):
        say(spaces, toy.texts("order", 50, seed))
        assert 50 <= spaces["default"].header.retained <= 150
    assert spaces["default"].committed.utterances == 400


def test_ninety_days_of_backfill_lose_neither_history_nor_live_data(spaces):
    say(spaces, [{"text": text, "timestamp": NOW} for text in toy.texts("tip", 20)])
    history = [
        {"text": t, "timestamp": NOW - (91 - n) * DAY} for n, t in enumerate(toy.texts("tip", 90))
    ]

    say(spaces, history, lane=Lane.BACKFILL)

    (tips,) = spaces["default"].view.intents
    assert (tips.size, tips.first_seen.timestamp()) == (110, pytest.approx(NOW - 91 * DAY))


def test_text_that_was_evicted_leaves_the_disk_when_it_expires(tmp_path):
    with toy.spaces(tmp_path, graph_capacity=100) as spaces:
        spaces.open("default")
        say(spaces, [{"text": "order red pears", "id": "the-first"}])
        say(spaces, toy.texts("refund", 110), day=50)
        assert "the-first" not in spaces["default"].view.nodes.id

        say(spaces, [], day=90)

        assert b"the-first" not in stored_bytes(tmp_path / "state")
