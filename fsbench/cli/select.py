"""fsbench select"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fsbench.cli import options
from fsbench.cli.printing import print_json, print_tables, say
from fsbench.errors import InputError

if TYPE_CHECKING:
    from fsbench.data.dataset import Dataset
    from fsbench.loading.source import Source


@click.command()
@click.argument("data")
@options.data_keys
@click.option("--selector", default="auto", show_default=True, metavar="NAME", help="A name, or file.py:function.")
@click.option("--param", "params", multiple=True, metavar="KEY=VALUE", help="A parameter of the selector.")
@click.option("-k", "size", metavar="N", help="A count or a fraction. [default: chosen by inner validation]")
@click.option("--classifier", metavar="NAME", help="What judges a subset. [default: knn, or mlknn]")
@click.option("--folds", default=5, show_default=True, type=click.IntRange(min=2), help="Outer folds.")
@click.option("--resamples", default=20, show_default=True, type=click.IntRange(2, 10_000), help="Half-samples.")
@click.option("--seed", default=0, show_default=True)
@click.option("--no-evaluate", is_flag=True, help="Only select: no resamples, and no estimate of performance.")
@click.option("--save", type=click.Path(path_type=Path), metavar="FILE", help="Write the reduced table, as CSV.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@options.jobs
@options.no_cache
def select(
    data: str,
    selector: str,
    params: tuple[str, ...],
    size: str | None,
    no_evaluate: bool,
    save: Path | None,
    as_json: bool,
    no_cache: bool,
    **keys: Any,
) -> None:
    """Pick features from one data set: a file, a catalogue name or an OpenML id."""
    from fsbench.config.document import parse_value
    from fsbench.config.planning import load_screened
    from fsbench.recommend.answer import Question, advise, training_rows

    if save is not None and (save.exists() or not save.parent.is_dir()):
        raise InputError(f"--save {save}: name a new file in a folder that exists.")
    if save is not None and save.suffix.lower() not in ("", ".csv", ".txt"):
        raise InputError(f"--save {save}: the table is written as CSV. Name it {save.with_suffix('.csv')}.")
    options.start_fork_server()
    settings = {key: keys.pop(key) for key in ("classifier", "folds", "resamples", "seed", "jobs")}
    dataset = load_screened(source := options.source_of(data, keys))
    entry = {"name": selector, "params": options.assignments(params, "--param")}
    if "threshold" in entry["params"] and ":" not in selector:
        entry["threshold"] = entry["params"].pop("threshold")  # type: ignore[attr-defined]
    question = Question(training_rows(dataset), entry, size and parse_value(size, "-k"), cache=not no_cache, **settings)
    options.print_notes(question.dataset.notes)
    try:
        answer = advise(question, evaluate=not no_evaluate)
    except RuntimeError as error:
        raise click.ClickException(f"{selector}: {error}") from None
    if as_json:
        print_json(json.loads(json.dumps(answer), parse_constant=lambda _: None))
    else:
        _print(answer, question.dataset, question.resamples)
    if save is not None:
        _save(source, answer["selected"], save)


def _print(answer: dict[str, Any], dataset: Dataset, resamples: int) -> None:
    from fsbench.report.table import Cell, Table

    names, frequency = answer["selected"], answer.get("frequency")
    scores = [f"{answer['scores'][name]:.4g}" if name in answer["scores"] else "" for name in names]
    columns = {"rank": map(str, range(1, len(names) + 1)), "feature": names, "score": scores}
    notes = [f"{key}: {value}" for key, value in answer["details"].items() if isinstance(value, str)]
    if "size" in answer["details"]:
        notes.append("The number of features was chosen by inner validation; -k sets another.")
    if frequency:
        columns["chosen in"] = [f"{frequency[name]:.0%}" for name in names]
        notes.append(f"'chosen in' is the share of {resamples} random half-samples that also chose the feature.")
    title = f"{len(names)} of {dataset.shape[1]:,} features of {dataset.name}, by {answer['selector']}"
    title += f", for {dataset.task.describe(dataset.everything, dataset.target_name)}"
    rows = [list(map(Cell, row)) for row in zip(*columns.values(), strict=True)]
    tables = [Table("", title, list(columns), rows, notes, labels=2)]
    if found := answer.get("evaluation"):
        labels = {"selected": "selected", "all": "all", "random": f"{len(names)} at random", "none": "none (chance)"}
        rows = [[Cell(label), *(Cell(f"{v:.3f}") for v in found[key].values())] for key, label in labels.items()]
        title = f"Performance of {found['classifier']} on held-out rows"
        note = f"{found['folds']}-fold cross-validation; the selection is made again inside each fold."
        if found["std"] >= 0:
            note += f" The subset's first figure varies by {found['std']:.3f} (standard deviation) between folds."
        tables.append(Table("", title, ["features", *found["selected"]], rows, [note]))
    print_tables(tables)
    if found:
        say(found["verdict"])


def _save(source: Source, names: list[str], path: Path) -> None:
    from scipy.sparse import issparse

    from fsbench.csvfiles import csv_bytes
    from fsbench.loading.load import load
    from fsbench.loading.screening import IDENTIFIER, suspects

    dataset = load(source)
    identifiers = suspects(dataset).get(IDENTIFIER, [])
    if identifiers and not issparse(dataset.matrix):  # read as text, so that 007 stays 007
        dataset = load(source.model_copy(update={"nominal": [*source.nominal, *identifiers]}))
    try:
        with path.open("xb") as file:
            file.write(csv_bytes(dataset.table([*identifiers, *names])))
    except OSError as error:
        raise InputError(f"--save {path}: {error.strerror}. Name another file.") from None
    say(f"The reduced table is in {path}.", err=True)
