"""The notes under a table that say how its figures were obtained."""

from typing import Any

from fsbench.data.tasks import task_named
from fsbench.report.overview import Overview

_SCALES = {"minmax": "min-max scaled", "standard": "standardised", "none": "not scaled"}


def _validation(about: dict[str, Any]) -> str:
    repeats = f", {about['repeats']} repeats" if about["repeats"] > 1 else ""
    return {
        "kfold": f"{about['folds']}-fold cross-validation{repeats}",
        "holdout": f"holdout of {about['test_share']:.0%}{repeats}",
        "given": "the given split",
        "file": "splits from a file",
        "all_rows": f"one selection on all rows, then {about['repeats']} run(s) of the model on all rows",
    }[about["validation"]]


def validation_protocol(overview: Overview, datasets: list[str]) -> str:
    config, ways = overview.run["config"], dict[str, list[str]]()
    for name in datasets:
        ways.setdefault(_validation(overview.run["datasets"][name]), []).append(name)
    supervised = {task_named(overview.run["datasets"][name]["task"]).supervised for name in datasets}
    notes = []
    if config["hide_labels"] and True in supervised:
        notes.append(f"The targets of {config['hide_labels']:.0%} of the training rows are hidden.")
    if False in supervised:
        notes.append("Methods are told the number of classes, and the labels serve only to score the result.")
    if all(map(overview.holds_out_rows, datasets)):
        notes.append("Everything is fitted on training rows only.")
    said = "; ".join(way if len(ways) == 1 else f"{way} ({', '.join(names)})" for way, names in ways.items())
    return (
        f"Protocol: {said}. Features {_SCALES[config['scale']]}; ties: {config['ties']}; seed {config['seed']}. "
        + " ".join(notes)
    )


def replicates(overview: Overview, datasets: list[str]) -> str:
    """Name what a standard deviation is taken over."""
    return "splits" if any(map(overview.holds_out_rows, datasets)) else "runs"


def stability_protocol(overview: Overview) -> str:
    stability = overview.run["config"]["stability"]
    kind = "bootstrap samples" if stability["method"] == "bootstrap" else f"{100 * stability['fraction']:g}% subsamples"
    return (
        f"Over {stability['resamples']} {kind}, with 95% jackknife intervals. "
        "Several subset sizes give their mean, and their intervals are in stability.csv. "
        "n/a: the method cannot support the measure. The best of the methods that remove features is bold."
    )


def fidelity_notes(overview: Overview, labels: list[str]) -> list[str]:
    methods = overview.run["selectors"] | overview.run["classifiers"]
    adapted = sorted(label for label in labels if any(part["fidelity"] == "adapted" for part in methods[label]))
    note = f"Adapted from a description, so perhaps not the authors' algorithm: {', '.join(adapted)}."
    return [note] if adapted else []
