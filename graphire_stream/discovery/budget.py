"""How much mining a space may do. Utterances earn it, so pauses in the traffic change nothing."""

from pydantic import BaseModel

SMALLEST_STEP, LARGEST_STEP = 16, 256
STEP_SHARE = 0.015
"""A step is this share of the stream so far: early ones are prompt, and later ones are cheap."""

SEEDS_PER_STEP, MOST_PER_UTTERANCE = 8, 0.25
"""Seeds that a full step earns. Affected nodes beyond them wait for later steps."""

SWEEP_SHARE, LARGEST_SWEEP = 0.25, 2000
"""A sweep mines this share of the seeds that were earned since the one before, or this many."""


def step_size(position: int) -> float:
    return min(max(SMALLEST_STEP, STEP_SHARE * position), LARGEST_STEP)


class Budget(BaseModel):
    seeds: float = 0.0
    sweep_seeds: float = 0.0

    def earn(self, utterances: float, position: int) -> None:
        earned = utterances * min(SEEDS_PER_STEP / step_size(position), MOST_PER_UTTERANCE)
        self.seeds += earned
        self.sweep_seeds = min(self.sweep_seeds + SWEEP_SHARE * earned, LARGEST_SWEEP)

    def spend(self) -> int:
        whole, self.seeds = divmod(self.seeds, 1)
        return int(whole)

    def spend_on_sweep(self) -> int:
        whole, self.sweep_seeds = divmod(self.sweep_seeds, 1)
        return int(whole)
