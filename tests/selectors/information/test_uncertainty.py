import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import normalized_mutual_info_score as su
from support import REFERENCE, extra_data, planted, reference

import fsbench
from fsbench.loading.catalogue import catalogue
from fsbench.selectors import CFS, FCBF, SymmetricalUncertainty

# What the package mufs 1.0.0 selects, in order, on the codes of `three_bins`.
MUFS = {
    "sonar": [10, 48, 27, 51, 35],
    "ionosphere": [30, 3, 2],
    "spectf": [39, 25, 13, 33, 3],
    "vehicle": [8, 13, 15, 14],
}


def three_bins(name):
    data = fsbench.load_dataset(name)
    X = data.X.to_numpy(float)
    return (np.median(X, axis=0) < X).astype(int) + (np.quantile(X, 0.8, axis=0) < X), data.y


@pytest.mark.parametrize("name", sorted(path.stem for path in REFERENCE.glob("weka/*.json")))
def test_cfs_equals_weka(name):
    if name.startswith("awkward"):
        source = REFERENCE / f"weka/{name}.arff.gz"
    else:
        source = name if name in catalogue().items and catalogue()[name].bundled else extra_data(f"{name}.arff.gz")
    data, weka = fsbench.load_dataset(source), reference(f"weka/{name}.json")["cfs"]
    full, searched = CFS().fit(data.X, data.y), CFS(locally_predictive=False).fit(data.X, data.y)
    assert list(full.get_feature_names_out()) == weka["subset"]
    assert list(searched.get_feature_names_out()) == weka["search_subset"]
    assert list(data.X.columns[full.details_["search_subset"]]) == weka["search_subset"]
    assert full.details_["search_merit"] == pytest.approx(weka["search_merit"], abs=1e-12)


def test_cfs_merit_on_other_bins():
    X, y = three_bins("sonar")
    details = CFS(binning="equal_width").fit(X, y).details_
    S = details["search_subset"]
    merit = sum(su(X[:, f], y) for f in S) / np.sqrt(sum(su(X[:, f], X[:, g]) for f in S for g in S))
    assert details["search_merit"] == pytest.approx(merit, rel=1e-6)


@pytest.mark.parametrize("name", MUFS)
def test_fcbf_equals_mufs(name):
    X, y = three_bins(name)
    assert FCBF(binning="equal_width").fit(X, y).order_.tolist() == MUFS[name]


def test_fcbf_by_default_scores_as_the_ranker_and_drops_copies():
    X, y = planted(400)
    X[:, 9] = 3 * X[:, 4]
    X[::17, 7] = np.nan
    fitted = FCBF().fit(X, y)
    np.testing.assert_allclose(fitted.scores_, SymmetricalUncertainty().fit(X, y).scores_, atol=1e-11)
    assert sorted(fitted.order_) == [1, 4, 7]
    assert FCBF(threshold=fitted.scores_[fitted.order_[1]]).fit(X, y).order_.tolist() == fitted.order_[:2].tolist()


@pytest.mark.parametrize("method", [CFS, FCBF])
def test_sparse_input_in_several_chunks_equals_dense(method):
    X, y = planted(33000, 40)
    X = np.maximum(np.roll(X, 28, axis=1).round() - 1, 0)
    assert method().fit(sparse.csr_array(X), y).order_.tolist() == method().fit(X, y).order_.tolist()
