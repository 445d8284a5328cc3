"""The keys of a config and their defaults."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from fsbench.config.sizes import Sizes
from fsbench.data.preparation import Scale
from fsbench.estimator.base import Ties
from fsbench.loading.source import Names, Section, Source
from fsbench.selectors.answers import Form

type Whole = Annotated[int, Field(strict=True)]
type Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
type Fraction = Annotated[Number, Field(gt=0, lt=1)]
type Measure = Literal["pearson", "spearman", "tanimoto", "nogueira", "kuncheva"]

_Named = BeforeValidator(lambda entry: {"name": entry} if isinstance(entry, str) else entry)
_Listed = BeforeValidator(
    lambda value: [value] if isinstance(value, str) or (isinstance(value, dict) and value) else value
)
_Some = Field(min_length=1)


class Entry(Section):
    name: str
    params: dict[str, Any] = {}
    label: str | None = None


class ModelEntry(Entry):
    tune: bool = False
    """Choose among the lists in `params` by inner validation, instead of running each combination."""


type ModelEntries = Annotated[list[Annotated[ModelEntry, _Named]], _Listed, _Some]


class SelectorEntry(ModelEntry):
    name: str | None = None  # type: ignore[assignment]
    n_features: Sizes | None = None
    threshold: Number | None = None
    returns: Form | None = None
    """What a plugin gives."""
    steps: Annotated[list[Annotated[SelectorEntry, _Named]], _Some] | None = None
    datasets: Names | None = None
    """Run it on these data sets only."""


class Validation(Section):
    method: Literal["kfold", "holdout", "given", "file", "all_rows"] | None = None
    folds: Annotated[Whole, Field(ge=2)] = 10
    repeats: Annotated[Whole, Field(ge=1, le=100_000)] = 1
    test_size: Fraction = 0.3
    path: Path | None = None


class Stability(Section):
    method: Literal["bootstrap", "subsample"] = "bootstrap"
    resamples: Annotated[Whole, Field(ge=2, le=10_000)] = 100
    fraction: Fraction = 0.5
    measures: Annotated[list[Measure], _Listed, _Some] = ["pearson", "spearman", "tanimoto", "nogueira"]


class Inner(Section):
    """The validation inside the training rows, for `n_features: auto` and `tune`."""

    classifier: str | dict[str, Any] | None = None
    metric: str | None = None
    folds: Annotated[Whole, Field(ge=2)] = 5
    max_features: Annotated[Whole, Field(ge=1)] = 100


class Checks(Section):
    """Checks on the benchmark itself. Each runs the experiment again in another way."""

    shuffled_labels: bool = False
    selection_bias: bool = False


class ReportOptions(Section):
    baseline: str | None = None
    """The selector that the others are compared with; by default `all`, or else the best ranked."""
    alpha: Fraction = 0.05
    timings: bool = False
    """Put selection times, which vary between runs, among the tables and in report.html."""


class PublishedFigure(Section):
    """Published figures of one selector on one data set, by metric, stability measure or `reduction`."""

    dataset: str
    selector: str
    classifier: str | None = None
    n_features: Whole | None = None
    """By default, the mean over sizes."""
    published: dict[str, Number]
    tolerance: dict[str, Number | Annotated[str, Field(pattern=r"^[0-9]+(\.[0-9]+)?%$")]] = {}
    """By default, half of the published figure's last digit."""
    differs: dict[str, str] = {}
    """Why a figure is not reproduced."""


class Claim(Section):
    """A published ordering: each of `these` is better, or worse, than at least so many of `than`."""

    says: str
    dataset: str
    classifier: str | None = None
    by: Names
    these: Names
    are: Literal["better", "worse"] = "better"
    than: Names
    at_least: Annotated[Whole, Field(ge=1)] | None = None
    differs: str | None = None


class Expected(Section):
    source: str = ""
    pinned: Path | None = None
    """A file with all our own figures, written by `fsbench check --pin`."""
    figures: list[PublishedFigure] = []
    claims: list[Claim] = []


class Config(Section):
    name: str
    description: str = ""
    seed: Whole = 0
    datasets: Annotated[list[Annotated[Source, BeforeValidator(Source.keys_of)]], _Listed, _Some]
    selectors: Annotated[list[Annotated[SelectorEntry, _Named]], _Listed, _Some]
    n_features: Sizes = 0.5
    classifiers: ModelEntries | None = None
    regressors: ModelEntries | None = None
    clusterers: ModelEntries | None = None
    metrics: Annotated[list[Annotated[Entry, _Named]], _Listed, _Some] | None = None
    scale: Scale = "minmax"
    ties: Ties = "random"
    validation: Annotated[Validation, BeforeValidator(lambda v: {"method": v} if isinstance(v, str) else v)] = Field(
        default_factory=Validation
    )
    stability: Annotated[
        Stability | None, BeforeValidator(lambda v: {} if v is True else None if v is False else v)
    ] = None
    inner: Inner = Field(default={}, validate_default=True)
    hide_labels: Fraction | None = None
    checks: Annotated[
        Checks,
        BeforeValidator(lambda v: dict.fromkeys(map(str, v), True) if isinstance(v, list) else v),
        BeforeValidator(lambda v: [v] if isinstance(v, str) else v),
    ] = Field(default={}, validate_default=True)
    report: ReportOptions = Field(default={}, validate_default=True)
    timeout: Annotated[Number, Field(gt=0)] | None = None
    predictions: bool = False
    expected: Expected | None = None
    extends: None = None
    """Resolved before validation; here so that a misspelling of it is recognised."""
