"""The episodes that one labelled set gives the novelty model to learn from."""

import random
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from graphire_stream.discovery.arrivals import is_fallback
from graphire_stream.model.arrays import Vectors
from graphire_stream.model.bundle import Bundle, Embed
from graphire_stream.model.encoder import Encoder
from graphire_stream.training.episodes import Episode
from graphire_stream.training.labels import Examples
from graphire_stream.training.roughening import prolong, roughen
from graphire_stream.training.scenarios import Labelled, Plan, Scenario, build_scenario
from graphire_stream.training.transfer import Recipe, train
from model_store.recipe import variations

FIRST_SEED = 100
"""Benchmarks are scored on seeds under 10."""

LONG_STREAM, LONG_INTENTS, LONG_CAPACITY = 30_000, (8, 20), 8192
"""A small world that overflows a small graph, as a busy assistant's overflows the real one."""


def remembering(bundle: Bundle) -> Embed:
    """The bundle's encoder, which embeds no text twice."""
    encoder = Encoder.of(bundle.encoder)
    seen: dict[str, Vectors] = {}

    def embed(texts: Sequence[str]) -> Vectors:
        unseen = [text for text in dict.fromkeys(texts) if text not in seen]
        seen.update(zip(unseen, encoder.embed(unseen), strict=True))
        return np.array([seen[text] for text in texts]).reshape(-1, encoder.dimension)

    return embed


def untuned_episodes(rows: Sequence[Labelled], base: Bundle, count: int) -> Iterator[Episode]:
    """A third are whole sets. The rest vary in size, grain, tidiness and length."""
    embed = remembering(base)
    for number in range(count):
        seed = FIRST_SEED + number
        rng = random.Random(seed)
        plan = Plan(
            known_ratio=(0.75, 0.75, 0.5, 0.75, 0.0, 0.75, 0.9, 0.25)[number % 8],
            max_labelled=rng.choice((4, 8, 15, 30, 30, 30, 30, 50)),
            novel_sizes=(20, 150),
        )
        world = rows if number % 3 == 0 else variations.narrow(rows, rng.randint(8, 48), rng)
        if number % 6 == 1:
            world = variations.coarsen(world, embed, rng.uniform(1.5, 3))
            plan = replace(plan, novel_sizes=(20, 400))
        if untidy := number % 6 == 2:
            world, plan = variations.tidy(world), replace(plan, label_split="tidy")
        if long := number % 6 == 5:
            world = variations.narrow(rows, rng.randint(*LONG_INTENTS), rng)
        scenario = build_scenario(world, plan, seed)
        if untidy:
            rough = [line._replace(text=roughen(line.text, rng)) for line in scenario.traffic]
            scenario = replace(scenario, traffic=rough)
        known = Examples.prepare(scenario.known).embed(embed) if scenario.known else base.known
        yield _episode(scenario, base.knowing(known), embed, rng, long=long)


def tuned_episodes(rows: Sequence[Labelled], base: Bundle, number: int) -> Iterator[Episode]:
    """Fine-tune on one choice of known intents, then stream the rest in several ways."""
    seed = FIRST_SEED + 1000 + number
    rng = random.Random(seed)
    small = number % 4 == 3
    plan = Plan(known_ratio=(0.75, 0.6, 0.7, 0.75)[number % 4], max_labelled=15 if small else 30)
    world = variations.narrow(rows, 24, rng) if small else rows
    scenario = build_scenario(world, plan, seed)
    # Let each replay choose how much of a novel intent to show.
    hidden = {line.intent for line in scenario.traffic if line.kind == "novel"}
    shown = {line.text for line in scenario.traffic}
    template = {line.intent: line for line in scenario.traffic}
    extra = [
        template[row.intent]._replace(text=row.text)
        for row in world
        if row.intent in hidden and row.text not in shown and not is_fallback(row.intent)
    ]
    scenario = replace(scenario, traffic=scenario.traffic + extra)
    with tempfile.TemporaryDirectory() as folder:
        bundle = train(Examples.prepare(scenario.known), base, Recipe(seed=seed), Path(folder))
        embed = remembering(bundle)
    for replay in range(3):
        yield _episode(scenario, bundle, embed, rng, long=small and replay == 0)


def _episode(
    scenario: Scenario, bundle: Bundle, embed: Embed, rng: random.Random, *, long: bool
) -> Episode:
    traffic = variations.retime(scenario.traffic, embed, rng)
    if long and not bundle.tuned:
        traffic = variations.prolong_but_some(traffic, LONG_STREAM, rng)
    elif long:
        traffic = prolong(traffic, LONG_STREAM, rng.getrandbits(32))
    episode = Episode(bundle, traffic, embed([line.text for line in traffic]))
    if long:
        return replace(episode, capacity=LONG_CAPACITY)
    if scenario.known and rng.random() < 0.2:
        predictions = variations.predictions(replace(scenario, traffic=traffic), rng)
        return replace(episode, predictions=predictions)
    return episode
