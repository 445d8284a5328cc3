"""MEFS against the elimination spelt out with scikit-learn's metric, and masking against plain predictions."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import label_ranking_average_precision_score
from support import planted_labels, untidy

from fsbench import make_classifier, make_selector
from fsbench.composites import masking
from fsbench.data.preparation import typical_values
from fsbench.data.training import dense
from fsbench.errors import InputError
from fsbench.estimator.inputs import read_training
from fsbench.evaluation.inner import inner_fold_numbers


def precision(model, X, Y):
    rankable = Y.any(axis=1) & ~Y.all(axis=1)
    return label_ranking_average_precision_score(Y[rankable], model.predict_proba(X)[rankable])


@pytest.mark.parametrize(
    ("classifier", "share", "sizes"), [("mlknn", 0.5, [8, 4, 2, 1]), ("knn", 0.0, range(8, 0, -1))]
)
def test_mefs_drops_the_features_of_least_risk(classifier, share, sizes):
    X, Y = planted_labels(50, 8)
    mefs = make_selector("mefs", classifier=classifier, share=share, folds=2, n_features=8).fit(X, Y)
    folds, order, scores = inner_fold_numbers(read_training(mefs, X, Y)[0], 2, 0), list(range(8)), np.zeros(8)
    for size in sizes:
        left = sorted(order[:size])
        scores[left] = 0
        for held in (folds == 0, folds == 1):
            fitting, rows = X[~held][:, left], X[held][:, left]
            model = make_classifier(classifier).fit(fitting, Y[~held])
            for place, feature in enumerate(left):
                masked = np.where(np.arange(size) == place, fitting.mean(axis=0), rows)
                scores[feature] += (precision(model, rows, Y[held]) - precision(model, masked, Y[held])) / 2
        order[:size] = sorted(order[:size], key=lambda feature: -round(scores[feature], 12))
    assert mefs.order_.tolist() == order
    np.testing.assert_allclose(mefs.scores_, scores, atol=1e-11)


@pytest.mark.parametrize("form", [untidy, lambda X: sparse.csr_array(X.clip(0)), lambda X: (X > 0.5).astype(float)])
@pytest.mark.parametrize(("name", "members"), [("mlknn", 1), ("comn", 2), ("knn", 0)])
def test_masking_equals_predicting_from_altered_rows(name, members, form, monkeypatch):
    monkeypatch.setattr(masking, "_CELLS", 700)  # several batches
    (X, Y), classifier = planted_labels(120, 8), make_classifier(name, ties="first")
    everything, _ = read_training(classifier, form(X), Y)
    train, test = everything.with_rows(np.arange(90)), everything.matrix[90:]
    # Sums of 64ths are exact, so that rounding does not choose between equally near 0/1 rows.
    model, typical = classifier.learn(train), (64 * typical_values(train)).round() / 64
    assert len(masking.mlknn_members(model)) == members
    for feature, said in zip(range(-1, 8), masking.masked_predictions(model, test, typical), strict=True):
        np.testing.assert_allclose(said.scores, model(np.where(np.arange(8) == feature, typical, dense(test))).scores)


def test_unlabelled_rows_change_precomn_and_not_mefs():
    X, Y = planted_labels(120, 8)
    for name, changes in (("precomn", True), ("mefs", False)):
        alone, helped = (make_selector(name).fit(X[:40], Y[:40], unlabelled=more).scores_ for more in (None, X[40:]))
        assert (alone != helped).any() == changes


def test_mefs_refuses_a_single_label_classifier():
    with pytest.raises(InputError, match="multi-label classifier"):
        make_selector("mefs", classifier="c45")
