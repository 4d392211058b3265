"""python -m tests.formats.make: store a small state and bundle in today's formats."""

import shutil
import tempfile
from pathlib import Path

from graphire_stream import Graphire
from graphire_stream.contracts.commands import Accept
from graphire_stream.model import bundle_files
from graphire_stream.store import store
from tests.support import sample
from tests.support.processes import graphire

INTENTS = ("cancel_order", "track_order", "update_card", "reset_password")

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "sample"
        rows = [row._asdict() for row in sample.known() if row.intent in INTENTS]
        graphire(
            "train",
            sample.write_json_lines(Path(scratch) / "known.jsonl", rows),
            "--out",
            folder / "bundle",
        )
        with Graphire(model=folder / "bundle", state=folder / "state") as api:
            api.ingest(
                row for row in sample.traffic() if row["intent"] in (*INTENTS[:2], "tip_driver")
            )
            api.flush()
            api.decide(api.intents()[0].intent_id, Accept(name="tipping"))
        for log in folder.rglob("LOG*"):
            log.unlink()
        name = f"state-{store.FORMAT}-bundle-{bundle_files.FORMAT}"
        shutil.make_archive(str(Path(__file__).with_name(name)), "zip", folder)
