"""python -m benchmarks.alerts DATA WORK [PART...]: how good the alerts are, beside the peers'."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.peers import PEERS, PaperLiterally
from benchmarks.runs import SEEDS, SETS, Run, parser, read_set, unfitted_on
from graphire_stream.cli.terminal import print_table
from graphire_stream.evaluation.stream import (
    Figures,
    means,
    outcomes_of,
    score_alerts,
    score_grouping,
)
from graphire_stream.model.bundle_files import load_bundle
from graphire_stream.training.episodes import Episode
from graphire_stream.training.roughening import prolong
from graphire_stream.training.scenarios import Line, Plan, Scenario, build_scenario
from model_store.recipe.curriculum import remembering

SHOWN = (
    "alert_f1",
    "precision",
    "recall",
    "median_delay",
    "novel_acc",
    "all_acc",
    "hit",
    "noise",
    "false_per_10k",
)
TUNING_SEED = 0
LONG_STREAM = 300_000
BUSY_STREAM, LEAD = 80_000, 0.4
FILLERS = (
    ("uh", "hello,", "right so", "excuse me", "one more thing,", "look", "oi"),
    ("pls", "cheers", "right now", "buddy", "thx", "would you", "!!"),
)
"""Other ones than the novelty model was fitted with."""


class Bench:
    def __init__(self, data: Path, work: Path, seeds: list[int]) -> None:
        self.work, self.seeds, self.rows = work, seeds, cache(lambda name: read_set(data, name))

    def run(self, part: str, name: str, seed: int, plan: Plan) -> Run:
        return Run(
            self.work / f"{part}-{name}-{seed}", build_scenario(self.rows(name), plan, seed)
        ).write()

    def known(
        self, name: str, seed: int, plan: Plan, part: str = "known", *options: object
    ) -> Figures:
        return self.run(part, name, seed, plan).discover(unfitted_on(name), *options)

    def trained(
        self, name: str, seed: int, plan: Plan, part: str = "trained", *options: object
    ) -> Figures:
        run = self.run(part, name, seed, plan)
        return run.discover(run.train(unfitted_on(name)), *options)

    def row(
        self, system: str, score: Callable[[str, int], Figures], sets: tuple[str, ...] = SETS
    ) -> dict:
        results = {name: [score(name, seed) for seed in self.seeds] for name in sets}
        mean = means([figures for runs in results.values() for figures in runs])
        each = " / ".join(f"{means(runs)['alert_f1'] or 0:.2f}" for runs in results.values())
        return {"system": system, "by set": each} | {name: mean.get(name) for name in SHOWN}


def ours(bench: Bench) -> list[dict]:
    return [
        bench.row("train, then --model", lambda name, seed: bench.trained(name, seed, Plan())),
        bench.row("--known", lambda name, seed: bench.known(name, seed, Plan())),
    ]


def confidence(bench: Bench) -> list[dict]:
    """How often the alerts of `ours` were right, by the confidence that they stated."""
    judged = []
    for part in ("trained", "known"):
        for run in (bench.run(part, name, seed, Plan()) for name in SETS for seed in bench.seeds):
            found = outcomes_of(run.alerts(), run.scenario.traffic)
            judged += [
                (alert.confidence, outcome == "hit")
                for alert, outcome, _ in found
                if outcome != "noise"
            ]
    stated, right = np.array(judged).T
    bands = np.digitize(stated, (0.7, 0.8, 0.9))
    return [
        {
            "alerts": int(band.sum()),
            "mean confidence": stated[band].mean(),
            "share right": right[band].mean(),
        }
        for band in (bands == n for n in np.unique(bands))
    ]


def sensitivity(bench: Bench) -> list[dict]:
    return [
        bench.row(
            f"--known, {value}",
            lambda name, seed, v=value: bench.known(
                name, seed, Plan(), "other", "--sensitivity", v
            ),
        )
        for value in (0.2, 0.8)
    ]


def fp32(bench: Bench) -> list[dict]:
    return [
        bench.row(
            "--known, fp32",
            lambda name, seed: bench.known(name, seed, Plan(), "other", "--precision", "fp32"),
        )
    ]


def harder(bench: Bench) -> list[dict]:
    live, quarter, hint3 = Plan(label_split="train"), Plan(known_ratio=0.25), ("hint3_curekart",)
    return [
        bench.row("curekart, --known", lambda name, seed: bench.known(name, seed, live), hint3),
        bench.row("curekart, trained", lambda name, seed: bench.trained(name, seed, live), hint3),
        bench.row(
            "a quarter known, --known", lambda name, seed: bench.known(name, seed, quarter, "other")
        ),
        bench.row(
            "a quarter known, trained",
            lambda name, seed: bench.trained(name, seed, quarter, "quarter"),
        ),
        bench.row(
            "none known", lambda name, seed: bench.known(name, seed, Plan(known_ratio=0), "other")
        ),
    ]


def busy(bench: Bench) -> list[dict]:
    """The usual traffic, spread over the latter part of a long stream of other dialogues."""
    others = [Line(row.text, "other", "noise") for row in bench.rows("load_sgd")[:BUSY_STREAM]]

    def score(name: str, seed: int) -> Figures:
        scenario, rng = build_scenario(bench.rows(name), Plan(), seed), Random(seed)
        places = sorted(rng.uniform(LEAD, 1) * len(others) for _ in scenario.traffic)
        mixed = sorted([*enumerate(others), *zip(places, scenario.traffic, strict=True)])
        scenario = Scenario(scenario.known, [line for _, line in mixed])
        return Run(bench.work / f"busy-{name}-{seed}", scenario).write().discover(unfitted_on(name))

    return [bench.row("busy, --known", score)]


def quiet(bench: Bench) -> list[dict]:
    """Known intents alone. The first seed's traffic goes on, with repeats, typos and fillers."""
    rows = []
    for name, seed in ((name, seed) for name in SETS for seed in bench.seeds):
        scenario = build_scenario(bench.rows(name), Plan(known_ratio=1, drop_oos=True), seed)
        length = len(scenario.traffic)
        traffic = prolong(
            scenario.traffic, LONG_STREAM if seed == bench.seeds[0] else 0, seed, FILLERS
        )
        run = Run(bench.work / f"quiet-{name}-{seed}", Scenario(scenario.known, traffic)).write()
        run.discover(unfitted_on(name), grouping=False)
        early = sum(alert.position < length for alert in run.alerts())
        late = len(run.alerts()) if len(traffic) > length else None
        rows.append(
            {
                "set": name,
                "seed": seed,
                "utterances": length,
                "alerts": early,
                "per 10k": early / length * 1e4,
                f"alerts by {LONG_STREAM:,}": late,
            }
        )
    return rows


def peers(bench: Bench) -> list[dict]:
    """Each peer's settings are the best of its grid on the tuning seed, over the three sets."""
    untuned = remembering(load_bundle())

    @cache
    def peer(kind: type, name: str, seed: int) -> object:
        run = bench.run("trained", name, seed, Plan())
        if kind is PaperLiterally:
            bundle = load_bundle(run.train(unfitted_on(name)))
            return kind(Episode.of(run.scenario, bundle, remembering(bundle)))
        return kind(Episode.of(run.scenario, load_bundle(), untuned))

    def score(kind: type, settings: dict, name: str, seed: int) -> Figures:
        system = peer(kind, name, seed)
        (alerts, given), traffic = system.run(**settings), system.episode.traffic
        return score_alerts(alerts, traffic) | (
            score_grouping(given, traffic) if seed != TUNING_SEED else {}
        )

    rows = []
    for system, kind in PEERS.items():
        best = max(
            kind.GRID,
            key=lambda s, k=kind: sum(score(k, s, name, TUNING_SEED)["alert_f1"] for name in SETS),
        )
        rows.append(
            bench.row(
                f"{system} {best}", lambda name, seed, k=kind, s=best: score(k, s, name, seed)
            )
        )
        print_table(rows[-1:])
    return rows


PARTS = {
    part.__name__: part
    for part in (ours, confidence, peers, quiet, harder, busy, sensitivity, fp32)
}

if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    options.add_argument("--seeds", type=int, nargs="+", default=list(SEEDS))
    given = options.parse_args()
    for part in given.parts or PARTS:
        print(f"## {part}", flush=True)
        print_table(PARTS[part](Bench(given.data, given.work, given.seeds)))
