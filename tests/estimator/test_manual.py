"""`help()` is the manual of a method, and its examples run."""

import doctest
import pydoc

import pytest

from fsbench.estimator.external import ExternalMethod
from fsbench.estimator.manual import described_parameters
from fsbench.estimator.model import MODEL_KINDS, models_of
from fsbench.selectors import SELECTORS, ReliefF

CLASSES = [
    pytest.param(one.factory, id=f"{registry.kind}-{one.name}")
    for registry in (SELECTORS, *map(models_of, MODEL_KINDS))
    for one in registry
    if not isinstance(one, ExternalMethod)
]


@pytest.mark.parametrize("kind", CLASSES)
def test_every_method_has_its_sections_and_describes_every_parameter(kind):
    assert all(f"\n{title}\n---" in kind.__doc__ for title in ("Parameters", "Attributes", "References"))
    assert [heading for heading, text in described_parameters(kind).items() if not text] == []


@pytest.mark.parametrize("kind", [case for case in CLASSES if ">>>" in case.values[0].__doc__])
def test_examples_run(kind):
    examples = doctest.DocTestParser().get_doctest(kind.__doc__, {}, kind.__name__, None, None)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted and not failed


def test_help_shows_own_and_shared_parameters():
    shown = pydoc.render_doc(ReliefF, renderer=pydoc.plaintext)
    assert shown.index("n_neighbors : int, default=10") < shown.index("n_features : int or float or None, default=None")
    assert "Kononenko" in shown and "order_ : ndarray of int" in shown
