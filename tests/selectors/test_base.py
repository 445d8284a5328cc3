from collections.abc import Sequence

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from support import planted

import fsbench
from fsbench.classifiers import Classifier
from fsbench.selectors import InfoGain, ReliefF, Scorer, Variance
from fsbench.selectors.base import resolve_size


@pytest.mark.parametrize(
    ("size", "width", "count"), [(0.5, 35, 17), (0.01, 5, 1), (1.0, 7, 7), (1, 7, 1), (0.29, 100, 29)]
)
def test_sizes(size, width, count):
    assert resolve_size(size, width) == count


def test_order_is_best_first_but_transform_keeps_the_columns_order():
    X = np.array([[0, 0, 0, 0], [1, 3, 2, 3.0]])
    selector = Variance(n_features=3).fit(X)
    assert selector.order_.tolist() == [1, 3, 2]
    assert selector.transform(X)[1].tolist() == [3, 2, 3]
    assert Variance(threshold=1.0).fit(X).order_.tolist() == [1, 3, 2]
    assert Variance(threshold=9.0).fit(X).order_.tolist() == []


def test_random_ties_follow_the_seed():
    X, y = np.tile([[0.0], [1], [1], [0]], 30), [0, 0, 1, 1]
    a, again, b = (InfoGain(ties="random", random_state=seed).fit(X, y).order_.tolist() for seed in (1, 1, 2))
    assert a == again != b


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"n_neighbours": 3}, "Did you mean 'n_neighbors'"),
        ({"n_neighbors": 0}, "greater than or equal to 1"),
        ({"n_features": 2.5}, "less than or equal to 1"),
        ({"ties": "frist"}, "Did you mean 'first'"),
        ({"n_features": 13}, "more than the 12"),
    ],
)
def test_bad_parameters(params, message):
    with pytest.raises(ValueError, match=message):
        fsbench.make_selector("relieff", **params).fit(*planted())


def test_at_home_in_a_grid_search():
    pipeline = make_pipeline(ReliefF(), fsbench.make_classifier("knn"))
    search = GridSearchCV(pipeline, {"relieff__n_features": np.array([1, 3])}, cv=3).fit(*planted())
    assert search.best_params_ == {"relieff__n_features": 3}


def test_a_subclass_may_override_a_default():
    class Bare(ReliefF):
        n_neighbors = 3

    class Annotated(ReliefF):
        n_neighbors: int = 3

    class Few:
        n_neighbors = 3

    class Mixed(Few, ReliefF):
        pass

    class Plain(ReliefF):
        pass

    class Diamond(Plain, Bare):
        pass

    class Grandchild(Bare):
        pass

    class Constructed(ReliefF):
        def __init__(self, n_neighbors=3):
            super().__init__(n_neighbors=n_neighbors)

    X, y = planted()
    three, ten = (ReliefF(n_neighbors=k).fit(X, y).scores_ for k in (3, 10))
    for kind in (Bare, Annotated, Mixed, Diamond, Grandchild, Constructed):
        np.testing.assert_array_equal(clone(kind()).fit(X, y).scores_, three, kind.__name__)
        np.testing.assert_array_equal(kind(n_neighbors=10).fit(X, y).scores_, ten, kind.__name__)
    with pytest.raises(fsbench.InputError, match="n_neighbors"):
        Bare(n_neighbors=0).fit(X, y)
    assert ReliefF().n_neighbors == 10


def test_an_overridden_list_is_not_shared_between_instances():
    class Listed(Variance):
        columns: Sequence[int] = ()

    class Overriding(Listed):
        columns = [1, 2]  # noqa: RUF012

    Overriding().columns.append(3)
    assert Overriding().columns == [1, 2]


def test_a_method_gets_only_the_inputs_that_it_declares():
    class Plain(Scorer):
        takes = ()

        def score_columns(self, train):
            assert isinstance(train.matrix, np.ndarray) and train.complete and not train.levels.any()
            return train.matrix.mean(axis=0)

    class Nearest(Classifier):
        takes = ("nominal",)

        def learn(self, train):
            return lambda test: train.task.decide(np.column_stack([test[:, 0], 5 - test[:, 0]]))

    frame = pd.DataFrame({"size": [1, np.nan, 3, 8], "colour": pd.Categorical(list("abcc")), "flag": [0, 0, 1, 0]})
    y = [0, 1, 0, 1]
    fitted = Plain(n_features=2).fit(frame, y)
    assert fitted.scores_.tolist() == [4, 0.5, 0.25] and fitted.order_.tolist() == [0, 1]  # a colour's best value
    assert Plain().fit(sparse.csr_array(np.eye(4)), y).scores_.tolist() == [0.25] * 4
    assert Nearest().fit(frame, y).predict_proba(frame)[:, 0].tolist() == [1, 4, 3, 8]
