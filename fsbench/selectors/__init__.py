"""Feature selectors, as scikit-learn estimators. Every declared class can be imported from here."""

from fsbench.estimator.discovery import exports
from fsbench.selectors.base import SELECTORS, Scorer, Selection, Selector, selector
from fsbench.selectors.plugin import PluginSelector

__getattr__, _DECLARED = exports(__name__)
__all__ = ["SELECTORS", "PluginSelector", "Scorer", "Selection", "Selector", "selector"]
__all__ += _DECLARED
