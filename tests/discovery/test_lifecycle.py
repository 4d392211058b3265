from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from graphire_stream.discovery import activity
from graphire_stream.discovery.space import Lane
from graphire_stream.model.scale import Scale
from tests.support import sample
from tests.support.engines import START, Stream, kinds

DAY = 86_400


def steady(stream, rounds=4):
    """Traffic in which tipping is one utterance in twenty."""
    return [
        e for _ in range(rounds) for e in stream.say(stream.repeat("tip_driver", 20), usual=380)
    ]


def test_an_intent_grows_at_doublings_and_steady_traffic_is_no_surge(stream):
    events = [event for event in steady(stream, 10) if event.subject == stream.id_of("tip_driver")]
    sizes = [event.data.size for event in events]

    assert set(kinds(events, events[0].subject)) == {"grew"}
    assert 2 <= len(events) <= 4
    assert all(later >= 2 * earlier for earlier, later in pairwise(sizes))
    assert len({event.id for event in events}) == len(events)


def test_an_intent_surges_once_against_its_own_history(stream):
    steady(stream)
    events = stream.say(stream.repeat("tip_driver", 200), usual=200)
    assert kinds(events, stream.id_of("tip_driver")).count("surged") == 1


def test_one_user_repeating_themselves_is_no_surge(stream):
    steady(stream)
    events = stream.say([{"text": "can I tip the driver", "user": "bot"}] * 200, usual=200)
    assert "surged" not in kinds(events, stream.id_of("tip_driver"))


def test_an_intent_fades_and_comes_back_under_its_id(stream):
    tips = stream.id_of("tip_driver")
    steady(stream)

    silence, comeback = stream.say([], usual=2500), steady(stream, 1)

    assert kinds(silence, tips) == ["faded"]
    assert "surged" in kinds(comeback, tips)
    assert sample.discovered(comeback) == []
    assert stream.engine.intents[stream.number_of("tip_driver")].status == "active"


def test_a_weekends_outage_is_neither_a_fade_nor_a_surge(stream):
    steady(stream)
    stream.now += 3 * DAY
    assert set(kinds(steady(stream), stream.id_of("tip_driver"))) <= {"grew"}


def test_records_dated_2099_and_1970_change_nothing(fresh):
    rows = sample.traffic()
    strays = {0: "2099-01-01T00:00:00Z", 42: "2099-01-01T00:00:00Z", 43: "1970-01-01T00:00:01Z"}
    stream = fresh()

    events = stream.feed(
        [row | {"timestamp": strays.get(n, row["timestamp"])} for n, row in enumerate(rows)]
    )

    assert sorted(sample.discovered(events)) == sorted(sample.EMERGING)
    assert {time.year for e in events for time in (e.time, e.data.first_seen)} == {2026}
    assert "faded" not in {event.type.name.lower() for event in events}
    assert stream.space.clocks[Lane.LIVE].now < START


def test_history_raises_no_live_surge_until_live_traffic_reaches_it(fresh):
    stream = fresh()
    stream.say([], usual=200)

    history = stream.feed(sample.traffic(), Lane.BACKFILL)
    live = steady(stream, 2)

    assert sorted(sample.discovered(history)) == sorted(sample.EMERGING)
    assert all(e.data.backfill and e.time.timestamp() < START - 20 * DAY for e in history)
    surges = [event for event in live if event.type.name == "SURGED"]
    assert [(e.subject, e.data.backfill) for e in surges] == [(stream.id_of("tip_driver"), False)]
    assert surges[0].time - surges[0].data.first_seen > timedelta(days=20)


def test_an_intent_announced_twice_is_merged_under_the_older_id(fresh):
    stream, tips = fresh(), sample.texts_of("tip_driver")
    intents = stream.engine.intents
    stream.say([], usual=300)
    wary = stream.engine._judge._bar
    stream.engine._judge._bar = 99
    stream.say(tips[:14])
    rows = np.array(stream.space.graph.find(tips[:14]))
    older, younger = (
        intents.announce(half, 0.9, 0.3, Lane.LIVE)[0].subject for half in (rows[::2], rows[1::2])
    )
    stream.engine._judge._bar = wary

    events = stream.say(
        tips[14:] + [", ".join(stream.rng.sample(tips, 2)) for _ in range(30)], usual=100
    )

    (merged,) = (event for event in events if event.type.name == "MERGED")
    assert (merged.subject, merged.data.aliases) == (older, [younger])
    assert intents[1].merged_into == older


def test_a_second_intent_within_an_announced_one_splits_off(bundle, encoder):
    lenient = replace(bundle, scale=Scale(background=0.97, spread=0.68, gap=bundle.scale.gap))
    stream = Stream(lenient, encoder)
    stream.say([], usual=300)
    wary, stream.engine._judge._bar = stream.engine._judge._bar, 99
    both = sample.texts_of("tip_driver")[:8] + sample.texts_of("recycle_packaging")[:6]
    stream.say(both)
    parent = stream.engine.intents.announce(
        np.array(stream.space.graph.find(both)), 0.9, 0.2, Lane.LIVE
    )[0]
    stream.engine._judge._bar = wary

    events = stream.say(
        sample.texts_of("tip_driver") + sample.texts_of("recycle_packaging"), usual=100
    )

    (child,) = (event for event in events if event.type.name == "DISCOVERED")
    (split,) = (event for event in events if event.type.name == "SPLIT")
    assert child.data.split_from == split.subject == parent.subject
    assert {sample.true_intent(e.data) for e in (child, split)} == {
        "tip_driver",
        "recycle_packaging",
    }


@given(
    st.lists(st.lists(st.integers(1, 2 * 10**9), min_size=1, max_size=5), min_size=1, max_size=6)
)
def test_the_histogram_loses_no_utterance_as_it_stretches(steps):
    rows = np.zeros(1, activity.ACTIVITY)
    for times in steps:
        activity.record(rows, np.zeros(len(times), int), np.array(times, float), 1)

    starts, counts = activity.series(rows[0])
    every = np.concatenate(steps)
    assert counts.tolist() == [
        ((s <= every) & (every < s + rows[0]["width"])).sum() for s in starts
    ]
    assert counts.sum() == len(every)
