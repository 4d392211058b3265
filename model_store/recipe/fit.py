"""python -m model_store.recipe.fit DATA WORK: fit the default bundle, and one without each set.

A public set's lessons come from replays under a gate and a novelty model that were fitted on the
written assistants alone. A bundle that leaves a set out therefore owes nothing to it. WORK keeps
the embedded courses between runs.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import pickle
from collections.abc import Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean

from graphire_stream.model.bundle import Bundle
from graphire_stream.model.bundle_files import save_bundle
from graphire_stream.model.gate import Gate
from graphire_stream.model.novelty import NoveltyModel
from graphire_stream.model.pair_head import PairHead
from graphire_stream.model.scale import Scale
from graphire_stream.training.episodes import lessons_of
from graphire_stream.training.labels import Examples
from graphire_stream.training.novelty import Lessons, fit_novelty
from graphire_stream.training.scenarios import Labelled
from model_store.recipe import courses, curriculum
from model_store.recipe.courses import START, Course, Remembering
from model_store.recipe.gate import fit_gate
from model_store.recipe.worlds import CHAT_WORLDS, PUBLIC, REQUEST_SETS, assistants, read_public

WRITTEN, LESSONS = "written", "lessons.pickle"
EXERCISES = {WRITTEN: 320} | dict.fromkeys(REQUEST_SETS, 54) | dict.fromkeys(CHAT_WORLDS, 40)

FIRST_SEED, TUNING_SEEDS = 100, (1100, 1101)
"""Benchmarks are scored on seeds under 10."""

BAR = 1.4
"""The log-odds for an alert in the replays."""


def prepare(work: Path, name: str, rows: Sequence[Labelled] | None) -> list[Path]:
    seeds = range(FIRST_SEED, FIRST_SEED + EXERCISES[name])
    makers = {"untuned": partial(Course.untuned, rows, seeds)}
    makers |= {str(seed): partial(Course.tuned, rows, seed) for seed in TUNING_SEEDS if rows}
    paths = {work / f"{name}-{course}.pickle": make for course, make in makers.items()}
    for path, make in paths.items():
        if not path.exists():
            print(f"Embedding {path.stem}", flush=True)
            make().save(path)
    return list(paths)


def replay(model: NoveltyModel | None, gates: list[Gate], path: Path, number: int) -> Lessons:
    """Without a model, alerts are raised by the truth."""
    episode = courses.load(path).episode(number, model or START.novelty, gates)
    return Lessons.of(lessons_of(episode, BAR, by_truth=model is None))


def learn(
    pool: Executor, paths: list[Path], model: NoveltyModel | None, gates: list[Gate]
) -> list[Lessons]:
    lessons: list[Lessons] = []
    for path in paths:
        print(f"Replaying {path.stem}", flush=True)
        numbers = range(len(courses.load(path).exercises))
        lessons += pool.map(partial(replay, model, gates, path), numbers)
    return lessons


def calibrated(rows: Sequence[Labelled], embed: Remembering) -> Bundle:
    sample = {intent: texts[:30] for intent, texts in Examples.prepare(rows).by_intent.items()}
    return START.knowing(Examples(sample, 0).embed(embed), prior=False)


def assemble(
    sets: dict[str, list[Labelled]], scales: list[Bundle], lessons: list[Lessons]
) -> Bundle:
    card = {
        "fitted_on": {name: PUBLIC[name] for name in sets} | {WRITTEN: "model-written, MIT"},
        "replays": len(lessons),
        "candidates": sum(len(episode.verdicts) for episode in lessons),
    }
    return replace(
        START,
        pair_head=PairHead(
            **{k: fmean(getattr(b.pair_head, k) for b in scales) for k, _ in START.pair_head}
        ),
        scale=Scale(**{k: fmean(getattr(b.scale, k) for b in scales) for k, _ in START.scale}),
        novelty=fit_novelty(lessons),
        gate=fit_gate(sets.values(), assistants()),
        card={"novelty_model": card},
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    arguments, store = parser.parse_args(), Path(__file__).parents[1]
    arguments.work.mkdir(parents=True, exist_ok=True)
    sets = {name: read_public(arguments.data, name) for name in PUBLIC}
    paths = {name: prepare(arguments.work, name, sets.get(name)) for name in EXERCISES}
    gates = [fit_gate([], curriculum.fold(1 - number)) for number in range(2)]
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        pilot = fit_novelty(learn(pool, paths[WRITTEN], None, gates))
        lessons = {name: learn(pool, paths[name], pilot, gates) for name in EXERCISES}
    (arguments.work / LESSONS).write_bytes(pickle.dumps(lessons))

    embed = Remembering(START.encoder)
    scales = {name: calibrated(sets[name], embed) for name in REQUEST_SETS}
    for left_out in (None, *PUBLIC):
        bundle = assemble(
            {name: rows for name, rows in sets.items() if name != left_out},
            [scale for name, scale in scales.items() if name != left_out],
            [each for name in lessons if name != left_out for each in lessons[name]],
        )
        save_bundle(bundle, store / "without" / left_out if left_out else store / "default")


if __name__ == "__main__":
    main()
