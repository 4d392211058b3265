"""A person's decisions on novel intents, and how each is undone."""

import numpy as np

from graphire_stream.contracts.commands import Accept, Dismiss, Fold, Merge, Rename, Review, Undo
from graphire_stream.contracts.errors import DecisionError, UnknownIntentError
from graphire_stream.contracts.events import Event, EventType, Status
from graphire_stream.discovery.intents import NovelIntents
from graphire_stream.discovery.space import Lane, Precedent

REOPENING_GROWTH = 10


def decide(intents: NovelIntents, review: Review, floor: float) -> list[Event]:
    """Carry out a decision. One that is refused changes nothing."""
    number = resolve(intents, review.intent_id)
    events = []
    match review.decision:
        case Accept(name=name) | Rename(name=name) if name in intents.space.known.names:
            raise DecisionError(f"{name} is a known intent already. Fold this one into it instead.")
        case Accept(name=name):
            _settle(intents, number, Status.ACCEPTED, name)
        case Rename() if intents[number].status == Status.FOLDED:
            raise DecisionError("A folded intent has its known intent's name. Undo the fold first.")
        case Rename(name=name):
            _remember(intents, number)
            intents.update(number, name=name)
        case Fold(name=name) if name not in intents.space.known.names:
            raise DecisionError(f"{name} is not a known intent. Accept this one under that name.")
        case Fold(name=name):
            _settle(intents, number, Status.FOLDED, name)
        case Dismiss(forever=forever):
            _settle(intents, number, Status.DISMISSED, intents[number].name)
            if not forever:
                intents.revise(number, silent_until=REOPENING_GROWTH * intents.current(number).size)
        case Merge(other=other):
            number, younger = sorted((number, resolve(intents, other)))
            events.append(_merge(intents, number, younger))
        case Undo():
            events += _undo(intents, number, floor)
    return [*events, intents.emit(number, EventType.REVIEWED, Lane.LIVE)]


def resolve(intents: NovelIntents, intent_id: str) -> int:
    """The number of the intent that has this id, or has it as an alias."""
    for number, intent in enumerate(intents):
        if intent.status != Status.MERGED and intent_id in (intent.intent_id, *intent.aliases):
            return number
    raise UnknownIntentError(f"The space {intents.space.name} has no intent {intent_id}.")


def _remember(intents: NovelIntents, number: int, absorbed: int | None = None) -> None:
    dossier, centres = intents.space.dossiers[number], intents.space.centres
    precedent = Precedent(
        status=dossier.intent.status,
        name=dossier.intent.name,
        silent_until=dossier.silent_until,
        absorbed=None if absorbed is None else intents[absorbed].intent_id,
        anchor=[] if absorbed is None else centres.anchors[centres.known + absorbed].tolist(),
    )
    intents.revise(number, precedents=[*dossier.precedents, precedent])


def _settle(intents: NovelIntents, number: int, status: Status, name: str | None) -> None:
    _remember(intents, number)
    intents.revise(number, silent_until=None)
    intents.update(number, status=status, name=name)


def _merge(intents: NovelIntents, older: int, younger: int) -> Event:
    if older == younger:
        raise DecisionError("Those are one intent already.")
    _remember(intents, older, absorbed=younger)
    _remember(intents, younger)
    kept, gone = intents[older], intents[younger]
    if gone.status.is_known and not kept.status.is_known:
        intents.revise(older, silent_until=None)
        intents.update(older, status=gone.status, name=gone.name)
    else:
        intents.update(older, name=kept.name or gone.name)
    return intents.merge(older, younger, Lane.LIVE)


def _undo(intents: NovelIntents, number: int, floor: float) -> list[Event]:
    if not intents.space.dossiers[number].precedents:
        raise DecisionError("That intent has no decision to undo.")
    *earlier, last = intents.space.dossiers[number].precedents
    intents.revise(number, precedents=earlier, silent_until=last.silent_until)
    intents.update(number, status=last.status, name=last.name)
    if last.absorbed is None:
        return []
    freed = [intent.intent_id for intent in intents].index(last.absorbed)
    centres, anchor = intents.space.centres, np.array(last.anchor, np.float32)
    centres.unmerge(centres.known + freed, centres.known + number, anchor, floor)
    intents.transfer_counts(freed, number, -1)
    _undo(intents, freed, floor)
    intents.update(freed, merged_into=None)
    returned = {last.absorbed, *intents[freed].aliases}
    intents.update(number, aliases=[a for a in intents[number].aliases if a not in returned])
    return [intents.emit(freed, EventType.REVIEWED, Lane.LIVE)]
