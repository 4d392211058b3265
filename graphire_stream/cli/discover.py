"""`graphire discover` and `graphire demo`."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING

import click

from graphire_stream.cli import explore, options, terminal
from graphire_stream.contracts.errors import InputError
from graphire_stream.contracts.events import Event, EventType, when
from graphire_stream.contracts.settings import Settings
from graphire_stream.files.event_log import EventLog
from graphire_stream.files.outputs import check_outputs, replacing, write_csv
from graphire_stream.files.problems import Problems

if TYPE_CHECKING:
    from graphire_stream.files.report.summary import Report
    from graphire_stream.files.traffic import Traffic
    from graphire_stream.intake.batch import Batch
    from graphire_stream.pipeline.spaces import Spaces

OUTPUTS = ("events", "assignments", "report")
ASSIGNMENTS = ("id", "intent", "status", "text", "label", "score", "reason")
TABLE_ROWS, WATCHED_ROWS = 50, 5
SMALLEST_BATCH = 256


@click.command()
@options.with_settings("state", *OUTPUTS, "device")
def demo(settings: Settings) -> None:
    """Watch new intents being found in a bundled sample."""
    sample = Path(str(resources.files("graphire_stream.streams") / "sample"))
    terminal.notes.print(
        "A grocery assistant knows twelve intents. Here are three days of its chats.\n"
        "The first run downloads the encoder (90 MB) and converts it.\n"
    )
    chosen = {name: getattr(settings, name) for name in ("state", *OUTPUTS, "device")}
    run_files(
        Settings.model_construct(known=sample / "known.csv", **chosen), [sample / "chats.jsonl"]
    )


@click.command()
@click.argument("paths", metavar="TRAFFIC...", nargs=-1, required=True, type=options.INPUT)
@options.with_settings(*options.DISCOVERY, *options.LLM, *OUTPUTS, *options.FILES, "intent_column")
def discover(settings: Settings, paths: Sequence[Path]) -> None:
    """Find new intents in files of utterances.

    TRAFFIC is CSV, TSV, JSON, JSON Lines, Parquet, xlsx or plain lines, or - for standard input.
    """
    run_files(settings, paths)


def run_files(settings: Settings, paths: Sequence[Path]) -> None:
    from graphire_stream.files.traffic import read_file

    known = [settings.known, *(space.known for space in settings.spaces.values())]
    check_outputs((getattr(settings, name) for name in OUTPUTS), [*paths, *known, settings.model])
    problems, old = Problems(), is_resumed(settings.state)
    sources = [read_file(path, settings, problems, old_identities=old) for path in paths]
    run(settings, sources, problems, backfill=False)


def is_resumed(state: Path | None) -> bool:
    from graphire_stream.store.folder import space_names

    return bool(state and space_names(state))


def spool(settings: Settings, sources: Iterable[Iterable[Batch]]) -> Traffic:
    from graphire_stream.files.traffic import Traffic

    traffic = Traffic(settings)
    with terminal.notes.status("Reading", refresh_per_second=4):
        for source in sources:
            traffic.add(source)
    return traffic


def run(
    settings: Settings,
    sources: Iterable[Iterable[Batch]],
    problems: Problems,
    *,
    backfill: bool,
) -> None:
    from graphire_stream.discovery.clock import Lane
    from graphire_stream.files.report.formats import writer_for
    from graphire_stream.files.report.summary import Reading, Report
    from graphire_stream.pipeline.models import Models
    from graphire_stream.pipeline.spaces import CHUNK, Spaces

    write_report = settings.report and writer_for(settings.report)
    models = Models(settings)
    models.check()
    warming = []
    if not is_resumed(settings.state):  # A state may have another encoder, and its own vectors.
        warming.append(ThreadPoolExecutor(1).submit(models.embedder, settings.space))
    with ExitStack() as stack:
        traffic = stack.enter_context(spool(settings, sources))
        if problems.empty_files and not traffic.rows:
            raise InputError("There are no utterances to read.")
        spaces = stack.enter_context(Spaces(settings, models))
        with terminal.notes.status("Loading the encoder"):
            wait(warming)  # A fault in it is raised again when its space is opened.
            before = [spaces.open(name).committed for name in {*spaces.stored(), *traffic.spaces}]
        resumed = any(each.utterances for each in before)
        log = settings.events and stack.enter_context(
            closing(EventLog(settings.events, resume=resumed))
        )

        def publish(events: list[Event]) -> None:
            if log:
                log.write(events)
            for event in events:
                if event.type == EventType.DISCOVERED:
                    intent = event.data
                    line = f"{when(event.time)}  new intent: {intent.title} ({intent.label})"
                    terminal.notes.print(terminal.printable(line).strip(), style="green")

        with terminal.progress() as bar:
            task = bar.add_task("Discovering", total=traffic.rows)
            lane = Lane.BACKFILL if backfill else Lane.LIVE
            # Even a short file goes in a few batches, so that mining overlaps embedding.
            batches = traffic.in_time_order(min(CHUNK, max(SMALLEST_BATCH, traffic.rows // 4)))
            spaces.feed(batches, publish, lane, lambda n: bar.advance(task, n))
            spaces.sweep(traffic.spaces, publish, lane)
        if settings.assignments:
            rows = traffic.labelled(_assignments(spaces, traffic), len(ASSIGNMENTS) - 1)
            write_csv(settings.assignments, ASSIGNMENTS, rows)
        reading = Reading(
            utterances=traffic.utterances,
            chatter=sum(d.view.chatter for d in spaces) - sum(c.view.chatter for c in before),
            agent_turns=problems.agent_turns,
            duplicates=sum(d.committed.duplicates for d in spaces)
            - sum(c.duplicates for c in before),
            bad_rows=problems.count,
            first_bad_rows=problems.first,
        )
        report = Report.of(reading, (discoverer.view for discoverer in spaces))
    if settings.report and write_report:
        with replacing(settings.report) as file:
            write_report(file, report)
    _print(report)


def _assignments(spaces: Spaces, traffic: Traffic) -> Iterator[list[tuple[object, ...]]]:
    """In time order, since what a turn asks depends on those before it."""
    from graphire_stream.discovery.conversations import Conversations
    from graphire_stream.intake.sentences import mended
    from graphire_stream.privacy.redaction import redact

    earlier = {name: Conversations() for name in traffic.spaces}
    for batch in traffic.in_time_order(4096):
        given = {
            name: iter(spaces[name].assign(part, earlier[name])) for name, part in batch.by_space()
        }
        rows = zip((next(given[name]) for name in batch.space), batch.text, strict=True)
        yield [(*to, redact(mended(text)), to.label, to.score, to.reason) for to, text in rows]


def _print(report: Report) -> None:
    rows: list[dict[str, object]] = [
        ({"space": space} if len(report.intents) > 1 else {})
        | {
            "intent": intent.title,
            "such as": intent.label,
            "size": intent.size,
            "first seen": when(intent.first_seen),
            "confidence": intent.confidence,
            "nearest known": intent.nearest_known.intent if intent.nearest_known else "",
            "id": intent.intent_id,
        }
        for space, intents in report.intents.items()
        for intent in intents
    ]
    terminal.print_table(rows[:TABLE_ROWS])
    if len(rows) > TABLE_ROWS:
        click.echo(f"These are the first {TABLE_ROWS}. --report writes them all.")
    for space, groups in report.watchlist.items():
        if groups and not report.intents[space]:
            click.echo("Nothing was sure enough for an alert. The watchlist begins with these:")
            explore.print_watchlist([group.model_dump() for group in groups[:WATCHED_ROWS]])
        click.echo(report.shares(space))
    click.echo(report.tally())
    terminal.print_problems(report.bad_rows, report.first_bad_rows)
