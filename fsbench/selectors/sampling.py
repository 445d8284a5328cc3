"""A sample of the training rows, for methods whose cost grows too fast with their number."""

from typing import Annotated

import numpy as np
from pydantic import Field

from fsbench.data.training import Training

type MaxRows = Annotated[int, Field(ge=10)] | None


def sample_rows(train: Training, limit: int | None, rng: np.random.Generator) -> Training:
    if limit is None or train.n_rows <= limit:
        return train
    return train.with_rows(np.sort(rng.choice(train.n_rows, limit, replace=False)))
