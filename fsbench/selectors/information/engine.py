"""The bases of the information methods: binning, and greedy forward search."""

from collections.abc import Iterator
from typing import Annotated, ClassVar

from pydantic import Field

from fsbench.arrays import Bools, Floats
from fsbench.data.tasks import CLASSIFICATION, SUPERVISED, Tasks
from fsbench.data.training import Training
from fsbench.selectors.base import Selector
from fsbench.selectors.information.binning import Binning
from fsbench.selectors.information.forward import Forward, Progress
from fsbench.selectors.information.tables import Pair, Tables, tables
from fsbench.selectors.targets import MDL_TARGET_BINS, with_binned_target


class Binned(Selector):
    """A selector that cuts numeric features into bins before it counts them.

    Nominal features, features with at most `bins` values and whole-number codes are used as they are. A numeric target
    is cut into `bins` classes of equal frequency, or into three under the binning `mdl`.
    """

    tasks: ClassVar[Tasks] = CLASSIFICATION

    bins: Annotated[int, Field(ge=2, le=1000)] = 5
    """The number of bins that a numeric feature is cut into. The binning `mdl` chooses its own number.

    Nominal features, and whole numbers with up to ten different values, are used as they are.
    """
    binning: Binning = "equal_frequency"
    """Whether bins hold equally many rows, are equally wide, or follow Fayyad and Irani's supervised MDL rule."""

    def with_counted_target(self, train: Training) -> Training:
        """Return the rows with classes or labels, which a numeric target becomes by binning."""
        return with_binned_target(train, MDL_TARGET_BINS if self.binning == "mdl" else self.bins)

    def tables(self, train: Training) -> Tables:
        return tables(self.with_counted_target(train), self.bins, self.binning)


class GreedyInformation(Binned, Forward):
    """Adds the feature with the best criterion, one at a time.

    A method gives the `term` that one selected feature contributes, and the `criterion` made of the terms' total.
    """

    tasks: ClassVar[Tasks] = SUPERVISED
    needs_targets: ClassVar[bool] = True
    """False if `term` uses only I(f;s), which is quicker to count."""

    constant_last: bool = True
    """Whether constant features come after all the others.

    If not, a constant feature, whose criterion is 0, beats those below 0, as it did in some published figures.
    """

    def relevance(self, info: Tables) -> Floats:
        """The criterion of the first pick."""
        return info.relevance

    def term(self, pair: Pair) -> Floats:
        raise NotImplementedError

    def combine(self, total: Floats, term: Floats) -> Floats:
        return total + term

    def criterion(self, info: Tables, relevance: Floats, total: Floats, picked: int) -> Floats:
        return relevance - total

    def held_back(self, train: Training) -> Bools:
        return train.constant & (self.constant_last and self.ties != "weka")

    def criteria(self, train: Training, progress: Progress) -> Iterator[Floats]:
        info, total = self.tables(train), None
        yield (relevance := self.relevance(info))[progress.waiting]
        while True:
            term = self.term(info.with_feature(progress.picked[-1], self.needs_targets))
            total = term if total is None else self.combine(total, term)
            yield self.criterion(info, relevance, total, len(progress.picked))[progress.waiting]
