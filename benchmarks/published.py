"""python -m benchmarks.published DATA WORK: the intent-discovery papers' batch protocol.

Three quarters of the intents are known, a tenth of their training rows are labelled, and the other
training rows are unlabelled. The test rows are then grouped. We are not told how many intents
there are.
"""

import random
from collections import defaultdict

from sklearn import metrics

from benchmarks.runs import Run, parser, read_set, unfitted_on
from graphire_stream import Graphire
from graphire_stream.cli.terminal import print_table
from graphire_stream.evaluation.stream import matched_accuracy
from graphire_stream.training.scenarios import Labelled, Line, Scenario

SPLITS = {"clinc": "clinc150", "banking": "banking77"}


def scenario_of(rows: list[Labelled], seed: int) -> Scenario:
    rng, by_intent = random.Random(seed), defaultdict(list)
    for row in rows:
        if row.split == "train":
            by_intent[row.intent].append(row)
    intents = rng.sample(sorted(by_intent), round(0.75 * len(by_intent)))
    known = [
        row for i in intents for row in rng.sample(by_intent[i], round(0.1 * len(by_intent[i])))
    ]
    rest = sorted({row for group in by_intent.values() for row in group} - set(known))
    return Scenario(
        known, [Line(row.text, row.intent, "noise") for row in rng.sample(rest, len(rest))]
    )


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--seed", type=int, default=1)
    given, table = options.parse_args(), []
    for name, public in SPLITS.items():
        rows = read_set(given.data / "published-splits", name)
        run = Run(
            given.work / f"published-{name}-{given.seed}", scenario_of(rows, given.seed)
        ).write()
        bundle = run.train(unfitted_on(public), "--traffic", run.folder / "traffic.jsonl")
        test = [row for row in rows if row.split == "test"]
        with Graphire(model=bundle) as graphire:
            graphire.ingest(line.text for line in run.scenario.traffic)
            graphire.flush()
            groups = [
                a.intent or f"alone {n}"
                for n, a in enumerate(graphire.assign(row.text for row in test))
            ]
            found = len(graphire.intents())
        truth = [row.intent for row in test]
        table.append(
            {
                "set": public,
                "novel intents": len(set(truth) - {row.intent for row in run.scenario.known}),
                "found": found,
                "NMI": 100 * metrics.normalized_mutual_info_score(truth, groups),
                "ARI": 100 * metrics.adjusted_rand_score(truth, groups),
                "ACC": 100 * matched_accuracy(truth, groups),
            }
        )
    print_table(table)
