import csv
import gzip
import io
import json
from datetime import UTC, datetime, timedelta, timezone

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from graphire_stream.contracts.errors import InputError, RecordError
from graphire_stream.contracts.records import RecordReader
from graphire_stream.contracts.settings import Settings
from graphire_stream.files import sources
from graphire_stream.files.problems import Problems
from graphire_stream.files.traffic import Traffic, read_file

HEADER = ["id", "text", "timestamp", "user"]
TEXTS = ["where is my order", 'the "fresh" bread, stale; again', "café crème", "two\nlines", "42"]
TIMES = [
    datetime(2026, 3, 2, 9, 30, tzinfo=UTC) + timedelta(hours=n // 2) for n in range(len(TEXTS))
]


def rows(time=datetime.isoformat):
    return [[n, text, time(TIMES[n]), f"c{n}"] for n, text in enumerate(TEXTS)]


def delimited(table=None, header=HEADER, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows([header, *(table or rows())])
    return buffer.getvalue()


def objects(table=None):
    return [dict(zip(HEADER, row, strict=True)) for row in table or rows()]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def workbook():
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in [["Chat export"], [], HEADER, *rows(lambda time: time.replace(tzinfo=None))]:
        sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def parquet():
    table, buffer = pa.Table.from_pylist(objects(rows(lambda time: time))), io.BytesIO()
    pq.write_table(
        table.set_column(2, "timestamp", table[2].cast(pa.timestamp("ns", "UTC"))), buffer
    )
    return buffer.getvalue()


def read(tmp_path, name, content, **options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    given, problems = Settings(**options), Problems()
    with Traffic(given) as traffic:
        traffic.add(read_file(tmp_path / name, given, problems))
        return [arrival for chunk in traffic.in_time_order(2) for _, arrival in chunk], problems


VARIANTS = {
    "bom.csv": "\ufeff" + delimited(),
    "lf.csv": delimited(lineterminator="\n"),
    "semicolons.csv": "sep=;\r\n" + delimited(delimiter=";"),
    "quoted.csv": delimited(quoting=csv.QUOTE_ALL),
    "tabs.tsv": delimited(delimiter="\t"),
    "excel.txt": delimited(delimiter="\t"),
    "blank-rows.csv": delimited([[], *rows()[:2], ["", "", "", ""], *rows()[2:], []]),
    "title.csv": "Utterances\r\nExported 2 March, by the support team\r\n\r\n" + delimited(),
    "names.csv": delimited(header=["Message ID", " UTTERANCE", "Created At", "user_id"]),
    "joined.csv": delimited(rows()[:2]) + delimited(rows()[2:]),
    "newest-first.csv": delimited(rows()[::-1]),
    "no-zone.csv": delimited(rows(lambda time: f"{time:%Y-%m-%d %H:%M:%S}")),
    "zone.csv": delimited(
        rows(lambda time: time.astimezone(timezone(timedelta(hours=-5))).isoformat())
    ),
    "slashes.csv": delimited(rows(lambda time: f"{time:%Y/%m/%d %H:%M}")),
    "month-name.csv": delimited(rows(lambda time: f"{time:%b %d, %Y %I:%M %p}")),
    "seconds.csv": delimited(rows(datetime.timestamp)),
    "date-and-time.csv": delimited(
        [[*row[:2], *row[2].split("T"), row[3]] for row in rows()],
        ["id", "text", "Date", "Time", "user"],
    ),
    "milliseconds.jsonl": lines(objects(rows(lambda time: int(time.timestamp() * 1000)))),
    "crlf.ndjson": "\ufeff" + lines(objects()).replace("\n", "\r\n\r\n"),
    "array.json": json.dumps(objects(), indent=2),
    "wrapped.json": json.dumps({"count": 5, "messages": objects()}),
    "really-array.jsonl": json.dumps(objects(), indent=1),
    "really-lines.json": lines(objects()),
    "packed.CSV.gz": gzip.compress(delimited().encode()),
    "book.xlsx": workbook(),
    "table.parquet": parquet(),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_reads_like_the_clean_file(tmp_path, name):
    clean, _ = read(tmp_path, "clean.csv", delimited())

    arrivals, problems = read(tmp_path, name, VARIANTS[name])

    assert sorted(a[:3] for a in clean) == [
        (str(n), text.replace("\n", " "), TIMES[n].timestamp()) for n, text in enumerate(TEXTS)
    ]
    assert (arrivals, problems.count) == (clean, 0)


AMBIGUOUS = {
    "days.csv": (
        delimited(rows(lambda t: f"{t:%d/%m/%Y %H:%M}")),
        "line 2.*--date-format",
        {"date_format": "%d/%m/%Y %H:%M"},
    ),
    "windows.csv": (delimited().encode("cp1252"), "--encoding", {"encoding": "cp1252"}),
    "unicode.csv": (delimited().encode("utf-16"), "--encoding", {"encoding": "utf-16"}),
    "unmarked.csv": (
        delimited().encode("utf-16-le"),
        "--encoding",
        {"encoding": "utf-16-le"},
    ),
    "body.csv": (
        delimited(header=["id", "body_en", "ts", "user"]),
        "found: id, body_en, ts, user.*--text-column",
        {"text_column": "body_en"},
    ),
    "nested.jsonl": (
        lines(
            {k: v for k, v in o.items() if k != "text"} | {"said": [{"words": o["text"]}]}
            for o in objects()
        ),
        "--text-column",
        {"text_column": "said.0.words"},
    ),
    "export.dat": (delimited(), "--format", {"format": "csv"}),
}


@pytest.mark.parametrize("name", AMBIGUOUS)
def test_an_ambiguous_file_names_the_option_that_reads_it(tmp_path, name):
    content, message, options = AMBIGUOUS[name]
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content)
    assert (
        read(tmp_path, name, content, **options)[0] == read(tmp_path, "clean.csv", delimited())[0]
    )


def test_a_spreadsheets_serial_dates_are_not_taken_for_1970(tmp_path):
    with pytest.raises(InputError, match=r"line 2.*serial date"):
        read(tmp_path, "t.csv", "text,time\nhello,46083.3958\n")


def test_bad_rows_are_reported_by_line_and_cost_no_good_one(tmp_path):
    content = (
        'id,text,time\n1,"never closed,\n2,fine,\n3,one,too,many\n4,late,soon\n5,"also, fine",\n'
    )

    arrivals, problems = read(tmp_path, "t.csv", content)

    assert [arrival.text for arrival in arrivals] == ["fine", "also, fine"]
    assert [problem.split(": ")[0][-6:] for problem in problems.first] == [
        "line 2",
        "line 4",
        "line 5",
    ]


def test_plain_lines_are_told_apart_by_their_position(tmp_path):
    arrivals, _ = read(tmp_path, "t.txt", "hello, there\r\n\r\nhello, there\r\n")
    assert [(a.id, a.text) for a in arrivals] == [
        ("t.txt:1", "hello, there"),
        ("t.txt:3", "hello, there"),
    ]
    assert arrivals[0].identity != arrivals[1].identity


def test_records_past_a_limit_are_refused_one_by_one(tmp_path):
    records = [
        '{"text": "' + "a" * (2 << 20) + '"}',
        '{"text": "' + "a" * 10_001 + '"}',
        "[" * 5000,
        '{"text": "ok"}',
    ]

    arrivals, problems = read(tmp_path, "t.jsonl", "\n".join(records))

    assert [arrival.id for arrival in arrivals] == ["t.jsonl:4"]
    for problem, limit in zip(problems.first, ("1,048,576", "10000", "100 deep"), strict=True):
        assert limit in problem


def test_too_many_spaces_and_too_large_an_archive_are_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="more than 32 spaces"):
        read(tmp_path, "t.jsonl", lines({"text": "hi", "space": n} for n in range(33)))
    monkeypatch.setattr(sources, "MAX_ARCHIVE_FILES", 3)
    with pytest.raises(InputError, match="unpacks to more than"):
        read(tmp_path, "t.xlsx", workbook())


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=400)
@given(
    st.sampled_from(sorted(VARIANTS)),
    st.integers(0, 10_000),
    st.integers(0, 20),
    st.binary(max_size=6),
)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(tmp_path, name, at, cut, noise):
    content = VARIANTS[name] if isinstance(VARIANTS[name], bytes) else VARIANTS[name].encode()
    at %= len(content)
    try:
        arrivals, _ = read(tmp_path, name, content[:at] + noise + content[at + cut :])
    except InputError as error:
        refusal = str(error)
    else:
        refusal = name
        assert all(arrival.text.encode().decode() == arrival.text for arrival in arrivals)
    assert name in refusal


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(st.characters(), max_size=12)
    | st.from_regex(
        r"\d{1,4}[-/. ]\d\d?[-/. ]\d{1,4}(T\d\d:\d\d([-+]\d\d:\d\d)?)?", fullmatch=True
    ),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=3,
)
RECORDS = st.dictionaries(
    st.sampled_from([*HEADER, "space", "predicted_intent", "date", "time", "event"]), VALUES
)


@settings(max_examples=500)
@given(
    st.binary() | RECORDS.map(lambda r: json.dumps({"text": "hi"} | r).encode()),
    st.sampled_from(["json", "text", "rasa"]),
)
def test_any_message_is_an_utterance_or_a_dead_letter(value, records):
    try:
        utterance = RecordReader(Settings(records=records)).decode(value)
    except RecordError as error:
        document = str(error)
    else:
        document = utterance.model_dump_json() if utterance else "passed over"
    assert document.encode()
