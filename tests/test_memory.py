"""No method makes large sparse rows dense, or builds an n × n or d × d matrix, unless its maths needs one.

Each input is shaped so that such a table exceeds LIMIT, and the few columns or rows that a method may hold do not.
`pytest tests/test_memory.py -k NAME` runs one method.
"""

import gc
import tracemalloc
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy import sparse
from support import task_of

from fsbench import make_classifier, make_selector
from fsbench.classifiers import CLASSIFIERS
from fsbench.data import limits, pieces
from fsbench.data.training import Training
from fsbench.errors import InputError
from fsbench.selectors import SELECTORS, Selector
from fsbench.selectors.information import codes, nearest
from fsbench.selectors.search.engine import CriterionName
from fsbench.selectors.sparse_linear import graphs
from fsbench.selectors.sparse_linear.design import Design

LIMIT = 110 * 2**20
SHAPES = {"sparse": (1200, 16000), "tall": (4000, 5), "sparse and tall": (16000, 1200), "wide": (24, 4000)}

# These take too long on 16,000 columns, so they get the other two shapes in place of `sparse`.
QUADRATIC_IN_COLUMNS = {"cmls", "markov_blanket"}
# These take too long on either, so all limits are scaled down for them.
SLOW = ("online_pso", "ppt_mi")
# What these hold is in their docstrings. They must refuse it where it would not fit.
NEED_THE_ROOM = {"grro", "grro_ls", "lim_qp", "mico", "mefs", "precomn", "bp_mll"}
# They save time, and leave the shape of what is held as it is.
BRIEF = {"budget": 8, "iterations": 1, "n_trees": 1, "components": 5, "n_models": 2, "pivots": 2}
BRIEF |= {"n_estimators": 2, "folds": 2, "share": 0.9, "step": 0.9}

pytestmark = pytest.mark.filterwarnings("ignore")


def rows(n, d, task, dense=False, labels=3):
    """The first columns decide the labels. The last is nominal, and the one before it has a missing value."""
    rng = np.random.default_rng(0)
    X = sparse.random_array((n, d - labels - 1), density=0.5 if dense else min(0.1, 4 / min(n, d)), rng=rng).tolil()
    X[0, -1] = np.nan
    leading = rng.random((n, labels)) * (rng.random((n, labels)) < 0.5)
    X = sparse.csr_array(sparse.hstack([leading, X, rng.integers(3, size=(n, 1))]))
    Y = ((leading > 0) ^ (rng.random((n, labels)) < 0.05)).view(np.uint8)
    y, classes = (Y[:, :2].sum(axis=1, dtype=np.int64), 3) if task == "single" else (Y, labels)
    if task == "regression":
        y, classes = leading.sum(axis=1) + 0.1 * rng.normal(size=n), 0
    return Training(
        X.toarray() if dense else X, np.append(np.zeros(d - 1, np.int64), 3), y, classes, np.arange(n), task=task_of(y)
    )


@cache
def shared_rows(shape, task):
    """Methods share their work as in a run, so each piece of it is measured with the first that asks for it."""
    return rows(*SHAPES[shape], task, dense="sparse" not in shape)


def brief(declaration):
    method = declaration.build({key: value for key, value in BRIEF.items() if key in declaration.parameters})
    return method.with_params(n_features=2) if isinstance(method, Selector) and not method.sets_own_size else method


def use(method, train):
    if isinstance(method, Selector):
        return method.select(train).apply(train.matrix)
    return next(method.sweep(train, train.matrix, [train.width]))


def peak(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def cases():
    for registry in (SELECTORS, CLASSIFIERS):
        for declaration in registry:
            shapes = ["sparse and tall", "wide"] if declaration.name in QUADRATIC_IN_COLUMNS else ["sparse"]
            for shape in ["tall"] if declaration.name in SLOW else ["tall", *shapes]:
                yield pytest.param(declaration, shape, id=f"{registry.kind}-{declaration.name}-{shape}")


@pytest.mark.slow
@pytest.mark.parametrize(("declaration", "shape"), list(cases()))
def test_peak_memory(declaration, shape, monkeypatch):
    method, task = brief(declaration), declaration.tasks[-1]
    if declaration.name in NEED_THE_ROOM and shape == "sparse":
        monkeypatch.setattr(limits, "_free_memory", lambda: 0)
        assert "memory" in declaration.description
        with pytest.raises(InputError, match=r"would take about [\d.]+ GB, more than is free"):
            use(method, rows(*SHAPES[shape], task))
        return
    use(method, rows(40, 6, task, dense="sparse" not in shape))  # imports and compiling are not measured
    if (used := peak(lambda: use(method, shared_rows(shape, task)))) > LIMIT:
        shared_rows.cache_clear()  # what it left there would hide the next offender
    assert used <= LIMIT


@pytest.mark.parametrize("task", ["single", "multilabel"])
@pytest.mark.parametrize("name", [name for name in CriterionName.__value__.__args__ if name != "spanning_tree"])
def test_a_criterion_of_all_the_columns(name, task):
    """A short search never gets that far."""
    method, train = make_selector("sfs", criterion=name), shared_rows("sparse", task)
    assert peak(lambda: method.measure(train)(np.arange(train.width))) <= LIMIT


def test_a_chain_of_knn_links():
    method = make_classifier("classifier_chain", base="knn")
    assert peak(lambda: use(method, shared_rows("sparse", "multilabel"))) <= LIMIT


def test_as_many_sets_of_labels_as_rows():
    train = rows(4200, 26, "multilabel", labels=24).with_columns(np.arange(2))
    assert peak(lambda: make_selector("fuzzy_mi", n_features=1).select(train)) <= LIMIT


def test_codes_take_room_for_stored_values_alone():
    """In a byte each, dense ones would pass for working space."""
    train = rows(3000, 3000, "single")
    codes.compact_codes(rows(40, 6, "single"), 5, "equal_width")
    tracemalloc.start()
    codes.compact_codes(train, 5, "equal_width")  # which `train` keeps
    gc.collect()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 3000 * 3000 / 4


@pytest.mark.parametrize(
    ("name", "params", "shape"), [("hsic", {"max_rows": None}, "tall"), ("knnc", {"measure": "correlation"}, "wide")]
)
def test_what_only_some_parameters_or_values_need_is_refused_too(name, params, shape, monkeypatch):
    monkeypatch.setattr(limits, "_free_memory", lambda: 0)
    monkeypatch.setattr(limits, "MEGABYTE", 2**14)  # so that it guards anything above 4 MB
    with pytest.raises(InputError, match="more than is free"):
        make_selector(name, **params).select(shared_rows(shape, "single"))


@pytest.fixture
def small_is_large(monkeypatch):
    def chunks(train, columns):
        return (columns[start : start + 32] for start in range(0, len(columns), 32))

    monkeypatch.setattr(limits, "DENSE_CELLS", 0)
    monkeypatch.setattr(graphs, "_CELLS", 2000)
    monkeypatch.setattr(pieces, "CELLS", 2000)
    monkeypatch.setattr(nearest, "chunks", chunks)


@pytest.mark.parametrize("name", SLOW)
@pytest.mark.usefixtures("small_is_large")
def test_peak_memory_scaled_down(name):
    method, train = brief(SELECTORS[name]), rows(100, 2000, "multilabel")
    use(method, rows(40, 70, "multilabel"))
    assert peak(lambda: use(method, train)) < 8 * 100 * 2000


@pytest.mark.parametrize(
    ("name", "params"),
    [(name, {}) for name in ("cmls", "scmfs", "fuzzy_mi", "neighbourhood_mi", "ppt_mi", "mifs_fs", "knnc", "lvw")]
    + [("markov_blanket", {"k": 2}), ("new_mrmr", {"redundancy": "correlation"})]
    + [(name, {"binning": "equal_width", "budget": 4000}) for name in ("focus", "abb", "set_cover", "lvf")]
    + [
        ("las_vegas", {"criterion": name, "n_features": size})
        for name in ("classifier", "mahalanobis")
        for size in (30, 66)
    ],
)
@pytest.mark.usefixtures("small_is_large")
def test_a_selector_that_stays_sparse_gives_the_dense_result(name, params):
    method = make_selector(name, **params)
    for task in method.tasks:
        train = rows(60, 70, task)
        assert limits.stays_sparse(train.matrix)
        found, expected = method.select(train), method.select(replace(train, matrix=train.matrix.toarray()))
        np.testing.assert_array_equal(found.order, expected.order)
        np.testing.assert_allclose(found.scores, expected.scores, atol=1e-7)
        precision = 1e-4 if task == "regression" else 1e-6  # scikit-learn's ridge iterates to 1e-4 on sparse rows
        assert found.details.get("criterion", 0) == pytest.approx(expected.details.get("criterion", 0), rel=precision)


def test_a_graph_of_columns_breaks_ties_as_a_dense_search_does(monkeypatch):
    """Counts tie often, and pieces this large are searched by products, which list neighbours in no order."""
    X = sparse.random_array((100, 1000), density=0.03, rng=0, format="csr").ceil()
    design = Design.of(X, centre=True)
    expected = graphs.column_graph(design, 5)
    monkeypatch.setattr(limits, "DENSE_CELLS", 0)
    monkeypatch.setattr(graphs, "_CELLS", 100 * 400)
    assert (graphs.column_graph(design, 5) != expected).nnz == 0


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("naive_bayes", {}),
        ("naive_bayes", {"priors": [0.1, 0.2, 0.7], "var_smoothing": 0.1}),
        ("classifier_chain", {"base": "knn"}),
    ],
)
@pytest.mark.usefixtures("small_is_large")
def test_a_classifier_that_stays_sparse_gives_the_dense_result(name, params):
    method = make_classifier(name, **params)
    train = rows(60, 70, method.tasks[0])
    found, expected = use(method, train), use(method, replace(train, matrix=train.matrix.toarray()))
    np.testing.assert_array_equal(found.labels, expected.labels)
    np.testing.assert_allclose(found.scores, expected.scores, atol=1e-9)
