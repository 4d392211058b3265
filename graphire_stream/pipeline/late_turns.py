"""Tell, before they are embedded, which turns the engine will count as chatter for their place."""

import threading

from graphire_stream.columnar.catalogue import Catalogue
from graphire_stream.discovery.conversations import Conversations
from graphire_stream.intake.batch import Batch
from graphire_stream.model.arrays import Mask


class LateTurns:
    """It follows the conversations that one embedder sees, in memory alone.

    So it only guesses: it may have missed turns, or seen some twice. No result depends on it, since
    the engine places each turn for itself, and asks for any vector that it lacks.
    """

    def __init__(self) -> None:
        self._catalogue, self._lock = Catalogue(), threading.Lock()
        self._conversations = Conversations(self._catalogue)

    def __call__(self, screened: Batch) -> Mask:
        with self._lock:
            placed = self._conversations.place(screened)
            for journal in self._catalogue.journals.values():
                journal.take_changes()  # No commit will, and they would pile up.
        return placed.is_chatter & ~screened.is_chatter
