"""The paper's Table 3: does a model tell pairs that share an intent from pairs that do not?"""

from collections.abc import Iterator, Sequence

import numpy as np
from sklearn import metrics

from graphire_stream.evaluation.paper import Row, Split
from graphire_stream.model.bundle import Embed
from graphire_stream.model.known import KnownIntents
from graphire_stream.training.trainer import Trainer
from graphire_stream.training.transfer import all_pairs


def pair_rows(
    trainer: Trainer, baselines: dict[str, Embed], split: Split, losses: Sequence[str]
) -> Iterator[Row]:
    for name, embed in baselines.items():
        threshold = best_threshold(split.train.embed(embed))
        yield {"model": f"cosine, {name}", **score_pairs(split.test.embed(embed), threshold)}
    for loss in losses:
        bundle, embed = trainer.try_out(split.train, loss=loss)
        name = f"siamese, {loss} loss" if bundle.tuned else f"siamese, {loss} loss (left untuned)"
        yield {"model": name, **score_pairs(split.test.embed(embed), bundle.pair_head.threshold)}


def best_threshold(train: KnownIntents) -> float:
    """The baseline's cosine threshold: the one with the best F1 on the training pairs."""
    precision, recall, thresholds = metrics.precision_recall_curve(
        *all_pairs(train.vectors, train.labels)
    )
    return float(
        thresholds[np.argmax((precision * recall / np.maximum(precision + recall, 1e-9))[:-1])]
    )


def score_pairs(test: KnownIntents, threshold: float) -> dict[str, float]:
    """Over every pair of test utterances, with no sampling."""
    same, cosines = all_pairs(test.vectors, test.labels)
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        same, cosines > threshold, average="binary", zero_division=0
    )
    return {
        "precision": precision,
        "recall": recall,
        "f1": f1,
        "auc": metrics.roc_auc_score(same, cosines),
    }
