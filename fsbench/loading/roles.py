"""From a Sheet to a Dataset: which columns are features, targets, groups or names of rows."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from fsbench.arrays import Ints
from fsbench.data.dataset import Dataset, FixedSplit, Outline
from fsbench.data.tasks import task_named
from fsbench.data.training import Declared, dense, take_columns
from fsbench.errors import InputError, under
from fsbench.loading.column_kinds import with_kinds_from
from fsbench.loading.files import uncompressed
from fsbench.loading.sheet import Sheet, folded
from fsbench.loading.source import Source
from fsbench.loading.targets import TargetColumns, categories

type Hierarchy = dict[str, str | None]
"""Each label with its parent."""


def _named(sheet: Sheet, key: str, names: list[str]) -> list[str]:
    """The columns that a key lists, as the file spells them."""
    with under(key):
        return [sheet.names[sheet.position(name)] for name in names]


def _parents(labels: list[str], hierarchy: Hierarchy) -> Ints | None:
    position: dict[str | None, int] = {name: index for index, name in enumerate(labels)}
    parents = np.array([position.get(hierarchy.get(name), -1) for name in labels])
    return parents if parents.max() >= 0 else None


def _groups(sheet: Sheet, name: str | None) -> Ints | None:
    if name is None:
        return None
    groups, values = categories(sheet, name)
    if (absent := np.array([*(value in ("NA", "NaN", "nan") for value in values), True])[groups]).any():
        raise InputError(f"{sheet.place(int(absent.argmax()))}: the row has no '{name}'. Fill it in.", "groups")
    return groups


def _made_nominal(sheet: Sheet, names: list[str]) -> Sheet:
    if not (numeric := [name for name in names if sheet.levels[sheet.position(name)] is None]):
        return sheet
    matrix, levels = np.array(dense(sheet.matrix)), list(sheet.levels)
    for name in numeric:
        codes, values = categories(sheet, name)
        position = sheet.position(name)
        matrix[:, position], levels[position] = np.where(codes < 0, np.nan, codes), tuple(values)
    return replace(sheet, matrix=matrix, levels=levels)


def _mentioned(sheet: Sheet, features: list[int], rows: Ints) -> list[int]:
    """The features of an open-ended file, up to the last one that `rows` use."""
    used = np.intersect1d(sheet.matrix[rows].nonzero()[1], features)
    return features[: features.index(used[-1]) + 1] if len(used) else features[:1]


def _declared(sheet: Sheet, features: list[int], target: list[str], n_classes: int) -> Declared:
    values = np.array([sheet.declared_values.get(sheet.names[position], 0) for position in features])
    if len(target) == 1:
        return Declared(values, min(n_classes, sheet.declared_values.get(target[0], 0)))
    return Declared(values, 0 if sheet.open_ended else len(target))


def assemble(sheet: Sheet, source: Source, hierarchy: Hierarchy, fixed_split: FixedSplit) -> Dataset:
    # With `transpose`, `drop` may also name columns of the file, which are gone by now.
    dropped = [name for name in source.drop if not source.transpose or sheet.find(name) is not None]
    ids = [source.id] if source.id and sheet.find(source.id) is not None else []
    spent = {*_named(sheet, "drop", dropped), *_named(sheet, "groups", [source.groups] if source.groups else [])}
    spent |= set(_named(sheet, "id", ids if source.labels or source.id is None else [source.id]))
    keep, nominal = _named(sheet, "keep", source.keep), _named(sheet, "nominal", source.nominal)
    last = [name for name in sheet.names if name not in spent][-1:]
    target = _named(sheet, "target", source.target or list(hierarchy) or last)
    sheet = _made_nominal(replace(sheet, faults={k: v for k, v in sheet.faults.items() if k not in nominal}), nominal)
    with under("target"):
        if len(set(target)) < len(target) or not target:
            raise InputError("name each target column once.")
        columns = TargetColumns(sheet, target, named=bool(source.target), nominal=target[0] in nominal)
        task, assumed = (task_named(source.task), []) if source.task else columns.likely_task()
        y, class_names, kept = task.read(columns)
    spent |= {*target, *_named(sheet, "labels", list(hierarchy))}
    notes, title = [*sheet.notes, *assumed], source.label or source.name or uncompressed(sheet.path).stem
    if not kept.all():
        notes.append(f"left out {(~kept).sum()} row(s) with no target, the first at {sheet.place(int(kept.argmin()))}.")
        sheet = sheet.with_rows(np.flatnonzero(kept))
    if not kept.any() or sheet.n_train in (0, kept.sum()):
        raise InputError(f"{sheet.path}: the training or the test rows have no targets. Fill them in.")
    train_rows = fixed_split(Outline(title, int(kept.sum()), sheet.n_train))
    if train_rows is not None and not np.array_equal(train_rows, np.arange(sheet.n_train or 0)):
        sheet = with_kinds_from(sheet, train_rows)  # the reader went by a whole file, and that holds test rows
    text = [name for name in sheet.names if name in sheet.text and name not in spent and name not in keep + nominal]
    if text:
        listed = ", ".join(f"'{name}'" for name in text[:9])
        notes.append(f"left out identifiers, text and dates: {listed}. List any feature under `keep`.")
    if "NA" in class_names and not sheet.declared:
        notes.append("NA is taken for a class. If it means that the target is unknown, list it under `missing`.")
    spent.update(text)
    features = [position for position, name in enumerate(sheet.names) if name not in spent]
    if not features:
        raise InputError(f"{sheet.path}: no feature column is left. Check `target`, `drop` and `delimiter`.")
    for name in (name for name in sheet.faults if name not in spent):
        raise InputError(sheet.faults[name])
    if sheet.open_ended and train_rows is not None:
        mentioned = _mentioned(sheet, features, train_rows)
        if extra := len(features) - len(mentioned):
            notes.append(f"left out the last {extra} feature(s), which no training row has.")
        features = mentioned
    classes = task.class_numbers(y[kept])
    if classes is not None and sheet.n_train and len(unseen := np.setdiff1d(classes, classes[: sheet.n_train])):
        notes.append(f"only the test rows have the class '{class_names[unseen[0]]}', so it cannot be predicted.")
    matrix = take_columns(sheet.matrix, np.array(features))
    if sparse.issparse(matrix):
        matrix.sort_indices()
    if sheet.declared and np.isinf(matrix.data if sparse.issparse(matrix) else matrix).any():
        raise InputError(f"{sheet.path}: some values are infinite. Replace them, or make them NaN.")
    return Dataset(
        name=title,
        matrix=matrix,
        feature_names=[sheet.names[position] for position in features],
        feature_levels=[sheet.levels[position] for position in features],
        task=task,
        targets=y[kept],
        class_names=list(class_names),
        target_name=target[0],
        groups=_groups(sheet, source.groups),
        n_train=sheet.n_train,
        train_rows=train_rows,
        declared=_declared(sheet, features, target, len(class_names)),
        parents=_parents(target, hierarchy),
        keep=frozenset(keep),
        row_names={
            name: categories(sheet, name)
            for name in [*ids, *text, *filter(None, [source.groups])]
            if name not in sheet.faults and (name == source.groups or folded(name) not in map(folded, dropped))
        },
        notes=tuple(notes),
    )
