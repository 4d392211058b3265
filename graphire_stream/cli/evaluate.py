"""`graphire evaluate`."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from graphire_stream.cli import options, terminal
from graphire_stream.cli.train import LOSS, recipe_options, training
from graphire_stream.contracts.settings import Settings

SEVERAL = click.IntRange(2)

shared_options = options.together(
    click.argument("path", metavar="LABELLED", type=options.PATH),
    click.option("--json", "as_json", is_flag=True, help="Print JSON Lines, not a table."),
    recipe_options,
    options.with_settings(
        "model", "sensitivity", "device", "precision", *options.LABELLED, *options.CONVERSATIONS
    ),
)
paper_options = options.together(
    click.option("--train-intents", type=SEVERAL, default=27),
    click.option("--test-intents", type=SEVERAL, default=20),
    click.option("--examples", type=SEVERAL, default=50, help="Of each intent."),
    click.option("--baseline", default="google-bert/bert-base-uncased", help="Or none."),
    shared_options,
)


@click.group()
def evaluate() -> None:
    """Measure what to expect, on your own labelled data."""


@evaluate.command()
@click.option("--train", "tune", is_flag=True, help="Fine-tune on the known intents first.")
@click.option("--runs", type=click.IntRange(1), default=1, help="Seeds to average.")
@click.option("--known-ratio", type=click.FloatRange(0, 1), help="0.75, or 0.6 for conversations.")
@click.option("--drop-oos", is_flag=True, help="Leave out the out-of-scope rows.")
@click.option("--label-split", help="Take the known examples from this value of `split` alone.")
@shared_options
def stream(
    settings: Settings, path: Path, *, tune: bool, runs: int, as_json: bool, **rest: Any
) -> None:
    """Hide some intents, stream the rest, and score the alerts.

    With a `conversation` column, whole conversations are streamed. Label their turns that ask for
    nothing `chatter`.
    """
    from graphire_stream.evaluation.stream import evaluate_seed, means
    from graphire_stream.files.labelled import read_labelled
    from graphire_stream.training.scenarios import usual_plan

    rows = read_labelled(path, settings)
    given = {name: rest.pop(name) for name in ("known_ratio", "drop_oos", "label_split")}
    plan = replace(usual_plan(rows), **{k: v for k, v in given.items() if v is not None})
    with training(settings, **rest) as trainer:
        seeds = range(trainer.recipe.seed, trainer.recipe.seed + runs)
        results = {f"seed {s}": evaluate_seed(trainer, rows, plan, s, tune=tune) for s in seeds}
    mean = means(list(results.values()))
    results |= {"mean": mean} if runs > 1 else {}
    by_run = [{"run": run, **figures} for run, figures in results.items()]
    by_figure = [{"figure": n, **{run: r.get(n) for run, r in results.items()}} for n in mean]
    _print(by_run if as_json else by_figure, as_json=as_json)


@evaluate.command()
@click.option("--loss", "losses", type=LOSS, multiple=True, default=LOSS.choices)
@paper_options
def pairs(settings: Settings, losses: Sequence[str], **rest: Any) -> None:
    """The paper's Table 3: predict which pairs share an intent."""
    from graphire_stream.evaluation.pairs import pair_rows

    _run_paper(settings, partial(pair_rows, losses=losses), **rest)


@evaluate.command()
@paper_options
def clusters(settings: Settings, **rest: Any) -> None:
    """The paper's Table 4: group utterances of unseen intents."""
    from graphire_stream.evaluation.clusters import cluster_rows

    _run_paper(settings, cluster_rows, **rest)


def _run_paper(
    settings: Settings, table: Any, path: Path, baseline: str, *, as_json: bool, **rest: Any
) -> None:
    from graphire_stream.evaluation.paper import Sizes, baselines, splits
    from graphire_stream.files.labelled import read_labelled

    sizes = Sizes(*(rest.pop(name) for name in Sizes._fields))
    tasks = splits(read_labelled(path, settings), sizes, rest["seed"])
    with training(settings, **rest) as trainer:
        untrained = baselines(trainer, baseline)
        rows = [
            {"task": task, **row}
            for task, split in tasks.items()
            for row in table(trainer, untrained, split)
        ]
    _print(rows, as_json=as_json)


def _print(rows: Sequence[dict[str, Any]], *, as_json: bool) -> None:
    if as_json:
        click.echo("\n".join(map(json.dumps, rows)))
    else:
        terminal.print_table(rows)
