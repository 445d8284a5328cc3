"""The records of a run. Reports read these and nothing else."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, get_args

import pandas as pd

FORMAT = 1

COLUMNS = {
    "scores": "dataset selector n_features n_selected classifier repeat fold metric value",
    "summary": "dataset selector n_features classifier metric mean std n status",
    "stability": "dataset selector n_features measure value low high status",
    "selections": "dataset selector n_features split rank feature score",
    "details": "dataset selector n_features split key value",
    "splits": "dataset split role row",
    "checks": "check dataset selector n_features classifier quantity value std n status",
    "timings": "dataset selector n_features classifier split stage seconds",
    "problems": "dataset selector classifier status tasks message",
    "predictions": "dataset selector n_features classifier split row class true predicted score",
}

Status = Literal["failed", "timeout", "unsupported", "ok"]
FAILURES = "failed", "timeout"


def worst(statuses: Iterable[Status]) -> Status:
    """A whole is as good as its worst part: no mean is taken over the folds or sizes that survived."""
    return min(set(statuses), key=get_args(Status).index)


@dataclass(frozen=True, repr=False)
class Results:
    """Each frame is the CSV file of its name in a results folder, and `run` is run.json."""

    scores: pd.DataFrame
    summary: pd.DataFrame
    stability: pd.DataFrame
    selections: pd.DataFrame
    details: pd.DataFrame
    splits: pd.DataFrame
    checks: pd.DataFrame
    timings: pd.DataFrame
    problems: pd.DataFrame
    predictions: pd.DataFrame
    run: dict[str, Any]

    @property
    def failed(self) -> bool:
        return bool(self.problems["status"].isin(FAILURES).any())

    def __repr__(self) -> str:
        return f"<Results of {self.run['config']['name']}: see .summary, .scores, .stability, .selections>"
