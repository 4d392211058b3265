"""What a space looks like after a commit. It never changes, so readers need no lock."""

from dataclasses import dataclass
from typing import Self

from graphire_stream.contracts.events import NovelIntent, Status
from graphire_stream.discovery.activity import Activities
from graphire_stream.discovery.nodes import UNASSIGNED
from graphire_stream.discovery.space import Space
from graphire_stream.store.store import Header


@dataclass(frozen=True)
class Overview:
    space: str
    version: int
    utterances: int
    chatter: int
    """Of those, the turns that asked for nothing."""
    duplicates: int
    nodes: int
    unassigned_share: float
    """Of the latest wordings."""
    now: float
    known: list[str]
    intents: list[NovelIntent]
    """As their latest events told them."""
    sizes: list[int]
    surging: list[bool]
    activities: Activities

    @classmethod
    def of(cls, space: Space, header: Header) -> Self:
        latest, trends = space.graph.nodes["intent"][-2048:], space.ledger["trends"]
        return cls(
            space=space.name,
            version=header.commits,
            utterances=header.taken,
            chatter=space.chatter,
            duplicates=header.duplicates,
            nodes=len(space.graph),
            unassigned_share=float((latest == UNASSIGNED).sum() / max(1, len(latest))),
            now=max(clock.now for clock in space.clocks),
            known=space.known.names,
            intents=[dossier.intent for dossier in space.dossiers],
            sizes=space.sizes().tolist(),
            surging=(trends["surging"] & ~trends["faded"])[:, 0].tolist(),
            activities=space.ledger["activity"].copy(),
        )

    def standing(self) -> list[int]:
        """The numbers of the intents that were not merged away."""
        return [n for n, intent in enumerate(self.intents) if intent.status != Status.MERGED]
