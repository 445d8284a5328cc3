"""Several runs' records as one, if they can be compared."""

import copy
import json
import re
from pathlib import Path
from typing import Any

import pandas as pd

from fsbench.errors import InputError
from fsbench.estimator.model import MODEL_KINDS
from fsbench.execution.results import COLUMNS, FAILURES, Results
from fsbench.report.stored import read_folder

_CELL = ("check", "dataset", "selector", "n_features", "classifier", "metric", "measure", "quantity")


def _as_written(label: str, sources: list[dict[str, str]], entries: list[dict[str, Any]]) -> set[str]:
    """The methods behind a label, and the parameters that the config gives them. A grid's values are in the label."""
    written = {Path(source["name"]).name for source in sources}
    for entry in entries:
        if label.partition("(")[0] == (own := entry["label"] or entry["name"]) or label == own:
            for part in (entry, *(entry.get("steps") or ())):
                params = part["params"] | {"threshold": part.get("threshold")}
                fixed = (key for key, value in params.items() if value is not None and f"{key}=" not in label)
                written |= {f"{key}={json.dumps(params[key], sort_keys=True)}" for key in fixed}
    return {re.sub(r'"[^"]*/([^"/]*\.py:)', r'"\1', text) for text in written}  # a plugin's folder may differ


def _settings(run: dict[str, Any]) -> dict[str, Any]:
    """What must agree between two runs, by the words with which a refusal names it."""
    config = run["config"]
    settings = {f"`{key}`": config[key] for key in ("seed", "scale", "ties", "hide_labels", "inner")}
    for name, about in run["datasets"].items():
        settings |= {f"the data of '{name}'": about["sha256"], f"the splits of '{name}'": about["splits_sha256"]}
        settings[f"the task of '{name}'"] = about["task"]
        settings |= {f"the resamples of '{name}'": about["resamples_sha256"]} if about["resamples_sha256"] else {}
    if config["stability"]:
        settings["`stability`"] = config["stability"] | {"measures": None}
    # A method's fingerprint covers its defaults and its code, but only one release's fingerprints can be compared.
    release = run["versions"]["fsbench"]
    settings |= {f"what '{label}' means in fsbench {release}": meaning for label, meaning in run["methods"].items()}
    settings |= {f"what the metric '{label}' means": meaning for label, meaning in run["metrics"].items()}
    for label, sources in run["selectors"].items():
        settings[f"what the selector '{label}' means"] = _as_written(label, sources, config["selectors"])
    for kind, _, label in (name.partition(" ") for name in run["methods"]):
        if kind in MODEL_KINDS and label in run["classifiers"]:  # the records call every model a classifier
            entries = config.get(f"{kind}s") or []
            settings[f"what the {kind} '{label}' means"] = _as_written(label, run["classifiers"][label], entries)
    return settings


def _merged_run(runs: dict[Path, dict[str, Any]]) -> dict[str, Any]:
    agreed: dict[str, tuple[Path, Any]] = {}
    for folder, run in runs.items():
        for what, value in sorted(_settings(run).items(), key=lambda item: not item[0].startswith("the")):
            first, expected = agreed.setdefault(what, (folder, value))
            if value != expected:
                raise InputError(
                    f"cannot merge {first} and {folder}: they differ in {what}. "
                    "Run both with the same data, seed and protocol, and give different methods different labels."
                )
    merged, *others = copy.deepcopy(list(runs.values()))
    config = merged["config"]
    for run in others:
        for key in ("datasets", "selectors", "classifiers", "metrics", "methods"):
            merged[key] |= {name: item for name, item in run[key].items() if name not in merged[key]}
        for name, about in run["datasets"].items():
            merged["datasets"][name]["resamples_sha256"] = (
                merged["datasets"][name]["resamples_sha256"] or about["resamples_sha256"]
            )
        for key in ("datasets", "selectors", *(f"{kind}s" for kind in MODEL_KINDS), "metrics"):
            own = config.get(key) or []
            config[key] = own + [entry for entry in run["config"].get(key) or () if entry not in own]
        config["stability"] = config["stability"] or run["config"]["stability"]
        merged["versions"] = {k: v if v == run["versions"].get(k) else "several" for k, v in merged["versions"].items()}
    config["name"] = " + ".join(dict.fromkeys(run["config"]["name"] for run in runs.values()))
    return merged


def _first_of_each(frames: list[pd.DataFrame], keys: list[str]) -> pd.DataFrame:
    """Each cell's rows from one run only: the first in which it succeeded, or else the first."""
    frames = [frame for frame in frames if len(frame)] or frames[:1]
    rows = pd.concat([frame.assign(_run=number) for number, frame in enumerate(frames)], ignore_index=True)
    if "status" in rows:
        rows["_run"] += len(frames) * (rows["status"] != "ok")
    chosen = rows["_run"] == rows.groupby(keys, sort=False, observed=True)["_run"].transform("min")
    return rows[chosen].drop(columns="_run").reset_index(drop=True)


def _refuse_mixed_sizes(summary: pd.DataFrame) -> None:
    """A selector's figures are averaged over its sizes, which means nothing if one of them is `auto` or `own`."""
    for (dataset, selector), sizes in summary.groupby(["dataset", "selector"])["n_features"].unique().items():
        if len(sizes) > 1 and (word := next((size for size in sizes if isinstance(size, str)), None)):
            raise InputError(
                f"cannot merge these runs: on '{dataset}', '{selector}' has the size `{word}` in one and other sizes "
                "in another. Give it a different label in each."
            )


def merge(folders: list[Path]) -> Results:
    """The records of one folder or several, for a report. In the longest of them, text is categorical."""
    parts = {folder: read_folder(folder, coded=("selections", "predictions")) for folder in folders}
    if len(parts) == 1:
        return parts[folders[0]]
    run, frames = _merged_run({folder: results.run for folder, results in parts.items()}), {}
    for name, columns in COLUMNS.items():
        keys = [column for column in columns.split() if column in (*_CELL, "split")]
        frames[name] = _first_of_each([getattr(results, name) for results in parts.values()], keys)
    _refuse_mixed_sizes(frames["summary"])
    # A failure that another run made good is no longer one.
    cells = pd.concat([frames[name][["dataset", "selector", "status"]] for name in ("summary", "stability", "checks")])
    failing = {(dataset, selector) for dataset, selector, status in cells.values.tolist() if status in FAILURES}
    current = [
        row.status == "warning" or (row.dataset, row.selector) in failing for row in frames["problems"].itertuples()
    ]
    frames["problems"] = frames["problems"].loc[current]
    return Results(**frames, run=run)
