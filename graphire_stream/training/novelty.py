"""Fit the novelty model to the lessons of replayed episodes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import nan
from typing import Self

import numpy as np
import torch
from torch import nn

from graphire_stream.model.arrays import Floats, Indices
from graphire_stream.model.novelty import NoveltyModel, Verdict, standardise
from graphire_stream.training.episodes import Lesson

MEMBERS, HIDDEN = 4, 48
STEPS, BATCH = 3000, 512
DECAY, JITTER = 0.6, 0.2
"""Weight decay, and noise on the evidence. Chosen by the loss on a set that was left out."""


@dataclass(frozen=True)
class Lessons:
    """One episode's lessons, as arrays."""

    features: list[str]
    evidence: Floats
    verdicts: Indices
    weights: Floats

    @classmethod
    def of(cls, lessons: Sequence[Lesson]) -> Self:
        features = sorted({name for lesson in lessons for name in lesson.evidence})
        evidence = [[lesson.evidence.get(name, nan) for name in features] for lesson in lessons]
        # An intent that is looked at a hundred times must not count as a hundred intents.
        looks = Counter((lesson.intent, lesson.verdict) for lesson in lessons)
        return cls(
            features,
            np.array(evidence, np.float32).reshape(len(lessons), len(features)),
            np.array([lesson.verdict for lesson in lessons], np.int64),
            np.array([looks[lesson.intent, lesson.verdict] ** -0.5 for lesson in lessons]),
        )

    def columns(self, features: list[str]) -> Floats:
        table = np.full((len(self.evidence), len(features)), nan, np.float32)
        table[:, [features.index(name) for name in self.features]] = self.evidence
        return table


def fit_novelty(episodes: Sequence[Lessons], seed: int = 0) -> NoveltyModel:
    """Train a few small networks side by side, and store them as one."""
    features = sorted({name for lessons in episodes for name in lessons.features})
    evidence = np.concatenate([lessons.columns(features) for lessons in episodes])
    mean, deviation = np.nanmean(evidence, axis=0), np.nanstd(evidence, axis=0) + 1e-3
    inputs = torch.from_numpy(standardise(evidence, mean, deviation))
    verdicts = torch.from_numpy(np.concatenate([lessons.verdicts for lessons in episodes]))
    weights = torch.from_numpy(np.concatenate([lessons.weights for lessons in episodes]))

    torch.manual_seed(seed)
    hidden = nn.Linear(len(features), MEMBERS * HIDDEN)
    outputs = [nn.Linear(HIDDEN, len(Verdict)) for _ in range(MEMBERS)]
    parameters = nn.ModuleList([hidden, *outputs]).parameters()
    optimiser = torch.optim.AdamW(parameters, weight_decay=DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=STEPS)
    for batch in torch.multinomial(weights, STEPS * BATCH, replacement=True).view(STEPS, BATCH):
        noisy = inputs[batch] + JITTER * torch.randn(BATCH, len(features))
        parts = hidden(noisy).relu().split(HIDDEN, dim=1)
        logits = torch.cat([output(part) for output, part in zip(outputs, parts, strict=True)])
        loss = nn.functional.cross_entropy(logits, verdicts[batch].repeat(MEMBERS))
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()

    with torch.no_grad():
        return NoveltyModel(
            features,
            mean,
            deviation,
            hidden_weights=hidden.weight.T.contiguous().numpy(),
            hidden_bias=hidden.bias.numpy(),
            output_weights=torch.cat([o.weight.T for o in outputs]).numpy() / MEMBERS,
            output_bias=torch.stack([o.bias for o in outputs]).mean(0).numpy(),
        )
