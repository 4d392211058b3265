import pytest

from graphire_stream.contracts.commands import Accept, Dismiss, Fold, Merge, Rename, Review, Undo
from graphire_stream.contracts.errors import DecisionError
from graphire_stream.discovery import review
from tests.support import sample
from tests.support.engines import kinds


def decide(stream, intent_id, decision):
    command = Review(intent_id=intent_id, decision=decision)
    return review.decide(stream.engine.intents, command, stream.engine.scale().floor)


def assignment(stream, text):
    return stream.engine.assignments(*stream.embedded([text]))[0]


@pytest.mark.parametrize("decision", [Accept(name="tipping"), Fold(name="delivery_fee")])
def test_an_accepted_or_folded_intent_is_known_from_then_on(stream, decision):
    tips = stream.id_of("tip_driver")

    (event,) = decide(stream, tips, decision)

    assert (event.type.name, event.data.name) == ("REVIEWED", decision.name)
    assert assignment(stream, "may I tip the courier") == (decision.name, "known")
    assert kinds(stream.say(stream.repeat("tip_driver", 300), usual=100), tips) == []


@pytest.mark.parametrize("forever", [False, True])
def test_a_dismissed_intent_is_silent_until_it_grows_tenfold(stream, forever):
    tips = stream.id_of("tip_driver")
    size = decide(stream, tips, Dismiss(forever=forever))[0].data.size

    assert kinds(stream.say(stream.repeat("tip_driver", 7 * size)), tips) == []
    later = kinds(stream.say(stream.repeat("tip_driver", 5 * size)), tips)
    assert ("surged" in later) != forever


def test_a_merge_keeps_the_older_id_and_undo_parts_them_again(stream):
    intents = stream.engine.intents
    before = [intents.current(number) for number in (0, 1)]
    older, younger = (intent.intent_id for intent in before)

    merged, _ = decide(stream, younger, Merge(other=older))

    assert (merged.subject, merged.data.aliases) == (older, [younger])
    assert merged.data.size == before[0].size + before[1].size
    assert decide(stream, younger, Rename(name="both"))[0].subject == older

    decide(stream, older, Undo())
    parted = {event.subject: event.data for event in decide(stream, older, Undo())}

    for was in before:
        now = parted[was.intent_id]
        assert (now.status, now.name, now.aliases, now.merged_into) == ("active", None, [], None)
        assert sample.true_intent(now) == sample.true_intent(was)
        assert abs(now.size - was.size) <= 3


def test_a_refused_decision_changes_nothing(stream):
    tips, before = stream.id_of("tip_driver"), list(stream.space.dossiers)
    for decision in (
        Undo(),
        Accept(name="cancel_order"),
        Fold(name="nope"),
        Merge(other=tips),
        Merge(other="x"),
    ):
        with pytest.raises(DecisionError):
            decide(stream, tips, decision)
    assert stream.space.dossiers == before
