"""Transfer: from a team's known intents to a bundle.

Training runs in two parts. The first leaves some intents out, and they stand for those yet to be
discovered: they show whether tuning helps, and what an unseen intent looks like afterwards. The
second part makes it up to them.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import sqrt
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from graphire_stream.model.arrays import Floats, Indices, Mask, Vectors
from graphire_stream.model.bundle import Bundle
from graphire_stream.model.calibration import calibrate
from graphire_stream.model.encoder import NetworkEncoder
from graphire_stream.model.encoder_files import EncoderFiles, EncoderSource
from graphire_stream.model.known import KnownIntents
from graphire_stream.model.pair_head import PairHead
from graphire_stream.model.runners import Device, choose_device
from graphire_stream.model.scale import Scale
from graphire_stream.training.labels import Examples

if TYPE_CHECKING:
    from graphire_stream.training.losses import Loss

MIN_INTENTS = 8
"""With fewer, too few can be held out to show that tuning does no harm, so none is done."""

HELD_OUT = 0.2
FIRST_PART = 0.7
SCORED_EXAMPLES = 1500
UNTRAINED_HEAD = PairHead(slope=8, threshold=0.5)

OnProgress = Callable[[int, int], None]
"""Called with the steps done and their total."""


@dataclass(frozen=True)
class Recipe:
    encoder: EncoderSource | None = None
    """Unset for the default bundle's."""
    stack: Literal["cnn", "rnn"] | None = None
    """If set, `encoder` names the word embeddings that go under this stack."""
    loss: Loss = "supervised"
    steps: int | None = None
    seed: int = 0
    device: Device = "auto"


def train(
    examples: Examples,
    default: Bundle,
    recipe: Recipe,
    encoder_folder: Path,
    on_progress: OnProgress = lambda done, total: None,
) -> Bundle:
    """Return the best bundle found. Tuned weights, if they help, are saved in `encoder_folder`."""
    files = _starting_point(recipe, default, encoder_folder)
    known = examples.embed(NetworkEncoder.of(files.source, recipe.device).embed)
    untuned = replace(default, encoder=files.source).knowing(known, prior=not recipe.encoder)

    held_out = _hold_out(known, recipe.seed)
    rows = np.flatnonzero(np.isin(known.labels, held_out))
    rows = rows[:: -(-len(rows) // SCORED_EXAMPLES) or 1]
    trial = known.subset(rows)
    scores = {"untuned": pair_scores(trial.vectors, trial.labels)}
    if recipe.encoder:
        vectors = NetworkEncoder.of(default.encoder, recipe.device).embed(trial.texts)
        scores["default"] = pair_scores(vectors, trial.labels)
    card = {
        "base_encoder": (recipe.encoder or files.source).name,
        "base_revision": files.source.revision,
        "stack": recipe.stack,
        "intents": len(known),
        "examples": len(known.texts),
        "contradictions": examples.contradictions,
        "held_out": [known.names[intent] for intent in held_out],
        "scores": scores,
        "seed": recipe.seed,
        "novelty_model": default.card.get("novelty_model"),
    }
    trainable = np.bincount(known.labels) > 1
    if trainable.sum() < MIN_INTENTS:
        reason = f"tuning needs {MIN_INTENTS} intents that have two examples or more"
        return replace(untuned, card=card | {"not_tuned": reason})

    from graphire_stream.training.finetune import FineTuner  # torch takes seconds to import.

    is_held_out = np.isin(np.arange(len(known)), held_out)
    device = choose_device(recipe.device)
    head = UNTRAINED_HEAD if files.is_stack else untuned.pair_head
    tuner = FineTuner(files, known, head, recipe.loss, device, recipe.seed)
    steps = recipe.steps or tuner.regime.effort * _steps(len(known.texts))
    first_part, done = max(1, round(FIRST_PART * steps)), iter(range(1, steps + 1))
    tuner.train(
        1.0 * (trainable & ~is_held_out), first_part, lambda: on_progress(next(done), steps)
    )

    for blend in tuner.regime.blends:
        with tuner.blended(blend):
            after = replace(trial, vectors=tuner.embed(rows))
        scores["tuned"] = pair_scores(after.vectors, after.labels)
        if files.is_stack or scores["tuned"]["auc"] >= scores["untuned"]["auc"]:
            break
    else:
        return replace(untuned, card=card | {"not_tuned": "tuning made held-out intents worse"})

    if steps > first_part:
        chances = trainable / np.where(is_held_out, is_held_out.sum(), (~is_held_out).sum())
        tuner.train(chances, steps - first_part, lambda: on_progress(next(done), steps))
    with tuner.blended(blend):
        tuner.network.save(encoder_folder)
    source = EncoderSource(name=str(encoder_folder), prefix=files.prefix)
    scale, head = _carry_over(untuned.scale, trial, after), tuner.distance.pair_head()
    # The head has seen only intents that training made tight. It must link an unseen one's too.
    head = PairHead(slope=head.slope, threshold=min(head.threshold, 1 - scale.spread))
    return replace(
        untuned,
        encoder=source,
        known=examples.embed(NetworkEncoder.of(source, recipe.device).embed),
        pair_head=head,
        scale=scale,
        tuned=True,
        card=card | {"loss": recipe.loss, "steps": steps, "blend": blend},
    )


def _starting_point(recipe: Recipe, default: Bundle, encoder_folder: Path) -> EncoderFiles:
    if not recipe.stack or not recipe.encoder:
        return EncoderFiles.fetch(recipe.encoder or default.encoder)
    from graphire_stream.model.stacks.network import StackNetwork

    StackNetwork.start(Path(recipe.encoder.name), recipe.stack, recipe.seed).save(encoder_folder)
    return EncoderFiles.fetch(EncoderSource(name=str(encoder_folder)))


def all_pairs(vectors: Vectors, labels: Indices) -> tuple[Mask, Floats]:
    """For each pair, whether it shares an intent, and its cosine."""
    upper = ~np.tri(len(labels), dtype=bool)
    return (labels[:, None] == labels)[upper], (vectors @ vectors.T)[upper]


def pair_scores(vectors: Vectors, labels: Indices) -> dict[str, float]:
    """How well the cosine tells the pairs that share an intent from all the others."""
    same, cosines = all_pairs(vectors, labels)
    if same.all() or not same.any():
        return {}
    return {
        "auc": round(roc_auc_score(same, cosines), 4),
        "average_precision": round(average_precision_score(same, cosines), 4),
    }


def _steps(examples: int) -> int:
    """Four passes over a small set, and fewer over a large one: more only makes it forget."""
    return round(max(10, min(examples / 16, 3 * sqrt(examples), 600)))


def _hold_out(known: KnownIntents, seed: int) -> Indices:
    """Choose the intents to score on. When nothing will be tuned, that is all of them."""
    eligible = np.flatnonzero(np.bincount(known.labels) > 1)
    if len(eligible) < MIN_INTENTS:
        return eligible
    count = min(max(3, round(HELD_OUT * len(eligible))), 100)
    return np.sort(np.random.default_rng(seed).choice(eligible, count, replace=False))


def _carry_over(untuned: Scale, before: KnownIntents, after: KnownIntents) -> Scale:
    """The scale of unseen intents. Those that were trained on look far tighter.

    The held-out intents are few, so they give only the change that tuning makes.
    """
    old, new = calibrate(before, None), calibrate(after, None)
    if not old or not new:
        return untuned
    scale = {k: v * getattr(new[1], k) / getattr(old[1], k) for k, v in untuned}
    return Scale(**scale | {"spread": min(scale["spread"], 0.95)})
