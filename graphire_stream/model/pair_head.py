"""The paper's learned distance, D_w: from two vectors' cosine to the odds of a shared intent."""

import numpy as np
from pydantic import BaseModel, ConfigDict

from graphire_stream.model.arrays import Floats


class PairHead(BaseModel):
    model_config = ConfigDict(frozen=True)

    slope: float
    threshold: float
    """The cosine at which a pair is as likely as not to share an intent."""

    def __call__(self, cosines: Floats) -> Floats:
        probabilities: Floats = 0.5 + 0.5 * np.tanh(0.5 * self.slope * (cosines - self.threshold))
        return probabilities
