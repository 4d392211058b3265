"""Graphire Stream: find what users have started asking for that an assistant cannot handle yet."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphire_stream.api import Graphire
    from graphire_stream.contracts.errors import GraphireError
    from graphire_stream.contracts.events import Event, EventType, NovelIntent
    from graphire_stream.contracts.utterances import Utterance

__all__ = ["Event", "EventType", "Graphire", "GraphireError", "NovelIntent", "Utterance"]

_HOMES = {
    "Graphire": "api",
    "GraphireError": "contracts.errors",
    "Utterance": "contracts.utterances",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `graphire --help` and a mere subscriber load no FAISS."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'contracts.events')}"), name)
