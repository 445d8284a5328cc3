"""The base of selectors that run another one."""

from fsbench.composites.build import SelectorLike, as_selector
from fsbench.errors import InputError, under
from fsbench.selectors import Selector


class Wrapper(Selector):
    selector: SelectorLike = "relieff"
    """The selector to run, given as a name, a mapping with `name` and `params`, or an instance.

    Set `n_features` on the outer selector, and not on this one.
    """

    @property
    def inner(self) -> Selector:
        with under("selector"):
            return as_selector(self.selector).with_params(ties=self.ties).seeded(self.random_state)

    @property
    def sets_own_size(self) -> bool:
        return self.threshold is not None or self.inner.sets_own_size

    @property
    def nested(self) -> bool:
        return self.inner.nested

    @property
    def projects(self) -> bool:
        return self.inner.projects

    def parts(self) -> list[Selector]:
        return [self.inner]

    def check(self) -> None:
        super().check()
        if self.inner.n_features is not None:
            raise InputError("the size goes on the selector around this one. Move `n_features` there.", "selector")
