"""A catalogue in the database. A commit writes only what changed.

A table is a log of frames, and a journal has a key for each of its records.
"""

from collections import defaultdict

from pydantic_core import to_json

from graphire_stream.columnar.catalogue import Catalogue
from graphire_stream.store.database import Database, Write, numbered
from graphire_stream.store.table_log import TableLog

TABLES, JOURNALS = b"table/", b"journal/"


class StoredTables:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._logs: dict[str, TableLog] = {}

    def read(self) -> Catalogue:
        tables = {name: self._log(name).read(each) for name, each in self._scan(TABLES).items()}
        return Catalogue(tables, self._scan(JOURNALS))

    def mark_saved(self, catalogue: Catalogue) -> None:
        """The tables that have just been opened hold what is stored, so most need no writing."""
        for name, table in catalogue.tables.items():
            if self._log(name).can_go_on(table):
                table.take_changes()

    def stage(self, catalogue: Catalogue, write: Write, *, erasing: bool = False) -> None:
        for name, table in catalogue.tables.items():
            self._log(name).stage(table, write, erasing=erasing)
        for name, journal in catalogue.journals.items():
            for key in journal.take_changes():
                value = to_json(journal[key]) if key in journal else None
                write.changes[numbered(_prefix(JOURNALS, name), key)] = value

    def _log(self, name: str) -> TableLog:
        if name not in self._logs:
            self._logs[name] = TableLog(_prefix(TABLES, name))
        return self._logs[name]

    def _scan(self, kind: bytes) -> dict[str, dict[int, bytes]]:
        """The values under each name, by their numbers."""
        found = defaultdict[str, dict[int, bytes]](dict)
        for key, value in self._database.scan(kind):
            found[key[:-9].decode()][int.from_bytes(key[-8:])] = value
        return found


def _prefix(kind: bytes, name: str) -> bytes:
    return kind + name.encode() + b"/"
