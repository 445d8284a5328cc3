"""Methods made of other methods. Every declared class can be imported from here."""

from fsbench.composites.build import make_selector
from fsbench.composites.chain import Chain
from fsbench.composites.tuning import AutoSize
from fsbench.estimator.discovery import exports

__getattr__, _DECLARED = exports(__name__)
__all__ = ["AutoSize", "Chain", "make_selector"]
__all__ += _DECLARED
