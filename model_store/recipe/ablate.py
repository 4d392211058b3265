"""python -m model_store.recipe.ablate WORK: what each measure is worth, after `fit` has run there.

For each public set, a model is fitted without it. A measure's worth is how much the log loss of
"new or not" rises on those sets when the measure is withheld from the model.
"""

import pickle
import sys
from pathlib import Path

import numpy as np

from graphire_stream.cli.terminal import print_table
from graphire_stream.model.arrays import Floats
from graphire_stream.model.novelty import NoveltyModel, Verdict
from graphire_stream.training.novelty import Lessons, fit_novelty
from model_store.recipe.fit import LESSONS
from model_store.recipe.worlds import PUBLIC


def worth(model: NoveltyModel, lessons: list[Lessons]) -> dict[str, float]:
    evidence = np.concatenate([each.columns(model.features) for each in lessons])
    is_new = np.concatenate([each.verdicts for each in lessons]) == Verdict.NEW
    weights = np.concatenate([each.weights for each in lessons])

    def loss(table: Floats) -> float:
        p_new = model(table)[:, Verdict.NEW]
        return float(np.average(-np.log(np.where(is_new, p_new, 1 - p_new) + 1e-3), None, weights))

    whole, names = loss(evidence), np.array(model.features)
    return {
        name: loss(np.where(names == name, np.nan, evidence)) - whole for name in model.features
    }


def main(work: Path) -> None:
    lessons: dict[str, list[Lessons]] = pickle.loads((work / LESSONS).read_bytes())  # noqa: S301
    found = [
        worth(fit_novelty([x for n in lessons if n != name for x in lessons[n]]), lessons[name])
        for name in PUBLIC
    ]
    means = {name: float(np.mean([each[name] for each in found])) for name in found[0]}
    ranked = sorted(means, key=means.__getitem__, reverse=True)
    print_table([{"measure": name, "thousandths": 1000 * means[name]} for name in ranked])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
