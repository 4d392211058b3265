"""Rows that earlier releases stored, brought to today's format."""

from collections.abc import Sequence

import numpy as np

from graphire_stream.discovery.arrivals import ANYONE, FALLBACK, NO_PREDICTION, Arrival
from graphire_stream.discovery.nodes import Rows, describe
from graphire_stream.discovery.wording import wording
from graphire_stream.model.gate import Gate

OLD_NODE = np.dtype(
    [
        ("intent", "<i4"),
        ("count", "<i8"),
        ("first", "<i8"),
        ("last", "<i8"),
        ("time", "<f8"),
        ("user", "<i8"),
        ("shared", "?"),
        ("prediction", "<i8"),
        ("priority", "<f4"),
        ("p_new", "<f4"),
        ("turn", "?"),
        ("cell", "<i4"),
        ("edges", "<i4", 12),
        ("stems", "<u2", 16),
    ]
)
"""In formats 1 and 2."""


def upgrade_nodes(old: Rows, texts: Sequence[str], gate: Gate) -> Rows:
    """What was counted only for a node's first utterance stands for that one alone."""
    rows = describe([Arrival("", text, 0) for text in texts], list(map(wording, texts)))
    for name in set(OLD_NODE.names or ()) - {"turn", "stems"}:
        rows[name] = old[name]
    rows["request"] = gate(texts)
    rows["users"], rows["latest_users"][:, 0] = old["user"] != ANYONE, old["user"]
    rows["predicted"] = old["prediction"] != NO_PREDICTION
    rows["fallbacks"] = old["prediction"] == FALLBACK
    return rows
