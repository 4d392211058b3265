"""From the source topic's records to arrivals."""

from graphire_stream.contracts.records import RecordReader
from graphire_stream.contracts.settings import Settings
from graphire_stream.discovery.arrivals import Arrival, clean
from graphire_stream.discovery.clock import IMPLAUSIBLE
from graphire_stream.kafka.topics import Place


class SourceReader:
    """Live traffic and backfill read through this, so a record has one identity in both."""

    def __init__(self, settings: Settings) -> None:
        self._reader, self._secret = RecordReader(settings), settings.hash_secret

    def read(self, place: Place, seconds: float, value: bytes | None) -> tuple[str, Arrival] | None:
        """An utterance with no timestamp, or one from years ahead, takes its record's."""
        if (utterance := self._reader.decode(value)) is None:
            return None
        # Offsets start again when a topic is made anew, so the record's time is part of its source.
        source, position = f"{place[0]}@{round(seconds * 1000)}", f"{place[1]}:{place[2]}"
        arrival = clean(utterance, source, position, self._secret)
        if seconds > 0 and (arrival.time is None or arrival.time - seconds > IMPLAUSIBLE):
            arrival = arrival._replace(time=seconds)
        return utterance.space, arrival
