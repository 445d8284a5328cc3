"""What Python 3.14 and the latest libraries changed for a user's methods and files."""

from compression import zstd
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat
from support import planted

import fsbench

ANNOTATED = """
from typing import TYPE_CHECKING
import numpy as np
from sklearn.base import BaseEstimator
from sklearn.naive_bayes import GaussianNB
from fsbench.selectors import Scorer

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

def function(X: NDArray, y: NDArray, power: ArrayLike = 1) -> NDArray:
    return X.var(axis=0) ** power

class Plain:
    def __init__(self, power: ArrayLike = 1):
        self.power = power

    def fit(self, X: NDArray, y: NDArray) -> Plain:
        self.scores_ = function(X, y, self.power)
        return self

class Estimator(Plain, BaseEstimator):
    pass

class Native(Scorer):
    power: ArrayLike | None = 1
    others: list[NDArray] | None = None

    def score_columns(self, train) -> NDArray:
        return function(train.X, train.y, self.power)

class Bayes(GaussianNB):
    def __init__(self, priors: ArrayLike | None = None, var_smoothing: float = 1e-9):
        super().__init__(priors=priors, var_smoothing=var_smoothing)
"""


def test_annotations_may_name_what_only_a_type_checker_imports(config):
    Path("typed.py").write_text(ANNOTATED)
    names = "function", "Plain", "Estimator", "Native"
    selectors = ["variance", *({"name": f"typed.py:{name}", "params": {"power": 2}} for name in names)]
    path = config(selectors=selectors, classifiers=["naive_bayes", "typed.py:Bayes"], metrics=["accuracy"])
    summary = fsbench.run(path).summary
    assert set(summary.status) == {"ok"} and len(summary) == 10 and summary["mean"].nunique() == 1


@pytest.mark.filterwarnings("default::FutureWarning")
def test_a_librarys_deprecation_reaches_the_user(config):
    def run(params):
        return fsbench.run(config(classifiers=[{"name": "logistic_regression", "params": params}]))

    old, new = run({"C": 4.0}), run({"alpha": 0.25})
    assert old.problems.status.tolist() == ["warning"] and "Use alpha instead" in old.problems.message[0]
    assert new.problems.empty and new.summary["mean"].tolist() == old.summary["mean"].tolist()


def test_a_deprecation_fails_a_cell_under_these_tests(config):
    results = fsbench.run(config(classifiers=[{"name": "logistic_regression", "params": {"C": 4.0}}]))
    assert results.failed and "FutureWarning" in results.problems.message[0]


@pytest.mark.parametrize("name", ["linear_svm", "random_forest", "cart"])
def test_sparse_arrays_with_wide_indices_reach_scikit_learn(name):
    X, y = planted()
    narrow = sparse.csr_array(np.maximum(X, 0))
    wide = sparse.csr_array((narrow.data, narrow.indices.astype(np.int64), narrow.indptr.astype(np.int64)), X.shape)
    assert wide.indices.dtype == np.int64
    expected = fsbench.make_classifier(name).fit(narrow, y).predict(narrow)
    np.testing.assert_array_equal(fsbench.make_classifier(name).fit(wide, y).predict(wide), expected)


def test_a_sparse_matlab_file_gives_a_sparse_array():
    X, y = planted(40)
    savemat("d.mat", {"X": sparse.csc_array(np.maximum(X, 0)), "Y": y})
    loaded = fsbench.load_dataset("d.mat").X
    assert isinstance(loaded, sparse.csr_array)
    np.testing.assert_array_equal(loaded.toarray(), np.maximum(X, 0))


def test_zstandard_files_are_read_with_the_label_file_beside_them():
    header = "@relation r\n@attribute f numeric\n@attribute a {0,1}\n@attribute b {0,1}\n@data\n"
    packed = zstd.compress((header + "0.5,0,1\n1.5,1,1\n2.5,1,0\n").encode())
    Path("d.arff.zst").write_bytes(packed)
    Path("d.xml").write_text('<labels><label name="a"/><label name="b"/></labels>')
    data = fsbench.load_dataset("d.arff.zst")
    assert data.X["f"].tolist() == [0.5, 1.5, 2.5] and data.y.tolist() == [[0, 1], [1, 1], [1, 0]]
    for damaged in (packed[:-5], b"not compressed"):
        Path("d.arff.zst").write_bytes(damaged)
        with pytest.raises(fsbench.InputError, match=r"not a whole \.zst file"):
            fsbench.load_dataset("d.arff.zst")
