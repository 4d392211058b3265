from pathlib import Path

import pytest

from graphire_stream import Graphire
from tests.support import sample
from tests.support.engines import START

OUTAGE = sample.read_json_lines(Path(__file__).with_name("cases") / "outage.jsonl")


def alerts(events):
    return [event for event in events if event.type.name == "DISCOVERED"]


def crowd(text, users, count=200):
    return [{"text": text, "timestamp": START + n, "user": f"p{n % users}"} for n in range(count)]


def test_an_outage_raises_one_alert_within_fifty_utterances(stream):
    (alert,) = alerts(stream.feed(OUTAGE))

    assert "crash" in alert.data.label
    assert alert.data.size <= 50
    assert alert.time.isoformat() <= OUTAGE[49]["timestamp"]
    assert len({example.text for example in alert.data.examples}) >= 5


def test_one_sentence_from_many_users_is_news_and_quotes_five_of_them(stream):
    (alert,) = alerts(stream.feed(crowd("the checkout page shows a blank screen", users=200)))
    assert len({example.id for example in alert.data.examples}) == 5


def test_conversations_count_as_users(stream):
    rows = [{"conversation": row.pop("user"), **row} for row in map(dict, OUTAGE)]
    assert len(alerts(stream.feed(rows))) == 1


@pytest.mark.parametrize("users", [1, 2, 4])
def test_a_few_bots_that_repeat_themselves_are_no_crowd(stream, users):
    assert alerts(stream.feed(crowd("the app keeps crashing", users))) == []


def test_one_bot_with_the_crowds_wordings_is_no_crowd(stream):
    assert alerts(stream.feed([row | {"user": "bot"} for row in OUTAGE])) == []


@pytest.mark.parametrize("text", ["where is my order", "I forgot my password", "thank you, bye"])
def test_a_crowd_that_says_nothing_new_raises_no_alert(stream, text):
    assert alerts(stream.feed(crowd(text, users=200))) == []


def test_a_crowd_gathers_across_restarts_as_it_does_without(state, tmp_path):
    events = []
    for start in range(0, 60, 6):
        with Graphire(state=state) as graphire:
            events += graphire.ingest(OUTAGE[start : start + 6])
    with Graphire(known=sample.KNOWN) as graphire:
        graphire.ingest(sample.traffic())
        graphire.finish()
        assert alerts(events) == alerts(graphire.ingest(OUTAGE[:60])) != []
