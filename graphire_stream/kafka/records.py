"""From the source topic's records to arrivals."""

from graphire_stream.contracts.records import RecordReader
from graphire_stream.contracts.settings import Settings
from graphire_stream.discovery.arrivals import Arrival, clean
from graphire_stream.discovery.clock import IMPLAUSIBLE


class SourceReader:
    """Live traffic and backfill read through this, so a record has one identity in both."""

    def __init__(self, settings: Settings) -> None:
        self._reader, self._secret = RecordReader(settings), settings.hash_secret

    def read(
        self, topic: str, partition: int, offset: int, seconds: float, value: bytes | None
    ) -> tuple[str, Arrival] | None:
        """An utterance with no timestamp, or one from years ahead, takes its record's."""
        if (utterance := self._reader.decode(value)) is None:
            return None
        # Offsets start again when a topic is made anew, so the record's time is part of its place.
        source = f"{topic}@{round(seconds * 1000)}"
        arrival = clean(utterance, source, f"{partition}:{offset}", self._secret)
        believable = arrival.time is not None and arrival.time - seconds < IMPLAUSIBLE
        return utterance.space, arrival if believable or seconds <= 0 else arrival._replace(
            time=seconds
        )
