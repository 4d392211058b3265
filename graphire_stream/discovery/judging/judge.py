"""Judge a candidate: new, part of a known intent, part of one already announced, or noise."""

from math import exp, log

from graphire_stream import tuning
from graphire_stream.discovery.judging import screens
from graphire_stream.discovery.mining.candidates import MIN_WORDINGS, Candidate
from graphire_stream.discovery.mining.queue import Hold
from graphire_stream.discovery.space import Space
from graphire_stream.model.arrays import Floats, unit
from graphire_stream.model.bundle import Bundle
from graphire_stream.model.measures import Evidence, as_row
from graphire_stream.model.novelty import Verdict

HOLDS = {
    Verdict.KNOWN: Hold.LIKE_KNOWN,
    Verdict.ANNOUNCED: Hold.LIKE_ANNOUNCED,
    Verdict.NOISE: Hold.NOISE,
}


class Judge:
    def __init__(self, bundle: Bundle, sensitivity: float) -> None:
        self._model, self._floor = bundle.novelty, bundle.scale.floor
        self._bundle = bundle
        usual = tuning.TUNED_BAR if bundle.tuned else tuning.UNTUNED_BAR
        usual -= tuning.SPELLED_EASE * bool(bundle.encoder.spelling)
        self._bar = usual - tuning.BAR_RANGE * (sensitivity - 0.5)

    def weigh(self, candidate: Candidate, evidence: Evidence) -> Floats:
        """The probability of each verdict."""
        verdicts = self._model(as_row(evidence, self._model.features))
        if not self._bundle.known and candidate.intent is None and not _is_small(candidate):
            requests_only = max(0, 1 - evidence["chatter"] / tuning.CHATTY_SHARE)
            verdicts[Verdict.NEW] *= exp(tuning.NOTHING_KNOWN_GAIN * requests_only)
            verdicts /= verdicts.sum()
        return verdicts

    def is_new(self, candidate: Candidate, p_new: float, space: Space) -> bool:
        if not self._clears_bar(candidate, p_new, space):
            return False
        if screens.shares_boilerplate(space.graph, candidate.members, self._bundle.gate):
            return False
        if screens.is_unreadable(space.graph, candidate.members, self._bundle):
            return False
        return candidate.is_crowd or not (
            screens.is_one_sentence(space.graph, candidate.members)
            or screens.echoes_other_traffic(space.graph, candidate.members)
        )

    def why_held(self, candidate: Candidate, verdicts: Floats, space: Space) -> Hold:
        """For a candidate that is not new."""
        if self._clears_bar(candidate, float(verdicts[Verdict.NEW]), space):
            return Hold.SCREENED
        unsure = Hold.FEW if _is_small(candidate) else Hold.UNSURE
        return HOLDS.get(Verdict(int(verdicts.argmax())), unsure)

    def _clears_bar(self, candidate: Candidate, p_new: float, space: Space) -> bool:
        bar = self._bar_for(candidate, space)
        if p_new < _probability(bar):  # Most end here, and what follows is slower.
            return False
        taken = self._taken_from_like_intent(candidate, space)
        return p_new >= _probability(bar + tuning.SPLIT_CAUTION * taken)

    def _bar_for(self, candidate: Candidate, space: Space) -> float:
        size = min(_size(candidate), tuning.RIPE_SIZE)
        age = log(max(1, space.position / tuning.YOUNG_STREAM))
        return (
            self._bar
            + tuning.PATIENCE * log(tuning.USUAL_SIZE / size)
            + min(tuning.CAUTION * age, tuning.MOST_CAUTION)
        )

    def _taken_from_like_intent(self, candidate: Candidate, space: Space) -> float:
        """The share of its members that an announced intent has, whose others are like them too."""
        centres = space.centres
        intent, share = centres.largest_novel_share(candidate.members)
        if not share:
            return 0.0
        vectors = space.graph.vectors[candidate.members]
        taken = centres.nearest[candidate.members] == intent
        rest = centres.sums[intent] - vectors[taken].sum(axis=0)
        is_unlike = unit(rest) @ unit(vectors.sum(axis=0)) < self._floor
        return 0.0 if is_unlike and centres.counts[intent] >= taken.sum() + MIN_WORDINGS else share

    def is_repeat(self, verdicts: Floats) -> bool:
        """Whether an announced intent turns out to be the same as its nearest announced rival."""
        return bool(verdicts[Verdict.ANNOUNCED] >= tuning.MERGE_BAR)


def confidence(p_new: float) -> float:
    """The share of alerts with this probability that prove right."""
    new = min(p_new, 0.995)
    return _probability(tuning.CONFIDENCE_LIFT + tuning.CONFIDENCE_SLOPE * log(new / (1 - new)))


def _size(candidate: Candidate) -> int:
    return max(len(candidate.members), candidate.users)


def _is_small(candidate: Candidate) -> bool:
    return _size(candidate) < tuning.USUAL_SIZE


def _probability(log_odds: float) -> float:
    return 1 / (1 + exp(-log_odds))
