"""What run.json says of a run: enough to report on it, and to tell whether two runs can be compared."""

import platform
from collections import defaultdict
from typing import Any

import numpy as np

from fsbench.config.plan import DatasetPlan, Plan
from fsbench.execution.fingerprints import digest, environment, fingerprint
from fsbench.execution.results import FORMAT


def _describe(part: DatasetPlan) -> dict[str, Any]:
    dataset = part.dataset
    test_shares = [len(split.test) / (len(split.test) + len(split.train)) for split in part.splits]  # type: ignore[arg-type]
    return {
        "sha256": dataset.digest,
        "splits_sha256": digest(*(side for split in part.splits for side in (split.name, split.train, split.test))),
        "resamples_sha256": digest(*(split.train for split in part.resamples)) if part.resamples else None,
        "test_share": float(np.mean(test_shares)) if part.holds_out_rows else 1.0,
        "task": dataset.task,
        "rows": dataset.shape[0],
        "features": dataset.shape[1],
        "classes": dataset.task.count_outputs(dataset.everything),
        "validation": part.validation,
        "repeats": len({split.repeat for split in part.splits}),
        "folds": len({split.fold for split in part.splits}),
        "notes": part.notes,
    }


def _sources(labelled: list[Any]) -> dict[str, list[dict[str, str]]]:
    return {
        named.label: [{"name": d.name, "fidelity": d.fidelity, "citation": d.citation} for d in named.declarations]
        for named in labelled
    }


def _meanings(plan: Plan) -> dict[str, str]:
    """What each label stands for. Entries for different data sets may share one."""
    selectors = defaultdict(set)
    for named in plan.selectors:
        selectors[named.label].add(fingerprint(named.selector, code=False))
    models = {f"{part.dataset.task.model_kind} {own.label}": own.model for part in plan.parts for own in part.models}
    meanings = {label: digest(sorted(own)) for label, own in selectors.items()}
    return meanings | {label: fingerprint(own, code=False) for label, own in models.items()}


def provenance(plan: Plan) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "config": plan.config.model_dump(mode="json", exclude={"extends"}, fallback=repr),
        "datasets": {part.dataset.name: _describe(part) for part in plan.parts if part.check is None},
        "methods": _meanings(plan),
        "selectors": _sources(plan.selectors),
        "classifiers": _sources([named for part in plan.parts for named in part.models]),
        "metrics": {
            named.label: {
                "name": named.metric.name,
                "params": named.params,
                "higher_is_better": named.metric.higher_is_better,
            }
            for part in plan.parts
            for named in part.metrics
        },
        "versions": {"python": platform.python_version()} | environment(),
    }
