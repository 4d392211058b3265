"""Each way in, from the first utterance to the last commit."""

from pathlib import Path
from statistics import fmean

from benchmarks.runs import read_set, write_csv
from benchmarks.speed import inputs
from benchmarks.speed.bench import Bench, rate, records
from benchmarks.speed.clocks import Cost, command, peak_megabytes, timed
from benchmarks.speed.inputs import Texts
from graphire_stream import Graphire
from graphire_stream.model.languages import MULTILINGUAL
from graphire_stream.model.tokens import tokeniser

PATIENCE = 3600
EXTREME = 30_000


def discover(bench: Bench, texts: Texts, known: Path) -> Cost:
    """The whole process."""
    return command("discover", bench.file(texts), "--known", known, "--state", bench.fresh("state"))


def api(bench: Bench, texts: Texts, known: Path) -> Cost:
    """One call, once the class is made."""
    given = records(texts)
    with Graphire(known=known, state=bench.fresh("state")) as graphire:
        return Cost(timed(lambda: graphire.ingest(given) + graphire.flush()))


def serve(bench: Bench, texts: Texts, known: Path) -> Cost:
    """A worker that is ready, and a producer that sends as fast as it can."""
    given = records(texts)
    with bench.kafka() as kafka:
        worker = kafka.serve(known=known).ready()
        seconds = timed(kafka.produce, given) + timed(worker.committed, len(texts), PATIENCE)
        return Cost(seconds, peak_megabytes(worker.process.pid))


def backfill(bench: Bench, texts: Texts, known: Path) -> Cost:
    """A worker that is ready, and the whole command."""
    with bench.kafka() as kafka:
        worker = kafka.serve(known=known).ready()
        sending = command("backfill", bench.file(texts), *kafka.options)
        seconds = sending.seconds + timed(worker.committed, len(texts), PATIENCE)
        return Cost(seconds, peak_megabytes(worker.process.pid))


def interfaces(bench: Bench) -> list[dict]:
    shapes = {
        "distinct": bench.texts[:15_000],
        "long messages": inputs.long_messages(bench.texts, 2000),
    }
    return [
        {"input": shape, **row}
        for shape, texts in shapes.items()
        for row in _each_way(bench, texts, bench.known, bench.baseline(texts))
    ]


def languages(bench: Bench) -> list[dict]:
    """Spliced requests of xSID. The known examples choose the encoder, as they do for users."""
    rows = []
    for name, size in (("xsid_de", 500), ("xsid_ar", 10_000)):
        real = read_set(bench.data, name)
        known = bench.knowing(name, real)
        texts = inputs.spliced([row.text for row in real], size)
        baseline = bench.baseline(texts, MULTILINGUAL.name)
        rows += [{"input": name, **row} for row in _each_way(bench, texts, known, baseline)]
    return rows


def _each_way(bench: Bench, texts: Texts, known: Path, baseline: float) -> list[dict]:
    costs = {way.__name__: way(bench, texts, known) for way in (discover, api, serve, backfill)}
    return [
        {"through": way, **rate(len(texts), seconds, baseline), "s": seconds, "MB": megabytes}
        for way, (seconds, megabytes) in ({"the baseline": Cost(baseline)} | costs).items()
    ]


def extremes(bench: Bench) -> list[dict]:
    """Through `discover`. Time for each token allows for the texts' lengths."""
    shapes = {
        "usual": bench.texts[:EXTREME],
        "near-identical": inputs.near_identical(bench.texts, EXTREME),
        "unrelated": inputs.unrelated(bench.texts, EXTREME),
    }
    tokenise, rows, per_token = tokeniser(bench.encoder.files), [], {}
    for shape, texts in shapes.items():
        seconds, megabytes = discover(bench, texts, bench.known)
        tokens = fmean(map(len, tokenise(texts)))
        per_token[shape] = seconds / tokens
        figures = {"tokens": tokens, "time for each": per_token[shape] / per_token["usual"]}
        rows.append({"input": shape, **rate(len(texts), seconds), **figures, "MB": megabytes})
    return rows


def train(bench: Bench) -> list[dict]:
    """On the known intents, and on the first ten of them."""
    known, rows = bench.run.scenario.known, []
    for examples in (known[:300], known):
        path = bench.work / "examples.csv"
        write_csv(path, ("text", "intent"), *(example[:2] for example in examples))
        seconds, megabytes = command("train", path, "--out", bench.fresh("bundle"))
        rows.append({"examples": len(examples), "seconds": seconds, "MB": megabytes})
    return rows
