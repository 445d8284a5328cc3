from dataclasses import replace

import numpy as np
import pytest
import yaml
from scipy import stats
from sklearn.feature_selection import f_classif
from support import ROOT, planted

from fsbench import make_selector, run
from fsbench.data.training import Training
from fsbench.errors import InputError

X, y = planted(60)
TRAIN = Training(X, np.zeros(12, np.int64), y, 2, np.arange(60))


@pytest.mark.parametrize("resample", ["bootstrap", "subsample"])
def test_each_way_of_combining(resample):
    ensemble = make_selector("ensemble", resample=resample, members=7, n_features=5)
    scores = np.array([f_classif(X[part.rows], y[part.rows])[0] for part in ensemble.samples(TRAIN)])
    ranks = stats.rankdata(scores, axis=1)
    assert len(np.unique(scores, axis=0)) == 7
    for combine, expected in {"score": scores, "rank": ranks, "frequency": ranks > 7}.items():
        fitted = ensemble.with_params(combine=combine).fit(X, y)
        np.testing.assert_allclose(fitted.scores_, expected.mean(axis=0))
        assert fitted.order_.tolist() == np.lexsort((-ranks.mean(axis=0), -expected.mean(axis=0)))[:5].tolist()
    often = ensemble.with_params(combine="frequency", n_features=None, member_features=4, threshold=0.5).fit(X, y)
    assert set(often.order_) == set(np.flatnonzero((ranks > 8).mean(axis=0) >= 0.5))


@pytest.mark.parametrize("resample", ["bootstrap", "subsample"])
def test_groups_and_copies_are_drawn_whole_and_copies_stay_adjacent(resample):
    ensemble = make_selector("ensemble", resample=resample, members=5)
    for part in ensemble.samples(replace(TRAIN, groups=np.arange(60) % 20)):
        counts = np.bincount(part.rows, minlength=60).reshape(3, 20)
        assert (counts == counts[0]).all() and (counts == 0).any() and (np.diff(part.rows) >= 0).all()
    for part in ensemble.samples(TRAIN.with_rows(np.arange(60) // 3)):
        assert (np.bincount(part.rows) % 3 == 0).all() and (np.diff(part.rows) >= 0).all()


def test_many_draws_of_constraints_approach_all_pairs():
    counts = {"must_link": 20, "cannot_link": 20}
    drawn = {"name": "constraint_score", "params": {"n_pairs": counts, "lam": 1.0}}
    ensemble = make_selector("ensemble", selector=drawn, resample="none", combine="score", members=300).fit(X, y)
    first, second = np.triu_indices(60, 1)
    squares, same = (X[first] - X[second]) ** 2, y[first] == y[second]
    expected = 20 * (squares[~same].mean(axis=0) - squares[same].mean(axis=0))
    error = np.sqrt(20 * (squares[~same].var(axis=0) + squares[same].var(axis=0)) / 300)
    assert (np.abs(ensemble.scores_ - expected) < 4 * error).all()


@pytest.mark.parametrize("inner", ["jmi", "knnc_relieff", {"name": "anova_f", "params": {"threshold": 10.0}}])
@pytest.mark.parametrize("combine", ["rank", "frequency"])
def test_identical_members_give_the_selectors_own_answer(inner, combine):
    ensemble = make_selector("ensemble", selector=inner, resample="none", members=2, combine=combine).fit(X, y)
    assert ensemble.order_.tolist() == ensemble.inner.fit(X, y).order_.tolist()


def test_it_takes_its_selectors_tasks_and_refuses_what_cannot_be_combined():
    assert make_selector("ensemble", selector="relieff").tasks == ("single", "regression")
    assert make_selector("ensemble", selector="variance").fit(X).order_.size == 6
    for params, remedy in [
        ({"selector": "pca"}, "selector of columns"),
        ({"selector": "jmi", "combine": "score"}, "rank or frequency"),
        ({"member_features": 13}, "Ask for fewer"),
    ]:
        with pytest.raises(InputError, match=remedy):
            make_selector("ensemble", **params).fit(X, y)


def test_the_example_config_shows_that_more_draws_are_more_stable():
    config = yaml.safe_load((ROOT / "configs/ensemble.yaml").read_text())
    smaller = {"datasets": ["ionosphere"], "classifiers": ["knn"], "validation": {"folds": 2}}
    results = run(config | smaller | {"stability": {"resamples": 8, "measures": ["nogueira"]}}, jobs=1)
    stability = results.stability.set_index("selector")
    assert (results.summary.status == "ok").all()
    assert stability.value["100_pairs_20_draws"] > stability.high["100_pairs"]
