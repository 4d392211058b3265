"""Move one stored space to the bundle that the settings name, in one commit."""

from contextlib import closing
from dataclasses import replace

from graphire_stream.discovery.covering import fold_covered
from graphire_stream.discovery.intents import NovelIntents
from graphire_stream.discovery.migration import migrate
from graphire_stream.pipeline.models import Models
from graphire_stream.store.store import Store


def migrate_space(name: str, store: Store, models: Models) -> None:
    with closing(store.database):
        if (stored := store.load(name)) is None:
            return
        space, embedder = stored[0], models.embedder(name)
        known = replace(space.known, vectors=embedder.embed(space.known.texts))
        bundle = models.bundle(name, known)
        migrate(space, bundle, embedder.embed)
        store.stage_bundle(bundle, embedder.encoder.fingerprint)
        intents = NovelIntents(space, bundle.pair_head)
        store.commit(space, list(fold_covered(intents, bundle, known)))
