"""`graphire evaluate`."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from graphire_stream.cli import options, terminal
from graphire_stream.cli.train import make_recipe, recipe_options, train_with_progress
from graphire_stream.contracts.errors import InputError
from graphire_stream.contracts.settings import Settings

if TYPE_CHECKING:
    from graphire_stream.evaluation.paper import Split
    from graphire_stream.model.bundle import Bundle, Embed
    from graphire_stream.model.checkpoint import EncoderSource
    from graphire_stream.training.labels import Examples
    from graphire_stream.training.transfer import Recipe

Row = dict[str, Any]

labelled = click.argument("path", metavar="LABELLED", type=options.PATH)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines, not a table.")


@click.group()
def evaluate() -> None:
    """Measure what to expect, on your own labelled data."""


@evaluate.command()
@labelled
@click.option("--train", "tune", is_flag=True, help="Fine-tune on the known intents first.")
@click.option(
    "--runs", type=click.IntRange(1), default=1, show_default=True, help="Seeds to average."
)
@click.option("--known-ratio", type=click.FloatRange(0, 1), default=0.75, show_default=True)
@click.option("--drop-oos", is_flag=True, help="Leave out the out-of-scope rows.")
@click.option("--label-split", help="Take the known examples from this value of `split` alone.")
@as_json
@recipe_options
@options.with_settings("model", "sensitivity", "device", "precision", *options.LABELLED)
def stream(
    settings: Settings, path: Path, *, tune: bool, runs: int, as_json: bool, **chosen: Any
) -> None:
    """Hide some intents, stream the rest, and score the alerts."""
    from graphire_stream.evaluation.stream import evaluate_stream, means
    from graphire_stream.files.labelled import read_labelled
    from graphire_stream.model.bundle_files import load_bundle
    from graphire_stream.model.known import KnownIntents
    from graphire_stream.training.episodes import Episode
    from graphire_stream.training.labels import Examples
    from graphire_stream.training.scenarios import Plan, build_scenario

    plan = Plan(**{name: chosen.pop(name) for name in ("known_ratio", "drop_oos", "label_split")})
    rows, recipe, results = read_labelled(path, settings), make_recipe(settings, **chosen), {}
    start = load_bundle(settings.model)
    if start.tuned:
        raise InputError(
            f"{settings.model} was tuned on intents that may be hidden here. Use --train."
        )
    start = replace(start, known=KnownIntents.none(start.known.vectors.shape[1]))
    for seed in range(recipe.seed, recipe.seed + runs):
        scenario = build_scenario(rows, plan, seed)
        if not scenario.traffic:
            raise InputError(f"{path} has too few examples to make traffic of.")
        if scenario.known and (tune or recipe.encoder):
            bundle, embed = _trained(Examples.prepare(scenario.known), settings, recipe)
        else:
            bundle, embed = start, _embed(start.encoder, settings)
        with terminal.notes.status(f"Streaming seed {seed}"):
            figures = evaluate_stream(Episode.of(scenario, bundle, embed), settings.sensitivity)
        results[str(seed)] = figures
    if runs > 1:
        results["mean"] = means(list(results.values()))
    if as_json:
        _print([{"seed": seed, **figures} for seed, figures in results.items()], as_json=True)
    else:
        columns = {f"seed {seed}" if seed.isdecimal() else seed: r for seed, r in results.items()}
        terminal.print_table(
            [{"figure": name, **{k: r.get(name) for k, r in columns.items()}} for name in figures]
        )


def paper_options(function: options.Function) -> options.Function:
    for decorator in (
        options.with_settings("device", "precision", *options.LABELLED),
        recipe_options,
        as_json,
        click.option(
            "--baseline",
            default="google-bert/bert-base-uncased",
            show_default=True,
            help="An encoder, or none.",
        ),
        click.option(
            "--examples",
            type=click.IntRange(2),
            default=50,
            show_default=True,
            help="Of each intent.",
        ),
        click.option("--test-intents", type=click.IntRange(2), default=20, show_default=True),
        click.option("--train-intents", type=click.IntRange(2), default=27, show_default=True),
        labelled,
    ):
        function = decorator(function)
    return function


@evaluate.command()
@click.option(
    "--loss",
    "losses",
    type=click.Choice(["supervised", "margin"]),
    multiple=True,
    help="Both, by default.",
)
@paper_options
def pairs(
    settings: Settings, baseline: str, losses: Sequence[str], *, as_json: bool, **chosen: Any
) -> None:
    """The paper's Table 3: predict which pairs share an intent."""
    from graphire_stream.evaluation.pairs import best_threshold, score_pairs

    splits, rows = list(_splits(settings, chosen)), []
    recipe = make_recipe(settings, **chosen)
    untuned = _baselines("cosine", baseline, settings, recipe)
    for task, split in splits:
        for name, embed in untuned.items():
            scores = score_pairs(split.test.embed(embed), best_threshold(split.train.embed(embed)))
            rows.append({"task": task, "model": name, **scores})
        for loss in losses or ("margin", "supervised"):
            bundle, embed = _trained(split.train, settings, replace(recipe, loss=loss))  # type: ignore[arg-type]
            name = f"siamese, {loss} loss{'' if bundle.tuned else ' (left untuned)'}"
            rows.append(
                {
                    "task": task,
                    "model": name,
                    **score_pairs(split.test.embed(embed), bundle.pair_head.threshold),
                }
            )
    _print(rows, as_json=as_json)


@evaluate.command()
@paper_options
def clusters(settings: Settings, baseline: str, *, as_json: bool, **chosen: Any) -> None:
    """The paper's Table 4: group utterances of unseen intents."""
    from graphire_stream.evaluation import clusters

    splits, rows = list(_splits(settings, chosen)), []
    recipe = make_recipe(settings, **chosen)
    untuned = _baselines("k-means", baseline, settings, recipe)
    for task, split in splits:
        groupings = {}
        for name, embed in untuned.items():
            test = split.test.embed(embed)
            groupings[name] = clusters.kmeans(test.vectors, len(test), recipe.seed)
        bundle, embed = _trained(split.train, settings, replace(recipe, loss="margin"))
        groups, whole = clusters.paper_cliques(
            split.test.embed(embed).vectors, bundle.pair_head, recipe.seed
        )
        groupings["the paper's cliques" + " (cut short)" * (not whole)] = groups
        bundle, embed = _trained(split.train, settings, recipe)
        test = split.test.embed(embed)
        groupings["our engine"] = clusters.engine_groups(test, bundle, recipe.seed)
        rows += [
            {
                "task": task,
                "model": name,
                "min_size": size,
                **clusters.score_groups(test.labels, groups, size),
            }
            for name, groups in groupings.items()
            for size in (clusters.MINIMUM_SIZES[:1] if name in untuned else clusters.MINIMUM_SIZES)
        ]
    _print(rows, as_json=as_json)


def _splits(settings: Settings, chosen: dict[str, Any]) -> Iterator[tuple[str, "Split"]]:
    """Takes the options that it uses out of `chosen`."""
    from graphire_stream.evaluation.paper import split_intents, tasks_of
    from graphire_stream.files.labelled import read_labelled

    rows = read_labelled(chosen.pop("path"), settings)
    sizes = [chosen.pop(name) for name in ("train_intents", "test_intents", "examples")]
    for task in tasks_of(rows):
        yield task, split_intents(rows, task, sizes[0], sizes[1], sizes[2], chosen["seed"])


def _baselines(
    method: str, baseline: str, settings: Settings, recipe: "Recipe"
) -> dict[str, "Embed"]:
    """The paper's baseline, unless it is named as none, and our encoder before its training."""
    from graphire_stream.model.bundle_files import load_bundle
    from graphire_stream.model.checkpoint import EncoderSource

    embeds, exact = {}, settings.model_copy(update={"precision": "fp32"})
    if baseline != "none":
        embeds[f"{method}, baseline"] = _embed(EncoderSource(name=baseline), exact)
    if not recipe.stack:
        embeds[f"{method}, untuned"] = _embed(recipe.encoder or load_bundle().encoder, settings)
    return embeds


def _embed(source: "EncoderSource", settings: Settings) -> "Embed":
    from graphire_stream.model.checkpoint import Checkpoint
    from graphire_stream.model.encoder import Encoder

    return Encoder(Checkpoint.fetch(source), settings.device, settings.precision).embed


def _trained(
    examples: "Examples", settings: Settings, recipe: "Recipe"
) -> tuple["Bundle", "Embed"]:
    with tempfile.TemporaryDirectory() as folder:
        bundle = train_with_progress(examples, settings, recipe, Path(folder))
        return bundle, _embed(bundle.encoder, settings)


def _print(rows: Sequence[Row], *, as_json: bool) -> None:
    if as_json:
        click.echo("\n".join(map(json.dumps, rows)))
    else:
        terminal.print_table(rows)
