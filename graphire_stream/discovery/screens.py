"""Traffic that is no intent however much of it there is: payloads, dialogue turns, key mashing."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from graphire_stream.discovery import wording
from graphire_stream.discovery.graph import Graph
from graphire_stream.model.arrays import Indices

BUILT_IN_RULES = (
    r"^[\W\d_]*$",  # no letters
    r"^/[\w.-]+ ?(\{.*\}|\(.*\))?$",  # Rasa's and Telegram's buttons
    r'^\[?\{ ?".*\}\]?$',  # JSON
    r"^[A-Za-z0-9]+([_:=&|][\w.-]+)+$",  # GET_STARTED, action=buy&item=7
    r"^https?://\S+$",
)

SAMPLE = 24
TERSE_WORDS = 3
SHARED_WORDS = 0.15
"""The least share of a group's words that recur in it. Real intents of five wordings pass 0.3."""


def ignore_rules(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Make the test for texts that stay out of the graph. Users' patterns ignore letter case."""
    built_in = re.compile("|".join(BUILT_IN_RULES))
    rules = [built_in, *(re.compile(pattern, re.IGNORECASE) for pattern in patterns)]
    return lambda text: any(rule.search(text) for rule in rules)


def asks_for_nothing(graph: Graph, members: Indices) -> bool:
    """Whether a group is turns ("yes please"), bare slot answers ("Lisbon") or keyboard noise."""
    members = members[:SAMPLE]
    if graph.nodes["turn"][members].mean() >= 0.5:
        return True
    texts = [graph.wordings[row].split() for row in members.tolist()]
    uses = Counter(stem for words in texts for stem in {w[: wording.STEM_CHARS] for w in words})
    if sum(count for count in uses.values() if count > 1) < SHARED_WORDS * uses.total():
        return True
    if sorted(map(len, texts))[len(texts) // 2] > TERSE_WORDS:
        return False
    # Terse requests ("refund", "want refund") have a word in common. Names of things have none.
    topical = [n for stem, n in uses.items() if stem not in wording.FUNCTION_WORDS | {"0"}]
    return max(topical, default=0) < max(3, 0.4 * len(texts))
