"""From a name or a file, and the user's keys, to a Dataset."""

import re
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

from fsbench.data.dataset import Dataset, FixedSplit, Outline, given_split
from fsbench.data.tasks import task_named
from fsbench.errors import InputError, under
from fsbench.loading import openml
from fsbench.loading.catalogue import catalogue
from fsbench.loading.files import uncompressed
from fsbench.loading.joining import with_targets
from fsbench.loading.readers import read_sheet
from fsbench.loading.readers.mulan import find_label_file, read_label_file
from fsbench.loading.readers.numbers import BLANK
from fsbench.loading.roles import assemble
from fsbench.loading.screening import describe, suspects
from fsbench.loading.sheet import Sheet
from fsbench.loading.source import Source
from fsbench.loading.synthetic import generate
from fsbench.parameters import validated
from fsbench.text import printable


def load_dataset(source: str | Path | dict[str, Any] | None = None, **keys: Any) -> Dataset:
    """Load a catalogue name or a file. `keys` are those of a config's data set: `target`, `test`, `drop`..."""
    if hasattr(source, "shape"):
        raise InputError(
            "a data set is a file or a catalogue name, not a table in memory. Save it, as with `to_parquet`, "
            "and give the path; or fit `fsbench.make_selector(...)` on it directly."
        )
    dataset = load(validated(Source, {**Source.keys_of(source or {}), **keys}).relative_to(Path()))
    doubts = [
        f"it has {what}. A run leaves it out; here, use `drop` or `keep`." for what in describe(suspects(dataset))
    ]
    for note in (*dataset.notes, *doubts):
        warnings.warn(printable(f"{dataset.name}: {note}"), stacklevel=2)
    return dataset


def to_download(source: Source) -> list[str]:
    """What loading this would take from the network."""
    if source.openml is not None:
        return [] if openml.at_hand(source.openml) else [f"OpenML data set {source.openml}"]
    return [remote.url for remote in catalogue()[source.name].remotes if not remote.at_hand()] if source.name else []


def localised(source: Source) -> Source:
    """The same data set as local files, downloaded if need be. The user's keys override the listed ones."""
    if sum(key is not None for key in (source.name, source.path, source.openml, source.synthetic)) != 1:
        raise InputError("give a data set one of `name` (in the catalogue), `path`, `openml` and `synthetic`.")
    if source.task is not None:
        task_named(source.task)
    if source.name is None and source.openml is None:
        return source
    listed = openml.locate(source.openml) if source.openml else catalogue()[source.name or ""].locate()
    own = source.model_dump(exclude_defaults=True)
    if source.target and source.target != listed.target:  # the usual targets must not become features
        listed.drop += listed.target or []
    elif source.name:  # the catalogue knows the task of its own targets
        listed.task = catalogue()[source.name].task
    wanted = [*(source.target or ()), *source.keep, source.groups]
    return listed.model_copy(update=own | {"drop": [name for name in listed.drop if name not in wanted] + source.drop})


def _read_test_file(path: Path, source: Source, training: Sheet) -> Sheet:
    """A column that has categories in the training file has them here too, even if all of these look like numbers."""
    # Columns match by name, so unless the training file's names were made up, this file has a header too.
    has_header = not all(re.fullmatch(r"x\d+", name) for name in training.names[:-1])
    test = read_sheet(path, source, has_header)
    mistaken = [
        name
        for name, levels in zip(test.names, test.levels, strict=True)
        if levels is None and (own := training.find(name)) is not None and training.levels[own] is not None
    ]
    if test.declared or not mistaken:
        return test
    test = read_sheet(path, source.model_copy(update={"nominal": [*source.nominal, *mistaken]}), has_header)
    blanks = {value for name in mistaken for value in test.levels[test.position(name)] or () if value.lower() in BLANK}
    return test.with_missing(list(blanks), mistaken)


def load(source: Source, fixed_split: FixedSplit = given_split) -> Dataset:
    """If `fixed_split` finds training rows, they alone decide which columns are features."""
    source = localised(source)
    if source.synthetic is not None:
        made, name = generate(source.synthetic, source.task), source.label or source.synthetic.kind
        return replace(made, name=name, train_rows=fixed_split(Outline(name, made.shape[0], None)))
    if source.swap:
        if source.test is None:
            raise InputError("`swap` needs a training and a `test` file. Remove it.", "swap")
        source = source.model_copy(update={"path": source.test, "test": source.path})
    assert source.path is not None
    with under("path"):
        sheet = read_sheet(source.path, source)
    with under("test"):
        if source.test == source.path:
            raise InputError("`test` is the training file again. Name the file with the test rows.")
        if source.test is not None and not sheet.includes_test:
            if sheet.n_train is not None:
                raise InputError(f"{sheet.path} holds its own test rows. Remove `test`.")
            sheet = sheet.followed_by(_read_test_file(source.test, source, sheet))
    with under("labels"):
        label_file = source.labels or find_label_file(sheet.path)
        if label_file is None or uncompressed(label_file).suffix.lower() == ".xml":
            hierarchy = read_label_file(label_file, sheet) if label_file else dict.fromkeys(sheet.labels)
        else:
            sheet, target = with_targets(sheet, source)
            hierarchy = dict.fromkeys(target)
    return assemble(sheet, source, hierarchy, fixed_split)
