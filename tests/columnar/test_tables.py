from contextlib import closing
from itertools import count, islice
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphire_stream.columnar.catalogue import Catalogue
from graphire_stream.columnar.columns import Columns, column
from graphire_stream.columnar.groups import Groups
from graphire_stream.store import table_log
from graphire_stream.store.database import Database, Write
from graphire_stream.store.tables import StoredTables


class Things(Columns):
    name = column(object, "")
    size = column(np.int64, 7)
    vector = column(np.float32, width=2)


def as_lists(rows):
    return {name: array.tolist() for name, array in vars(rows).items()}


class Saved:
    """A table of things in a database."""

    def __init__(self, database, kind=Things):
        self.database, self.stored = database, StoredTables(database)
        self.catalogue = self.stored.read()
        self.table = self.catalogue.table("things", kind)
        self.stored.mark_saved(self.catalogue)

    def save(self, *, erasing=False):
        """Return how many bytes were written."""
        self.stored.stage(self.catalogue, write := Write(), erasing=erasing)
        self.database.write(write)
        return sum(len(value or b"") for value in write.changes.values())

    def contents(self):
        return b"".join(value for _, value in self.database.scan(b""))


@pytest.fixture
def database(tmp_path):
    with closing(Database(tmp_path, durable=False)) as opened:
        yield opened


@pytest.mark.parametrize("seed", range(6))
def test_a_table_is_read_as_it_was_last_saved(database, monkeypatch, seed):
    for name, value in {
        "FRAME_COST": 8,
        "SPARE_COST": 20,
        "FRAME_ROWS": 4,
        "COPIED_ROWS": 1,
    }.items():
        monkeypatch.setattr(table_log, name, value)
    random, saved, names = np.random.default_rng(seed), Saved(database), map("é{}.".format, count())
    weights = {
        "extend": 12,
        "set": 12,
        "keep": 3,
        "replace": 0.1,
        "save": 16,
        "erase": 0.3,
        "open": 0.5,
    }
    ever = set()
    for step in Random(seed).choices(list(weights), list(weights.values()), k=600):
        table, n = saved.table, int(random.integers(5))
        some = random.random(len(table)) < 0.85
        if step == "extend":
            table.extend(Things(name=list(islice(names, n))))
            ever.update(saved.table.rows.name)
        elif step == "set":
            table.set(np.flatnonzero(~some), **({"size": n} if n % 2 else {"vector": [n, 0.5]}))
        elif step == "keep":
            table.keep(some)
        elif step == "replace":
            table.replace(table.rows[some])
        else:
            saved.save(erasing=step == "erase")
            assert as_lists(Saved(database).table.rows) == as_lists(table.rows)
            if step == "erase":
                contents = saved.contents()
                assert {name for name in ever if name.encode() in contents} == set(table.rows.name)
            elif step == "open":
                saved = Saved(database)


def test_a_commit_writes_as_much_for_a_large_table_as_for_a_small_one(tmp_path):
    def bytes_for_one_change(length):
        with closing(Database(tmp_path / str(length), durable=False)) as database:
            (saved := Saved(database)).table.extend(Things(length))
            saved.save()
            saved.table.set(np.array([3]), size=1)
            return saved.save()

    assert bytes_for_one_change(10) == bytes_for_one_change(50_000) > 0


def test_no_commit_rewrites_a_table_that_turns_over_and_yet_its_log_stays_short(database):
    (saved := Saved(database)).table.extend(Things(50_000))
    whole = saved.save()
    for _ in range(600):
        saved.table.extend(Things(500))
        if len(saved.table) > 50_000:
            saved.table.keep(np.arange(len(saved.table)) % 3 > 0)
        assert saved.save() < whole / 10
    assert len(saved.contents()) < 4 * whole


def test_short_runs_keep_the_log_short_too(database):
    (saved := Saved(database)).table.extend(Things(50_000))
    whole = saved.save()
    for size in range(20):
        (saved := Saved(database)).table.set(np.arange(50_000), size=size)
        saved.save()
    assert len(saved.contents()) < 4 * whole


def test_a_column_that_a_table_has_gained_is_kept_for_all_its_rows(database):
    class Named(Columns):
        name = column(object, "")

    (saved := Saved(database, Named)).table.extend(Named(name=["old"]))
    saved.save()
    (saved := Saved(database)).table.extend(Things(name=["new"], size=[1]))
    saved.save()
    assert Saved(database).table.rows.size.tolist() == [7, 1]


def test_a_table_can_be_changed_only_by_its_owner():
    table = (catalogue := Catalogue()).table("things", Things)
    table.extend(Things(3))
    with pytest.raises(ValueError, match="read-only"):
        table.rows.size[0] = 1
    with pytest.raises(AssertionError, match="has an owner"):
        catalogue.table("things", Things)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 3))))
def test_a_groups_rows_are_those_that_a_scan_would_find(moves):
    groups = Groups(numbers := np.arange(10) % 2)
    for row, group in moves:
        numbers[row] = group
        groups.join(np.array([row]), np.array([group]))
        assert groups.rows(row % 4, numbers).tolist() == np.flatnonzero(numbers == row % 4).tolist()
