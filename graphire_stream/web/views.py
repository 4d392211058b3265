"""What the API shows of a space: its inbox, and one intent in depth."""

from datetime import UTC, datetime
from typing import Any, Literal

import networkx as nx
import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from graphire_stream.contracts.events import NovelIntent, Status
from graphire_stream.discovery import activity
from graphire_stream.discovery.cliques import clique_around
from graphire_stream.discovery.engine import Engine
from graphire_stream.discovery.intent_rank import rank
from graphire_stream.discovery.nodes import NO_EDGE, UNASSIGNED
from graphire_stream.discovery.review import resolve
from graphire_stream.model.arrays import Indices
from graphire_stream.pipeline.discoverer import Discoverer
from graphire_stream.pipeline.overview import Overview

Json = dict[str, Any]

SPARK_BARS, HISTORY_BARS = 24, 48
RANKED_EXAMPLES, DRAWN_MEMBERS, DRAWN_OUTSIDERS = 30, 28, 10

TABS = {
    "open": {Status.ACTIVE, Status.FADED},
    "accepted": {Status.ACCEPTED, Status.FOLDED},
    "dismissed": {Status.DISMISSED},
    "all": set(Status),
}


class Query(BaseModel):
    model_config = ConfigDict(extra="forbid")

    status: Literal["open", "accepted", "dismissed", "all"] = "open"
    search: str = Field("", max_length=200)
    sort: Literal["size", "newest", "confidence", "label"] = "size"
    offset: int = Field(0, ge=0)
    limit: int = Field(100, ge=1, le=10_000)


def summary(overview: Overview) -> Json:
    return {
        "space": overview.space,
        "utterances": overview.utterances,
        "chatter": overview.chatter,
        "known": overview.known,
        "counts": {
            tab: sum(overview.intents[number].status in statuses for number in overview.standing())
            for tab, statuses in TABS.items()
        },
    }


def inbox(overview: Overview, query: Query) -> Json:
    intents, words = overview.intents, query.search.casefold().split()

    def matches(intent: NovelIntent) -> bool:
        if intent.status not in TABS[query.status] or not words:
            return intent.status in TABS[query.status]
        parts = (
            intent.intent_id,
            intent.name or "",
            *intent.keywords,
            *(e.text for e in intent.examples),
        )
        text = " ".join(parts).casefold()
        return all(word in text for word in words)

    keys = {
        "size": lambda n: -overview.sizes[n],
        "newest": lambda n: -n,
        "confidence": lambda n: -intents[n].confidence,
        "label": lambda n: (intents[n].name or intents[n].label).casefold(),
    }
    found = sorted((n for n in overview.standing() if matches(intents[n])), key=keys[query.sort])
    rows = [
        intents[n].model_dump(mode="json", exclude={"examples"})
        | {
            "size": overview.sizes[n],
            "surging": overview.surging[n],
            "sparkline": _bars(overview.activities[n], overview.now, SPARK_BARS)["counts"],
        }
        for n in found[query.offset : query.offset + query.limit]
    ]
    return summary(overview) | {"total": len(found), "intents": rows}


def detail(discoverer: Discoverer, intent_id: str) -> Json:
    with discoverer.engine() as engine:
        overview, number = discoverer.overview, resolve(engine.intents, intent_id)
        graph, dossier = engine.space.graph, engine.space.dossiers[number]
        ranked = rank(graph, engine.intents.members(number)[:64], engine.bundle.pair_head)
        intent = engine.intents.current(number)
        return (
            intent.model_dump(mode="json")
            | {
                "label": dossier.intent.label,  # as the inbox has it
                "surging": overview.surging[number],
                "can_undo": bool(dossier.precedents),
                "silent_until": dossier.silent_until,
                "history": _bars(overview.activities[number], overview.now, HISTORY_BARS),
                "timeline": [moment.model_dump(mode="json") for moment in dossier.timeline],
                "ranked": [
                    {"text": graph.quotes[row][1], "count": int(graph.nodes["count"][row])}
                    for row in ranked[:RANKED_EXAMPLES]
                ],
                "known_neighbours": [
                    k.model_dump() for k in engine.intents.nearest_known(number, 5)
                ],
                "novel_neighbours": _novel_neighbours(engine, overview, number),
                "graph": _drawing(engine, number, ranked[:DRAWN_MEMBERS]),
            }
        )


def _bars(row: np.void, now: float, bars: int) -> Json:
    """An intent's activity from its start until now, in at most this many equal bars."""
    starts, counts = activity.series(row)
    if not len(starts):
        return {"start": None, "seconds": 0, "counts": []}
    first, width = int(starts[0]), int(row["width"])
    buckets = int(max(now, starts[-1]) - first) // width + 1
    seconds = width * -(-buckets // bars)
    totals = np.bincount((starts - first) // seconds, counts, -(-buckets * width // seconds))
    start = datetime.fromtimestamp(first, UTC).isoformat()
    return {"start": start, "seconds": seconds, "counts": totals.astype(int).tolist()}


def _novel_neighbours(engine: Engine, overview: Overview, number: int) -> list[Json]:
    centres = engine.space.centres.vectors[len(overview.known) :]
    cosines = centres @ centres[number]
    nearest = sorted(set(overview.standing()) - {number}, key=lambda n: -cosines[n])[:50]
    return [
        overview.intents[n].model_dump(include={"intent_id", "label", "name"})
        | {"similarity": round(float(cosines[n]), 3)}
        for n in nearest
    ]


def _drawing(engine: Engine, number: int, members: Indices) -> Json:
    """The best members, the largest clique among them, and the nearest nodes of other intents."""
    if not len(members):
        return {"nodes": [], "edges": []}
    graph, centres, known = engine.space.graph, engine.space.centres, engine.space.known
    intents, own = graph.nodes["intent"], len(known) + number
    cliques = (clique_around(graph, row) for row in members.tolist())
    inside = (
        [r for r in found.tolist() if intents[r] == own] for found in cliques if found is not None
    )
    clique = max(inside, key=len, default=[])
    near = graph.index.search(centres.vectors[own][None], 400)[1][0]
    outsiders = [row for row in near.tolist() if row != NO_EDGE and intents[row] != own]
    rows = list(dict.fromkeys([*members.tolist(), *clique, *outsiders[:DRAWN_OUTSIDERS]]))

    cosines = graph.vectors[rows] @ graph.vectors[rows].T
    lengths = np.sqrt(np.maximum(1 - cosines, 0.02))
    distances = {a: dict(enumerate(row)) for a, row in enumerate(lengths.tolist())}
    positions = nx.kamada_kawai_layout(nx.empty_graph(len(rows)), dist=distances)
    place = {row: n for n, row in enumerate(rows)}

    def owner(intent: int) -> str | None:
        if intent in (own, UNASSIGNED):
            return None
        if intent < len(known):
            return known.names[intent]
        return (other := engine.intents[intent - len(known)]).name or other.label

    return {
        "nodes": [
            {
                "text": graph.quotes[row][1],
                "role": "clique"
                if row in clique
                else "member"
                if intents[row] == own
                else "neighbour",
                "intent": owner(int(intents[row])),
                "x": round(float(positions[n][0]), 3),
                "y": round(float(positions[n][1]), 3),
            }
            for n, row in enumerate(rows)
        ],
        "edges": [
            [place[row], place[other]]
            for row in rows
            for other in graph.nodes["edges"][row].tolist()
            if other in place
        ],
    }
