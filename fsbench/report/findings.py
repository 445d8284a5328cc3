"""The few sentences with which a report opens, computed from its figures."""

from collections import Counter

import numpy as np

from fsbench.execution.results import FAILURES
from fsbench.report.checks import check_figures
from fsbench.report.expected import ABSENT, Expectations
from fsbench.report.overview import Key, Overview, in_order
from fsbench.report.rank_tests import RankTests

_MOST = 6


def _leader(ranking: RankTests) -> str:
    best, n = ranking.mean_rank[ranking.best_first[0]], len(ranking.datasets)
    leaders = " and ".join(f"'{name}'" for name in ranking.best_first if ranking.mean_rank[name] == best)
    opening = f"By {ranking.metric} with {ranking.classifier}, the best"
    if n > 1:
        said = f"{opening} mean rank over {n} data sets is {best:.2f} of {len(ranking.ranked)}, by {leaders}."
    else:
        value = ranking.overview.value(ranking.key(ranking.datasets[0], ranking.best_first[0]))
        said = f"{opening} figure on {ranking.datasets[0]} is {value:.4f}, by {leaders}."
    verdicts = [ranking.verdict(dataset, name) for dataset, tests in ranking.within.items() for name in tests]
    if verdicts:
        said += (
            f" Of {len(verdicts)} comparison(s) with '{ranking.baseline}' within data sets, "
            f"{verdicts.count(1)} are significantly better and {verdicts.count(-1)} significantly worse."
        )
    return f"{said} {ranking.conclusion()}" if ranking.conclusive else said


def main_measure(overview: Overview) -> str | None:
    """The stability measure that sums things up best, of those computed."""
    measures = {measure for dataset in overview.datasets for measure in overview.measures(dataset)}
    return next((m for m in ("nogueira", "kuncheva", "tanimoto", "spearman", "pearson") if m in measures), None)


def _stability(overview: Overview) -> list[str]:
    measure = main_measure(overview) or ""
    datasets = [dataset for dataset in overview.datasets if measure in overview.measures(dataset)]
    means = {
        selector: float(np.mean([overview.value(Key(dataset, selector, "", measure)) for dataset in datasets]))
        for selector in in_order(overview.selectors)
        if any(overview.removes_features(dataset, selector) for dataset in datasets)
    }
    if len(order := sorted((name for name in means if not np.isnan(means[name])), key=means.__getitem__)) < 2:
        return []
    best, worst = means[order[-1]], means[order[0]]
    if best - worst < 1e-9:
        return [f"By the mean {measure} stability, all the selectors are equally stable ({best:z.2f})."]
    most, least = (
        f"{' or '.join(name for name in order if abs(means[name] - value) < 1e-9)} ({value:z.2f})"
        for value in (best, worst)
    )
    return [f"By the mean {measure} stability, the most stable selector is {most} and the least stable is {least}."]


def findings(overview: Overview, ranking: list[RankTests]) -> list[str]:
    ranked = [own for own in ranking if len(own.ranked) > 1]
    said = [_leader(own) for own in ranked[:_MOST]]
    said += [f"The tables have {len(ranked) - _MOST} more comparisons."] * (len(ranked) > _MOST)
    if ranked and not any(own.conclusive for own in ranked):
        said.append(ranked[0].conclusion())
    said += _stability(overview)
    if failed := sum(figure.status in FAILURES for figure in overview.figures.values()):
        said.append(f"{failed} cells failed or timed out. They rank last, and problems.csv has the reasons.")
    gaps = {
        key: (figure.value - overview.value(key)) * (1 if overview.higher_is_better(key.quantity) else -1)
        for key, figure in check_figures(overview, "selection_bias").items()
        if figure.status == overview.figures[key].status == "ok"
    }
    if gaps:
        key = max(gaps, key=gaps.__getitem__)
        said.append(
            f"Selecting before splitting would have flattered {key.selector} on {key.dataset} by {gaps[key]:.3f} "
            f"in {key.quantity}, the largest gap in the audit."
        )
    expectations = Expectations(overview)
    for kind, agreeing, verdicts in (
        ("figures", "reproduced", expectations.published()),
        ("claims", "holds", expectations.claims()),
    ):
        if counts := Counter(verdict.status for verdict in verdicts if verdict.status != ABSENT):
            said.append(f"Of {counts.total()} published {kind}, {counts[agreeing]} reproduce here.")
    return said
