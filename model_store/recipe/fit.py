"""python -m model_store.recipe.fit DATA WORK: fit the default bundle, and one without each set.

Each set's lessons come from replays under a model that was fitted on that set alone. A bundle that
leaves a set out therefore owes nothing to it. WORK keeps the embedded episodes between runs.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import pickle
from collections.abc import Iterable
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean

import numpy as np

from graphire_stream.contracts.settings import Settings
from graphire_stream.files.labelled import read_labelled
from graphire_stream.model.bundle import Bundle
from graphire_stream.model.bundle_files import save_bundle
from graphire_stream.model.checkpoint import EncoderSource
from graphire_stream.model.known import KnownIntents
from graphire_stream.model.novelty import NoveltyModel
from graphire_stream.model.pair_head import PairHead
from graphire_stream.model.scale import Scale
from graphire_stream.training.episodes import Episode, lessons_of
from graphire_stream.training.labels import Examples
from graphire_stream.training.novelty import Lessons, fit_novelty
from model_store.recipe import curriculum

SETS = {
    "clinc150": "Larson et al. 2019, CC BY 3.0",
    "banking77": "Casanueva et al. 2020, CC BY 4.0",
    "hwu64": "Liu et al. 2019, CC BY 4.0",
}
UNTUNED_EPISODES, TUNINGS = 24, 5
BARS = (0.8, 0.3)
"""The log-odds for an alert in each round of replays. The lower shows what repeats lead to."""

START = Bundle(
    EncoderSource(
        name="sentence-transformers/all-MiniLM-L6-v2",
        revision="1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    ),
    PairHead(slope=14, threshold=0.35),
    Scale(background=0.86, spread=0.5, gap=0.25),
    NoveltyModel([], *[np.empty(0)] * 6),
    KnownIntents.none(384),
)
"""Round figures that stand in during the episodes, so that none is told its own set's scale."""


def prepare(data: Path, work: Path, name: str) -> list[Path]:
    rows, folder = read_labelled(data / f"{name}.csv", Settings()), work / name
    folder.mkdir(parents=True, exist_ok=True)
    courses: dict[str, Iterable[Episode]] = {
        "untuned": curriculum.untuned_episodes(rows, START, UNTUNED_EPISODES),
        **{f"tuned-{n}": curriculum.tuned_episodes(rows, START, n) for n in range(TUNINGS)},
    }
    for course, episodes in courses.items():
        if not (done := folder / f"{course}.done").exists():
            print(f"Embedding {name}, {course}", flush=True)
            for number, episode in enumerate(episodes):
                (folder / f"{course}-{number:02}.pickle").write_bytes(pickle.dumps(episode))
            done.touch()
    return sorted(folder.glob("*.pickle"))


def replay(model: NoveltyModel | None, bar: float, path: Path) -> Lessons:
    episode: Episode = pickle.loads(path.read_bytes())  # noqa: S301 (written by `prepare`)
    episode = replace(episode, bundle=replace(episode.bundle, novelty=model or START.novelty))
    return Lessons.of(lessons_of(episode, bar, by_truth=model is None))


def learn(pool: Executor, episodes: list[Path]) -> list[Lessons]:
    """Replay by the truth, then under the model that the lessons so far give."""
    first, lessons = list(pool.map(partial(replay, None, 0.5), episodes)), list[Lessons]()
    for bar in BARS:
        lessons += pool.map(partial(replay, fit_novelty(first + lessons), bar), episodes)
    return lessons


def assemble(
    calibrated: dict[str, Bundle], lessons: dict[str, list[Lessons]], names: list[str]
) -> Bundle:
    bundles, taught = [calibrated[name] for name in names], [x for n in names for x in lessons[n]]
    card = {
        "fitted_on": {name: SETS[name] for name in names},
        "replays": len(taught),
        "candidates": sum(len(episode.verdicts) for episode in taught),
    }
    return replace(
        START,
        pair_head=PairHead(
            **{k: fmean(getattr(b.pair_head, k) for b in bundles) for k, _ in START.pair_head}
        ),
        scale=Scale(**{k: fmean(getattr(b.scale, k) for b in bundles) for k, _ in START.scale}),
        novelty=fit_novelty(taught),
        card={"novelty_model": card},
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    arguments, store = parser.parse_args(), Path(__file__).parents[1]
    calibrated, lessons, embed = {}, {}, curriculum.remembering(START)
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for name in SETS:
            episodes = prepare(arguments.data, arguments.work, name)
            print(f"Replaying {name}", flush=True)
            lessons[name] = learn(pool, episodes)
            examples = Examples.prepare(read_labelled(arguments.data / f"{name}.csv", Settings()))
            sample = Examples(
                {intent: texts[:30] for intent, texts in examples.by_intent.items()}, 0
            )
            calibrated[name] = START.knowing(sample.embed(embed), prior=False)
    save_bundle(assemble(calibrated, lessons, list(SETS)), store / "default")
    for name in SETS:
        others = [other for other in SETS if other != name]
        save_bundle(assemble(calibrated, lessons, others), store / "without" / name)


if __name__ == "__main__":
    main()
