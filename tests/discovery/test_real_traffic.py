import random

import numpy as np
import pytest

from graphire_stream.intake.wording import wording
from graphire_stream.training.roughening import roughen
from tests.support import sample

RNG = random.Random(0)
TIPS = sample.texts_of("tip_driver")
CITIES = """London, Paris, San Diego, San Jose, New York, Berlin, Madrid, Lisbon, Chicago, Boston,
Seattle, Denver, Toronto, Sydney, Dublin, Rome, Vienna, Oslo, Los Angeles, Atlanta""".split(",")
OPENINGS = ("Yes", "Yeah", "Sure", "Yep", "Great", "No")
CLOSINGS = (
    "that works for me",
    "that is correct",
    "that sounds good",
    "that's all, thank you",
    "go ahead",
)

NO_INTENTS = {
    "one text repeated": ["can I tip the driver"] * 200,
    "one text with typos and fillers": [
        roughen("how do I leave a tip for the driver", RNG) for _ in range(200)
    ],
    "a template with a changing number": [
        f"tip driver {n} pounds, ref A{n * 37}X" for n in range(200)
    ],
    "one bot that rephrases itself": [{"text": text, "user": "bot"} for text in TIPS * 3],
    "keyboard noise": [
        " ".join(
            "".join(RNG.choices("asdfghjkl", k=RNG.randint(4, 9))) for _ in range(RNG.randint(1, 4))
        )
        for _ in range(200)
    ],
    "dialogue turns": [f"{a}, {b}." for a in OPENINGS for b in CLOSINGS],
    "times": [
        f"{d} {t}"
        for d in ("tomorrow", "next Monday", "on Friday", "March 3rd")
        for t in ("at 5 pm", "morning", "evening", "at half past six", "at noon")
    ],
    "places": [*CITIES, *(f"in {city}" for city in CITIES)],
    "button payloads": [f'/tip_driver{{"note": "{text}"}}' for text in TIPS]
    + [text.upper().replace(" ", "_").replace("'", "").replace(",", "") for text in TIPS],
}


@pytest.mark.parametrize("kind", NO_INTENTS)
def test_this_is_no_intent(fresh, kind):
    assert sample.discovered(fresh().say(NO_INTENTS[kind], usual=300)) == []


def test_a_group_that_asks_for_nothing_loses_its_place_in_the_mining_queue(fresh):
    stream, places = fresh(), NO_INTENTS["places"]
    stream.say(places, usual=300)
    written_off = set(np.flatnonzero(stream.space.queue.p_new == 0).tolist())
    assert len(written_off & set(stream.rows_of(places).tolist())) >= 5


def test_the_bots_wordings_are_an_intent_when_many_users_say_them(fresh):
    records = [{"text": text, "user": f"user {n}"} for n, text in enumerate(TIPS)]
    assert sample.discovered(fresh().say(records, usual=300)) == ["tip_driver"]


def test_an_ignore_rule_silences_what_it_matches(fresh):
    events = fresh(ignore=[r"\bTIP|gratuity"]).feed(sample.traffic())
    assert set(sample.discovered(events)) == sample.EMERGING - {"tip_driver"}


def test_the_assistants_own_fallbacks_bring_alerts_sooner_and_its_certainty_later(fresh):
    def alerts(predict):
        events = fresh().feed(
            [r | {"predicted_intent": predict(r["intent"])} for r in sample.traffic()]
        )
        return [event.data for event in events if event.type.name == "DISCOVERED"]

    def confidence(found):
        return sum(intent.confidence for intent in found)

    honest = alerts(lambda intent: "fallback" if intent in sample.EMERGING else intent)
    silent = alerts(lambda intent: None)
    mistaken = alerts(lambda intent: "talk_to_agent" if intent in sample.EMERGING else intent)

    assert sorted(map(sample.true_intent, honest)) == sorted(sample.EMERGING)
    assert sum(intent.size for intent in honest) < sum(intent.size for intent in silent)
    assert confidence(honest) > confidence(mistaken)


def test_case_marks_fillers_and_numbers_make_no_new_wording():
    assert wording("Um, WHERE'S order #A17-22, please?") == wording("wheres order nine")
    assert wording("turn on the lights") != wording("turn off the lights")


@pytest.mark.parametrize("value", ["A17-22", "#A17", "A37X", "AB12345", "5pm", "3rd", "12", "2kg"])
def test_a_code_or_an_amount_is_a_mere_value(value):
    assert wording(f"it is {value}") == wording("it is nine")


def test_names_with_digits_are_different_wordings(fresh):
    stream = fresh()
    stream.say([f"How do I set up {name}" for name in ("2FA", "401k", "5G")])
    assert len(stream.space.graph) == 3


def test_a_negation_is_no_mere_variant(fresh):
    stream = fresh()
    stream.say(["cancel my order", "don't cancel my order", "cancel my order now"])
    assert sorted(stream.space.graph.counts.utterances) == [1, 2]
