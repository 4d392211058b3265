"""A bundle: everything that discovery has learned beforehand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from graphire_stream.model.arrays import Vectors
from graphire_stream.model.calibration import calibrate
from graphire_stream.model.checkpoint import EncoderSource
from graphire_stream.model.known import KnownIntents
from graphire_stream.model.novelty import NoveltyModel
from graphire_stream.model.pair_head import PairHead
from graphire_stream.model.scale import Scale

Embed = Callable[[Sequence[str]], Vectors]


@dataclass(frozen=True)
class Bundle:
    encoder: EncoderSource
    pair_head: PairHead
    scale: Scale
    novelty: NoveltyModel
    known: KnownIntents
    tuned: bool = False
    """Whether the encoder was fine-tuned on the known intents."""
    card: dict[str, Any] = field(default_factory=dict)
    """What it was trained on, and how it scored."""

    def knowing(self, known: KnownIntents, *, prior: bool = True) -> Self:
        """This bundle, calibrated to a team's known intents.

        A tuned encoder keeps its calibration, which came from intents that it had not seen.
        """
        fitted = None if self.tuned else calibrate(known, self.scale if prior else None)
        pair_head, scale = fitted or (self.pair_head, self.scale)
        return replace(self, known=known, pair_head=pair_head, scale=scale)
