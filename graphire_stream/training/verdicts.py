"""What an alert truly was, by the majority of its examples."""

from collections import Counter
from collections.abc import Container, Sequence
from typing import Literal

from graphire_stream.training.scenarios import Line

MIN_EXAMPLES = 5

Outcome = Literal["hit", "repeat", "known", "junk", "noise"]


def judge_alert(examples: Sequence[Line], found: Container[str]) -> tuple[Outcome, str]:
    """Return an alert's outcome and its majority's intent, given the intents found before it."""
    if len(examples) < MIN_EXAMPLES:
        return "junk", ""
    (intent, kind), votes = Counter((e.intent, e.kind) for e in examples).most_common(1)[0]
    if votes * 2 <= len(examples):
        return "junk", intent
    if kind != "novel":
        return kind, intent
    return ("repeat" if intent in found else "hit"), intent
