"""`graphire train`."""

import shutil
import tempfile
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from graphire_stream.cli import options, terminal
from graphire_stream.contracts.errors import InputError
from graphire_stream.contracts.settings import Settings

if TYPE_CHECKING:
    from graphire_stream.model.bundle import Bundle
    from graphire_stream.training.labels import Examples
    from graphire_stream.training.transfer import Recipe

TRAFFIC_TEXTS = 50_000


def recipe_options(function: options.Function) -> options.Function:
    decorators: list[Callable[[options.Function], options.Function]] = [
        click.option("--encoder", help="A Hugging Face sentence encoder, or a folder with one."),
        click.option(
            "--stack",
            type=click.Choice(["cnn", "rnn"]),
            help="Train this on the GloVe file or ELMo folder that --encoder names.",
        ),
        click.option("--prefix", help="Put before each text, if the encoder's files do not say."),
        click.option("--steps", type=click.IntRange(1), help="By default, by the amount of data."),
        click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True),
    ]
    for decorator in reversed(decorators):
        function = decorator(function)
    return function


def make_recipe(
    settings: Settings, encoder: str | None, prefix: str | None, **rest: Any
) -> "Recipe":
    from graphire_stream.model.checkpoint import EncoderSource
    from graphire_stream.training.transfer import Recipe

    if (prefix is not None or rest["stack"]) and not encoder:
        raise InputError("--prefix and --stack need --encoder.")
    source = EncoderSource(name=encoder, prefix=prefix) if encoder else None
    return Recipe(source, device=settings.device, **rest)


def train_with_progress(
    examples: "Examples",
    settings: Settings,
    recipe: "Recipe",
    folder: Path,
    traffic: Sequence[str] = (),
) -> "Bundle":
    from graphire_stream.model.bundle_files import load_bundle
    from graphire_stream.training.self_training import self_train
    from graphire_stream.training.transfer import train

    start = load_bundle(settings.model)
    if start.tuned:
        raise InputError(f"{settings.model} is tuned already. Train afresh, on all your examples.")
    with terminal.progress() as bar:
        task = bar.add_task("Training", total=None)

        def show(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)

        if traffic:
            return self_train(examples, traffic, start, recipe, folder, show)
        return train(examples, start, recipe, folder, show)


@click.command()
@click.argument("paths", metavar="KNOWN...", nargs=-1, required=True, type=options.PATH)
@click.option("--out", required=True, type=options.PATH, help="The bundle's folder.")
@click.option(
    "--loss", type=click.Choice(["supervised", "margin"]), default="supervised", show_default=True
)
@click.option(
    "--traffic", multiple=True, type=options.INPUT, help="Unlabelled utterances to learn from too."
)
@recipe_options
@options.with_settings("model", "device", *options.LABELLED)
def train(
    settings: Settings, paths: list[Path], out: Path, traffic: list[Path], **chosen: Any
) -> None:
    """Fine-tune the encoder on your known intents, and write a bundle.

    KNOWN is a table of texts and intents, or an export from Rasa, Dialogflow, Lex or Watson.
    """
    from graphire_stream.files.labelled import read_labelled
    from graphire_stream.model.bundle_files import ENCODER_FOLDER, is_bundle_file, save_bundle
    from graphire_stream.training.labels import Examples

    if out.exists() and not (out.is_dir() and all(map(is_bundle_file, out.iterdir()))):
        raise InputError(f"{out} holds something else than a bundle. Name a new folder.")
    examples = Examples.prepare(row for path in paths for row in read_labelled(path, settings))
    unlabelled, out = _latest_texts(traffic, settings), out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".training-", dir=out.parent) as scratch:
        draft = Path(scratch) / "bundle"
        bundle = train_with_progress(
            examples, settings, make_recipe(settings, **chosen), draft / ENCODER_FOLDER, unlabelled
        )
        local = Path(bundle.encoder.name).expanduser()
        if local.is_dir() and not (draft / ENCODER_FOLDER).exists():
            shutil.copytree(
                local,
                draft / ENCODER_FOLDER,
                ignore=shutil.ignore_patterns(".*", "*.bin", "*.py", "onnx"),
            )
        save_bundle(bundle, draft)
        if out.exists():
            out.rename(Path(scratch) / "replaced")
        draft.rename(out)
    _report(bundle.card, out)


def _latest_texts(paths: Sequence[Path], settings: Settings) -> list[str]:
    from graphire_stream.files.problems import Problems
    from graphire_stream.files.traffic import read_file

    problems = Problems()
    texts = (arrival.text for path in paths for _, arrival in read_file(path, settings, problems))
    latest = list(dict.fromkeys(deque(texts, maxlen=TRAFFIC_TEXTS)))
    terminal.print_problems(problems.count, problems.first)
    return latest


def _report(card: dict[str, Any], out: Path) -> None:
    click.echo(f"{card['examples']:,} examples of {card['intents']:,} intents.")
    if card["contradictions"]:
        click.echo(
            f"{card['contradictions']:,} texts had several labels. Ties among those were left out."
        )
    scores = {name: figures for name, figures in card["scores"].items() if figures}
    if scores:
        click.echo(f"Pairs from {len(card['held_out'])} held-out intents:")
        terminal.print_table([{"encoder": name, **figures} for name, figures in scores.items()])
    if reason := card.get("not_tuned"):
        click.echo(f"The encoder is calibrated but left untuned: {reason}.")
    ours = scores.get("untuned" if reason else "tuned")
    if ours and ours["auc"] < scores.get("default", ours)["auc"]:
        click.echo("The default encoder does better on these intents. Train without --encoder.")
    click.echo(f"Wrote {out}. Use it with --model.")
