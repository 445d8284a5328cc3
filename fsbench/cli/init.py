"""fsbench init"""

import os
from pathlib import Path
from typing import Any

import click

from fsbench.cli import options
from fsbench.cli.printing import say
from fsbench.errors import InputError
from fsbench.text import json_text, printable

_STARTER = """\
# Run this with: fsbench run {file}
datasets:
  # {about}
  # More keys: `groups` keeps rows such as one patient's together, and `drop` lists columns that are no features.
  - {entry}

selectors:                # `fsbench list selectors` has them all
  - all                   # no selection
  - random                # what any selector should beat
{selectors}
  # - {{name: "my_method.py:my_scores", label: mine}}   # def my_scores({arguments}): a score for each column

n_features: {sizes}   # or 10, 0.5, "1..50"{auto}
{kind}s: [{model}]   # `fsbench list {kind}s`
metrics: [{metrics}]   # `fsbench list metrics`
validation: {validation}
stability: {{method: subsample, resamples: 20}}   # remove this line to skip it
seed: 0
"""


@click.command()
@click.argument("data", default="sonar")
@options.data_keys
@click.option("--out", type=click.Path(path_type=Path), default="fsbench.yaml", show_default=True, metavar="FILE")
def init(data: str, out: Path, **keys: Any) -> None:
    """Write a commented config for a data set, ready to run."""

    from fsbench.config.planning import load_screened

    dataset, entry = load_screened(options.source_of(data, keys)), options.entry_of(data, keys)
    entry |= {
        key: Path(os.path.relpath(entry[key], out.parent)).as_posix()
        for key in ("path", "test", "labels")
        if key in entry
    }
    (n, d), task = dataset.shape, dataset.task
    if "path" in entry and isinstance(target := task.target_columns(dataset.class_names, dataset.target_name), str):
        entry["target"] = target
    folds = min(5, n if dataset.groups is None else len(set(dataset.groups.tolist())))
    usual = "{method: given}" if dataset.n_train else f"{{method: kfold, folds: {folds}, repeats: 1}}"
    text = _STARTER.format(
        file=printable(out.name),
        about=printable(repr(dataset)[9:-1]),
        entry=json_text(entry),
        selectors="\n".join(f"  - {name}" for name in task.starter_selectors),
        sizes=[size for size in (5, 10, 20, 50) if size < d] or list(range(1, d + 1)),
        kind=task.model_kind,
        model=task.default_model,
        metrics=", ".join(task.default_metrics),
        validation=f"{{method: {task.default_validation}}}" if task.default_validation else usual,
        arguments="X, y" if task.supervised else "X",
        auto=", auto" * task.supervised,
    )
    options.print_notes(dataset.notes)
    try:
        with out.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"{out}: {error.strerror}. Name another file with --out.") from None
    say(f"Wrote {out}. Run it with: fsbench run {out}")
