"""Test rows have no say: whatever they hold, the same things are fitted, and an untouched one is predicted alike.

`pytest tests/test_no_leaks.py -k NAME` runs one method.
"""

from dataclasses import fields
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
from support import planted, planted_labels, planted_quantity
from test_contract import cases, make

import fsbench
from fsbench.classifiers import CLASSIFIERS
from fsbench.config.document import load_document
from fsbench.config.planning import make_plan
from fsbench.execution.fold import Fold
from fsbench.execution.stages import Predict, Select, attempt
from fsbench.regressors import REGRESSORS
from fsbench.selectors import SELECTORS

N_TRAIN, N_TEST = 60, 24
TARGETS = {"single": ["kind"], "multilabel": ["l0", "l1", "l2", "l3"], "regression": ["amount"]}


def tables(task, seed=0):
    """Training and test rows with numbers, counts, categories and missing values."""
    rng, n = np.random.default_rng(seed), N_TRAIN + N_TEST
    make_rows = {"single": partial(planted, classes=3), "multilabel": planted_labels, "regression": planted_quantity}
    X, y = make_rows[task](n, 8, seed=seed)
    table = pd.DataFrame(X.round(3)).add_prefix("f")
    table["f0"] = np.where(X[:, 0] > 0, "high", "low")
    table["f2"] = rng.integers(4, size=n)
    table["f4"] = np.array(["m", "p", "t"])[np.digitize(X[:, 4], np.quantile(X[:, 4], [0.3, 0.7]))]
    for name in ("f0", "f3", "f4"):
        table[name] = table[name].mask(rng.random(n) < 0.06)
    table[TARGETS[task]] = np.array(["ill", "old", "well"])[y, None] if task == "single" else y.reshape(n, -1)
    return table[:N_TRAIN], table[N_TRAIN:]


def new_categories(train, test, rng):
    return test.assign(f0=rng.choice(["a", "high", "zz"], len(test)), f4=rng.choice(["a", "n", "p", "z"], len(test)))


def new_labels(train, test, rng):
    if "amount" in test:
        return test.assign(amount=rng.integers(3, size=len(test)) * 1e6)
    if "kind" in test:
        return test.assign(kind=rng.choice(["absent", "mild", "well", "young"], len(test)))
    return test.assign(l0=1, l1=0, l2=rng.integers(2, size=len(test)))


def missing_values(train, test, rng):
    return test.assign(**{name: test[name].mask(rng.random(len(test)) < 0.4) for name in ("f1", "f2", "f4", "f7")})


def other_numbers(train, test, rng):
    return test.assign(f1=test["f1"] * 1e12, f2=test["f2"] - 0.5, f5=np.arange(len(test)), f6=-1e30)


def copies_of_training_rows(train, test, rng):
    return pd.concat([test, train[:30], train[:30]])


def many_distinct_words(train, test, rng):
    return test.sample(900, replace=True, random_state=0).assign(f4=[f"w{'abc'[n % 3]}{n}" for n in range(900)])


def no_other_rows(train, test, rng):
    return test[:0]


def all_at_once(train, test, rng):
    for change in (new_categories, new_labels, missing_values, other_numbers, copies_of_training_rows):
        test = change(train, test, rng)
    return test


def changed(train, test, change, seed=0):
    """The test rows after a change that spares the first of them."""
    return pd.concat([test[:1], change(train, test[1:], np.random.default_rng(seed))])


def config_for(folder, train, test, split="given", **keys):
    """`split` is "given" (two files), "file" (one split of one table) or "folds" (that split and its reverse)."""
    folder.mkdir(exist_ok=True)
    entry = {"path": str(folder / "t.csv"), "target": next(names for names in TARGETS.values() if names[0] in train)}
    if split == "given":
        train.to_csv(folder / "t.csv", index=False)
        test.to_csv(folder / "test.csv", index=False)
        return {"datasets": [entry | {"test": str(folder / "test.csv")}], "selectors": ["all"]} | keys
    pd.concat([test, train]).to_csv(folder / "t.csv", index=False)
    is_test = np.arange(len(test) + len(train)) < len(test)
    lines = [
        ("t", f"repeat1-fold{fold}", "test" if held else "train", row)
        for fold, side in enumerate([is_test] if split == "file" else [is_test, ~is_test], 1)
        for row, held in enumerate(side)
    ]
    pd.DataFrame(lines, columns=["dataset", "split", "role", "row"]).to_csv(folder / "splits.csv", index=False)
    return {"datasets": [entry], "selectors": ["all"], "validation": {"path": str(folder / "splits.csv")}} | keys


def planned(config):
    return make_plan(load_document(config)).parts


def what_methods_get(parts, resamples=True):
    """Everything that a method is handed, and the first test row. Row numbers count only by their order."""
    found = []
    for part in parts:
        folds = [Fold(part.dataset.everything, s, part.protocol) for s in part.splits[:1] + part.resamples * resamples]
        for train in (fold.for_selection for fold in folds):
            handed = {field.name: getattr(train, field.name) for field in fields(train) if field.init}
            del handed["all_classes"]  # it only lets a parameter name a class that these rows lack
            found.append(handed | {"rows": np.unique(train.rows, return_inverse=True)[1]})
        found.append({"names": part.dataset.feature_names, "first test row": folds[0].as_selected_on()[1][0]})
    return found


CHANGES = [new_categories, new_labels, missing_values, other_numbers, copies_of_training_rows, no_other_rows]


@pytest.mark.parametrize("task", TARGETS)
@pytest.mark.parametrize("split", ["given", "file"])
@pytest.mark.parametrize("change", [*CHANGES, many_distinct_words, all_at_once])
def test_with_a_fixed_split_methods_get_the_same_rows(tmp_path, change, split, task):
    keys = {"stability": {"resamples": 3}, "checks": ["shuffled_labels"]}
    for seed, more in enumerate(({}, {"hide_labels": 0.3, "scale": "standard"})):
        train, test = tables(task, seed)
        before, after = (
            what_methods_get(planned(config_for(tmp_path, train, rows, split, **keys, **more)))
            for rows in (test, changed(train, test, change, seed))
        )
        np.testing.assert_equal(after, before)


@pytest.mark.parametrize("task", TARGETS)
@pytest.mark.parametrize("change", [new_categories, new_labels, missing_values])
def test_among_several_folds_one_folds_test_rows_have_no_say_in_it(tmp_path, change, task):
    train, test = tables(task)
    before, after = (
        what_methods_get(planned(config_for(tmp_path, train, rows, "folds")))
        for rows in (test, changed(train, test, change))
    )
    np.testing.assert_equal(after, before)


@pytest.mark.parametrize("split", ["given", "file"])
@pytest.mark.parametrize("suspect_in", ["train", "test"])
@pytest.mark.parametrize("suspect", ["copy", "counter", "names", "patient"])
def test_only_training_rows_make_a_column_suspect(tmp_path, suspect, suspect_in, split):
    def with_column(rows, suspicious):
        number = np.arange(len(rows))
        values = {
            "copy": rows["kind"].str.upper() + "!" if suspicious else np.array(["ILL!", "OLD!", "WELL!"])[number % 3],
            "counter": number if suspicious else number % 3,
            "names": [f"name {n if suspicious else n % 3}" for n in number],
            "patient": number // 2 if suspicious else number % 3,
        }
        return rows.assign(**{suspect: values[suspect]})

    train, test = tables("single")
    train, test = with_column(train, suspect_in == "train"), with_column(pd.concat([test] * 30), suspect_in == "test")
    (part,) = planned(config_for(tmp_path, train, test, split))
    assert (suspect in part.dataset.feature_names) == (suspect_in == "test")
    assert (part.dataset.groups is not None) == (suspect == "patient" and suspect_in == "train")


@pytest.fixture(scope="module")
def two_folds(tmp_path_factory):
    """For a task: the same training rows with ordinary test rows, and with every change made to those."""

    @cache
    def load(task):
        train, test = tables(task)
        variants = test, changed(train, test, all_at_once)
        parts = [planned(config_for(tmp_path_factory.mktemp("split"), train, rows))[0] for rows in variants]
        return [(Fold(part.dataset.everything, part.splits[0], part.protocol), part.dataset) for part in parts]

    return load


def outcome(stage, fold):
    result = attempt(stage, fold)
    assert result.status == "ok", result.messages
    return result.value


@pytest.mark.parametrize(("declaration", "task"), cases(SELECTORS))
def test_every_selector_selects_the_same(two_folds, declaration, task):
    before, after = (outcome(Select(make(declaration)), fold) for fold, _ in two_folds(task))
    np.testing.assert_equal(after[:3], before[:3])  # the order, the scores and the details
    if before.projected:
        np.testing.assert_array_equal(after.projected[0], before.projected[0])
        np.testing.assert_allclose(after.projected[1][0], before.projected[1][0], atol=1e-12)


@pytest.mark.parametrize(("declaration", "task"), cases(CLASSIFIERS))
def test_every_classifier_predicts_an_untouched_row_the_same(two_folds, declaration, task):
    stage = Predict(make(declaration), np.array([4, 1, 0, 2, 7, 3, 6, 5]), (1, 3, 8), [], keep=True)
    said = []
    for fold, dataset in two_folds(task):
        names, predictions = dataset.class_names, outcome(stage, fold).predictions
        scores = pd.DataFrame([scores[0] for _, scores in predictions], columns=names)
        said.append(([names[p.labels[0]] if task == "single" else p.labels[0].tolist() for p in predictions], scores))
    (labels, scores), (later_labels, later_scores) = said
    assert later_labels == labels
    np.testing.assert_allclose(later_scores, scores.reindex(columns=later_scores.columns, fill_value=0), atol=1e-12)


def test_a_whole_run_with_tuning_automatic_sizes_and_stability(tmp_path):
    train, test = tables("single")
    tuned = {"name": "relieff", "params": {"n_neighbors": [1, 5]}, "tune": True, "n_features": 3}
    keys = {"selectors": ["gain_ratio", tuned], "n_features": "auto", "stability": {"resamples": 3}}
    before, after = (
        fsbench.run(config_for(tmp_path, train, rows, "file", predictions=True, **keys), cache=False, jobs=1)
        for rows in (test, changed(train, test, all_at_once))
    )
    for name in ("selections", "details", "stability"):
        assert len(getattr(before, name))
        pd.testing.assert_frame_equal(getattr(after, name), getattr(before, name))
    first, again = (run.predictions.query("row == 0 and score > 0").reset_index(drop=True) for run in (before, after))
    pd.testing.assert_frame_equal(again, first)


@pytest.mark.parametrize(("declaration", "task"), cases(REGRESSORS))
def test_every_regressor_predicts_an_untouched_row_the_same(two_folds, declaration, task):
    stage = Predict(make(declaration), np.array([4, 1, 0, 2, 7, 3, 6, 5]), (1, 3, 8), [], keep=True)
    before, after = ([said.labels[0] for said in outcome(stage, fold).predictions] for fold, _ in two_folds(task))
    np.testing.assert_allclose(after, before)
