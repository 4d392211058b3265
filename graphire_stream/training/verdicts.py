"""What an alert truly was, by the majority of its examples."""

from collections import Counter
from collections.abc import Container, Sequence
from typing import Literal

from graphire_stream.training.scenarios import Line

MIN_EXAMPLES = 5

Outcome = Literal["hit", "repeat", "known", "junk", "noise", "chatter"]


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


def judge_candidate(examples: Sequence[Line], found: Container[str]) -> tuple[Outcome, str]:
    """As `judge_alert`, but lenient enough to learn from conversations.

    There a repeated request is often labelled chatter, so two examples of one intent decide,
    if no other intent has any.
    """
    requests = [line for line in examples if line.kind in ("known", "novel")]
    if len(requests) >= 2 and examples[0].conversation and len({r.intent for r in requests}) == 1:
        examples = requests[:1] * len(examples)
    return judge_alert(examples, found)
