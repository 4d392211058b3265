"""Learn from unlabelled traffic too: discover its intents, and train on them beside the known."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from graphire_stream.discovery.intents import CORE_SHARE
from graphire_stream.discovery.judge import Judge
from graphire_stream.model.bundle import Bundle
from graphire_stream.model.encoder import Encoder
from graphire_stream.training.episodes import Episode
from graphire_stream.training.labels import MAX_EXAMPLES, Examples
from graphire_stream.training.scenarios import Line
from graphire_stream.training.transfer import OnProgress, Recipe, train


def self_train(
    examples: Examples,
    traffic: Sequence[str],
    default: Bundle,
    recipe: Recipe,
    encoder_folder: Path,
    on_progress: OnProgress = lambda done, total: None,
) -> Bundle:
    """The bundle knows the labelled intents alone, so those in the traffic are still announced."""
    with tempfile.TemporaryDirectory() as scratch:
        first = train(examples, default, recipe, Path(scratch), on_progress)
        vectors = Encoder.of(first.encoder, recipe.device).embed(traffic)
    episode = Episode(first, [Line(text, "", "noise") for text in traffic], vectors)
    space = episode.play(Judge(first, 0.5))[0].space

    names = [*first.known.names, *(f"novel {d.intent.intent_id}" for d in space.dossiers)]
    widened = dict(examples.by_intent)
    for intent, name in enumerate(names):
        rows = space.centres.members(intent)
        fits = space.centres.fit(rows)
        core = (-fits).argsort()[: round(CORE_SHARE * len(rows))]
        sure = sorted(rows[core[fits[core] >= first.scale.reach]].tolist())
        texts = [*widened.get(name, []), *(space.graph.quotes[row][1] for row in sure)]
        if texts:
            widened[name] = list(dict.fromkeys(texts))[:MAX_EXAMPLES]

    second = train(
        replace(examples, by_intent=widened), default, recipe, encoder_folder, on_progress
    )
    known = examples.embed(Encoder.of(second.encoder, recipe.device).embed)
    counts = {"intents": len(known), "examples": len(known.texts), "traffic": len(traffic)}
    # The second training's held-out intents have the first one's labels, which would flatter it.
    scored = {name: first.card[name] for name in ("held_out", "scores")}
    return replace(second, known=known, card=second.card | counts | scored)
