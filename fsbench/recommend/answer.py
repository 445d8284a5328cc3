"""Which features of one table to keep, how sure that choice is, and what it is worth."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from joblib import cpu_count

from fsbench.config.document import Document, Place
from fsbench.config.plan import Plan
from fsbench.config.planning import make_plan
from fsbench.data.dataset import Dataset
from fsbench.data.row_order import in_neutral_order
from fsbench.errors import InputError
from fsbench.evaluation.significance import corrected_t
from fsbench.evaluation.splits import Split
from fsbench.execution.cache import Cache
from fsbench.execution.results import Results
from fsbench.execution.runner import Runner
from fsbench.execution.stages import Selected
from fsbench.report.overview import Key, Overview
from fsbench.running import run_plan

RANDOM_DRAWS = 5


@dataclass(frozen=True)
class Question:
    dataset: Dataset
    selector: dict[str, Any]
    """An entry of a config's `selectors`, without a size."""
    size: Any
    classifier: str | None
    folds: int
    resamples: int
    seed: int
    jobs: int | None
    cache: bool

    def plan(self, selectors: list[dict[str, Any]], **keys: Any) -> Plan:
        units = self.dataset.shape[0] if self.dataset.groups is None else len(np.unique(self.dataset.groups))
        task = self.dataset.task
        config = {
            "name": "select",
            "seed": self.seed,
            "datasets": [self.dataset.name],
            "selectors": selectors,
            f"{task.model_kind}s": self.classifier and [self.classifier],
            "metrics": list(task.select_metrics),
            "validation": {"folds": max(2, min(self.folds, units))},
            "inner": {
                "classifier": self.classifier,
                "metric": task.select_metrics[0] if self.classifier else task.size_metric,
            },
        }
        places = {(): Place("fsbench select"), ("selectors", 0, "params"): Place("--param")}
        plan = make_plan(Document(config | keys, places), loader=lambda _: self.dataset)  # type: ignore[arg-type]
        if not plan.parts[0].supports(*(c.selector for c in plan.parts[0].selectors), plan.parts[0].models[0].model):
            note = plan.parts[0].notes[-1].replace("selected", self.selector["name"])
            raise InputError(f"{note} `fsbench list selectors` shows what each method takes.")
        return plan

    def entry(self, label: str, size: Any) -> dict[str, Any]:
        return self.selector | {"label": label, "n_features": size}


def training_rows(dataset: Dataset) -> Dataset:
    """A given split's test rows stay unseen."""
    if dataset.train_rows is None:
        return dataset
    note = f"only the {len(dataset.train_rows)} training rows are used."
    return replace(dataset.without_test_rows(), notes=(*dataset.notes, note))


def _in_neutral_order(dataset: Dataset) -> Dataset:
    """The same table gives the same folds and half-samples, however its rows were sorted."""
    arranged = in_neutral_order(dataset.everything)
    return replace(dataset, matrix=arranged.matrix, targets=arranged.y, groups=arranged.groups, row_names={})


def _fit(question: Question, size: Any, splits: list[Split] | None) -> list[Selected]:
    """The selections on `splits`, or on half-samples."""
    stability = {"method": "subsample", "resamples": question.resamples}
    plan = question.plan([question.entry("selected", size)], stability=stability)
    part = plan.parts[0]
    if len(part.selectors) > 1 or len(part.selectors[0].sizes) > 1 or part.selectors[0].selector.projects:
        raise InputError("select takes one size, one value for each parameter, and a method that keeps columns.")
    part = replace(part, splits=[], resamples=splits or part.resamples)
    runner = Runner(replace(plan, parts=[part]), Cache.default() if question.cache else None)
    results = runner.run(question.jobs or cpu_count(), None, lambda done, total: None)
    for result in results.values():
        if result.status != "ok":
            raise RuntimeError(result.messages[0])
    return [result.value for result in results.values()]


def _verdict(
    metric: str, own: np.ndarray, random: np.ndarray, chance: float, error: float, share: float
) -> tuple[bool, str]:
    """`error` is the standard error of the subset's figure if nothing could be learnt."""
    test = corrected_t(own - random, share)
    if own.mean() - chance < 2.5 * error:
        return False, f"The subset is no better than random features: its {metric} is at chance level."
    if test.statistic > 0 and test.p / 2 < 0.05:
        return (
            True,
            f"The subset is better than random features (corrected resampled t-test, one-sided p = {test.p / 2:.2g}).",
        )
    if own.mean() - random.mean() > 2 * error:
        return True, "The subset is ahead of random features, but these folds are too few to test that. Try --folds 10."
    return (
        False,
        "The subset predicts above chance, but is no better than random features, within the folds' noise.",
    )


def _evaluation(question: Question, results: Results) -> dict[str, Any]:
    overview, dataset = Overview(results), question.dataset
    classifier, metrics = next(iter(results.run["classifiers"])), dataset.task.select_metrics

    def by_split(label: str, metric: str) -> np.ndarray:
        labels = [f"random {draw}" for draw in range(RANDOM_DRAWS)] if label == "random" else [label]
        return np.mean(
            [overview.by_split.get(Key(dataset.name, name, classifier, metric), np.array(np.nan)) for name in labels],
            axis=0,
        )

    table = {
        label: {m: float(np.mean(by_split(label, m))) for m in metrics}
        for label in ("selected", "all", "random", "none")
    }
    own, random, chance = (np.atleast_1d(by_split(label, metrics[0])) for label in ("selected", "random", "none"))
    level, error = dataset.task.chance_level(dataset.everything, chance.mean())
    about = results.run["datasets"][dataset.name]
    better, verdict = _verdict(metrics[0], own, random, level, error, about["test_share"])
    return {
        "classifier": classifier,
        "folds": about["folds"],
        **table,
        "std": float(own.std(ddof=1)) if len(own) > 1 else np.nan,
        "better_than_random": better,
        "verdict": verdict,
    }


def advise(question: Question, evaluate: bool) -> dict[str, Any]:
    """What `fsbench select --json` prints. RuntimeError means that a method failed."""
    as_given, question = question, replace(question, dataset=_in_neutral_order(question.dataset))
    dataset, size = question.dataset, question.size
    if (
        size is None
        and not question.plan([question.entry("selected", None)]).parts[0].selectors[0].selector.sets_own_size
    ):
        size = "auto"
    # A method that the user names sees the file's order, so that ReliefF and OneR give the scores that Weka gives.
    (final,) = _fit(
        question if question.selector["name"] == "auto" else as_given,
        size,
        [Split(np.arange(dataset.shape[0]), None, repeat=0)],
    )
    names = np.array(dataset.feature_names, dtype=object)
    scored = np.isfinite(final.scores)
    answer = {
        "dataset": dataset.name,
        "target": dataset.task.target_columns(dataset.class_names, dataset.target_name),
        "selector": question.selector["name"],
        "selected": names[final.order].tolist(),
        "scores": dict(zip(names[scored], final.scores[scored].tolist(), strict=True)),
        "details": final.details,
    }
    if not evaluate or not len(final.order):
        return answer
    resampled = _fit(question, len(final.order) if size == "auto" else size, None)
    counts = np.bincount(np.concatenate([selection.order for selection in resampled]), minlength=len(names))
    answer["frequency"] = dict(zip(answer["selected"], (counts[final.order] / len(resampled)).tolist(), strict=True))
    random = {"name": "random", "n_features": len(final.order)}
    rivals = [random | {"label": f"random {draw}", "params": {"random_state": draw}} for draw in range(RANDOM_DRAWS)]
    nothing = {"name": "random", "label": "none", "threshold": 2}
    plan = question.plan([question.entry("selected", size), {"name": "all"}, nothing, *rivals])
    quiet = replace(plan.parts[0], dataset=replace(dataset, notes=()))
    results = run_plan(replace(plan, parts=[quiet]), question.jobs, question.cache)
    if results.failed:
        raise RuntimeError("the evaluation failed, for the reasons above.")
    return answer | {"evaluation": _evaluation(question, results)}
