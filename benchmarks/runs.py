"""One scenario as a folder of files, run through the real command and scored from its output."""

import argparse
import csv
import json
import subprocess
import sys
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from graphire_stream.contracts.events import EventType
from graphire_stream.contracts.settings import Settings
from graphire_stream.discovery.assignment import Assignment
from graphire_stream.evaluation.stream import Alert, Figures, score_alerts, score_grouping
from graphire_stream.files.labelled import read_labelled
from graphire_stream.training.episodes import SPACING, START
from graphire_stream.training.scenarios import Labelled, Scenario

SETS = ("clinc150", "banking77", "hwu64")
SEEDS = (1, 2, 3)
STORE = Path(__file__).parents[1] / "model_store"
GRAPHIRE = [sys.executable, "-m", "graphire_stream"]


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("data", type=Path, help="the folder with the public sets")
    arguments.add_argument("work", type=Path, help="a folder for the runs' files")
    return arguments


def read_set(data: Path, name: str) -> list[Labelled]:
    return read_labelled(data / f"{name}.csv", Settings())


def unfitted_on(name: str) -> Path:
    """The bundle to score a set with: one that owes nothing to it."""
    return STORE / "without" / name if name in SETS else STORE / "default"


def graphire(*arguments: object) -> str:
    result = subprocess.run(
        [*GRAPHIRE, *map(str, arguments)], capture_output=True, text=True, check=False
    )
    if result.returncode:
        sys.exit(result.stderr)
    return result.stdout


def write_csv(path: Path, *rows: object) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


@dataclass(frozen=True)
class Run:
    folder: Path
    scenario: Scenario

    def write(self) -> "Run":
        """known.csv and traffic.jsonl are for the system. truth.csv is for outside scorers."""
        self.folder.mkdir(parents=True, exist_ok=True)
        traffic = self.scenario.traffic
        times = [
            datetime.fromtimestamp(START + n * SPACING, UTC).isoformat()
            for n in range(len(traffic))
        ]
        write_csv(
            self.folder / "known.csv", ("text", "intent"), *(row[:2] for row in self.scenario.known)
        )
        truth = ((f"u{n}", times[n], line.intent, line.kind) for n, line in enumerate(traffic))
        write_csv(self.folder / "truth.csv", ("id", "timestamp", "intent", "kind"), *truth)
        records = (
            {"id": f"u{n}", "text": line.text, "timestamp": times[n]}
            for n, line in enumerate(traffic)
        )
        (self.folder / "traffic.jsonl").write_text("".join(f"{json.dumps(r)}\n" for r in records))
        return self

    def train(self, start: Path, *options: object) -> Path:
        """Training is seeded, so a bundle from an earlier run is used as it is."""
        if not (bundle := self.folder / "bundle").exists():
            graphire(
                "train", self.folder / "known.csv", "--model", start, "--out", bundle, *options
            )
        return bundle

    def discover(self, model: Path, *options: object, grouping: bool = True) -> Figures:
        known = ["--known", self.folder / "known.csv"] if self.scenario.known else []
        outputs = ["--events", self.folder / "events.jsonl"]
        outputs += ["--assignments", self.folder / "assignments.csv"] if grouping else []
        graphire(
            "discover", self.folder / "traffic.jsonl", "--model", model, *known, *outputs, *options
        )
        if not grouping:
            return score_alerts(self.alerts(), self.scenario.traffic)
        with (self.folder / "assignments.csv").open(encoding="utf-8", newline="") as file:
            given = [Assignment(row["intent"], row["status"]) for row in csv.DictReader(file)]
        traffic = self.scenario.traffic
        return score_alerts(self.alerts(), traffic) | score_grouping(given, traffic)

    def alerts(self) -> list[Alert]:
        lines = (self.folder / "events.jsonl").read_text("utf-8").splitlines()
        return [
            Alert(
                round((datetime.fromisoformat(event["time"]).timestamp() - START) / SPACING),
                [int(example["id"][1:]) for example in event["data"]["examples"]],
                event["data"]["confidence"],
            )
            for event in map(json.loads, lines)
            if event["type"] == EventType.DISCOVERED
        ]
