"""The list of commands, and the one place where an error becomes a line and an exit status."""

import atexit
import gc
import io
import os
import sys

import click

from graphire_stream.cli import (
    alert,
    discover,
    evaluate,
    explore,
    export,
    intents,
    service,
    state,
    train,
)
from graphire_stream.cli.signals import exit_on_sigterm
from graphire_stream.cli.terminal import printable
from graphire_stream.contracts.errors import GraphireError


@click.group(
    context_settings={
        "help_option_names": ["-h", "--help"],
        "max_content_width": 100,
        "show_default": True,
    }
)
@click.version_option(package_name="graphire-stream")
def graphire() -> None:
    """Find what users have started asking for that your assistant cannot handle yet."""


for command in (
    discover.demo,
    discover.discover,
    train.train,
    service.serve,
    service.backfill,
    service.tail,
    alert.alert,
    service.review,
    intents.intents,
    explore.coverage,
    explore.watchlist,
    explore.search,
    export.export,
    evaluate.evaluate,
    state.state,
):
    graphire.add_command(command)


def _skip_last_collection() -> None:
    """It would delay each exit. But Triton, which torch may load, lists what is left as leaks."""
    if "triton" not in sys.modules:
        gc.freeze()


def main() -> None:
    # The encoder has a thread on each core. Threads within BLAS and FAISS would only spin there.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # Utterances make many objects, and next to no cycles.
    atexit.register(_skip_last_collection)
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    exit_on_sigterm()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A terminal may lack some of the users' letters.
    try:
        graphire(prog_name="graphire")
    except (GraphireError, OSError) as error:
        filename = getattr(error, "filename", None)
        message = (
            f"{filename}: {error.strerror}."
            if isinstance(error, OSError) and filename
            else str(error)
        )
        click.echo(f"Error: {printable(message)}", err=True)
        sys.exit(1)
