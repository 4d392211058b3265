"""What the siamese network learns from: the pairs within one batch of labelled utterances."""

from typing import Literal

import torch
from torch import Tensor, nn

from graphire_stream.model.calibration import NEGATIVES_PER_POSITIVE
from graphire_stream.model.pair_head import PairHead

Loss = Literal["supervised", "margin"]

TEMPERATURE = 0.1
MARGIN = 1.0
MARGIN_WEIGHT = 8.0
"""Brings equation 1 to the size of the supervised loss, so that one recipe serves both."""


class Distance(nn.Module):
    """The paper's D_w: a learned map from a cosine to a distance between zero and one."""

    def __init__(self, start: PairHead) -> None:
        super().__init__()
        self.slope = nn.Parameter(torch.tensor(start.slope))
        self.threshold = nn.Parameter(torch.tensor(start.threshold))

    def forward(self, cosines: Tensor) -> Tensor:
        return torch.sigmoid(self.slope * (self.threshold - cosines))

    def pair_head(self) -> PairHead:
        return PairHead(slope=self.slope.item(), threshold=self.threshold.item())


def batch_loss(kind: Loss, vectors: Tensor, labels: Tensor, distance: Distance) -> Tensor:
    """The margin loss trains encoder and head. The supervised one takes over the encoder's part."""
    cosines, same = vectors @ vectors.T, labels[:, None] == labels
    if kind == "margin":
        return MARGIN_WEIGHT * margin_loss(distance(cosines), same)
    return supervised_contrastive_loss(cosines, same) + margin_loss(
        distance(cosines.detach()), same
    )


def margin_loss(distances: Tensor, same: Tensor) -> Tensor:
    """Equation 1 of the paper, over the matching pairs and twice as many random others."""
    upper = torch.ones_like(same).triu(1)
    positives, negatives = distances[same & upper], distances[~same & upper]
    negatives = negatives[torch.randperm(len(negatives))[: NEGATIVES_PER_POSITIVE * len(positives)]]
    return torch.cat([positives, (MARGIN - negatives).clamp(min=0)]).square().mean()


def supervised_contrastive_loss(cosines: Tensor, same: Tensor) -> Tensor:
    """Each utterance must pick out its own intent's from all the others in the batch."""
    itself = torch.eye(len(same), dtype=torch.bool, device=same.device)
    choices = (cosines / TEMPERATURE).masked_fill(itself, -1e4).log_softmax(dim=1)
    return -choices[same & ~itself].mean()
