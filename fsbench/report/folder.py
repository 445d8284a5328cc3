"""The results folder. fsbench replaces and deletes only the files that its manifest there lists."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd

from fsbench.errors import InputError
from fsbench.execution.results import COLUMNS, Results
from fsbench.report.stored import REQUIRED, read_records
from fsbench.report.transaction import ASIDE, MANIFEST, Files, commit, is_pending, listed, locked, settle


def _refuse_strangers(folder: Path, names: Iterable[str]) -> None:
    """Refuse to go on if a file of the user's is where one of these would go."""
    paths = {name: folder / name for name in sorted(names)}
    # The manifest is read second, because a run that is being saved right now puts it in place before its files.
    taken = [name for name, path in paths.items() if path.exists()]
    ours = set(taken) if _lost_its_manifest(folder) else listed(folder)
    strangers = [paths[name] for name in taken if name not in ours or paths[name].is_dir()]
    strangers += [path.parent for path in paths.values() if os.path.lexists(path.parent) and not path.parent.is_dir()]
    if strangers:
        raise InputError(f"{strangers[0]} was not written by fsbench. Move it, or name another folder with --out.")


def _lost_its_manifest(folder: Path) -> bool:
    """Whether this is a results folder that was copied without its hidden files."""
    return (folder / "run.json").is_file() and (folder / "summary.csv").is_file() and not (folder / MANIFEST).exists()


def prepare(folder: Path) -> None:
    """Find out before a run, rather than after it, whether its results can go here."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        settle(folder)
        _refuse_strangers(folder, ["report.md", "report.html", "report.tex", *REQUIRED])
        with locked(folder):
            tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"{folder}: cannot write there ({error.strerror}). Name another folder with --out.") from None


def _good_cells(frame: pd.DataFrame) -> set[tuple[object, ...]]:
    keys = [key for key in ("dataset", "selector", "n_features", "classifier", "metric", "measure") if key in frame]
    return set(map(tuple, frame.loc[frame["status"] == "ok", keys].values.tolist()))


def would_lose(results: Results, folder: Path) -> bool:
    """Whether the folder has good cells that these results lack."""
    with suppress(InputError):  # there are no earlier results
        names = "summary", "stability"
        return any(_good_cells(read_records(folder, name)) - _good_cells(getattr(results, name)) for name in names)
    return False


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Have the folder to oneself, so that what is found in it still holds when `write_folder` is called."""
    try:
        with locked(folder):
            yield
    except OSError as error:
        if is_pending(folder) or is_pending(folder / ASIDE):
            raise InputError(
                f"{folder}: the results are saved, but {error.filename} cannot be replaced ({error.strerror}). "
                "Close any program that has it open or mend that, and run `fsbench report` on the folder."
            ) from None
        raise InputError(
            f"{folder}: cannot write the results ({error.strerror}). Make room and run this again."
        ) from None


def write_folder(files: Files, folder: Path, drop_failed_run: bool = False) -> None:
    """Replace the folder's run with these files, as one step. Call this while `writing` to the folder."""
    _refuse_strangers(folder, files)
    old = listed(folder)
    if _lost_its_manifest(folder):
        old = {"run.json", *files, *(f"{name}.csv" for name in COLUMNS)}
    if drop_failed_run and (aside := listed(folder / ASIDE)):
        old |= {f"{ASIDE}/{name}" for name in (*aside, MANIFEST)}
    for subfolder in {(folder / name).parent for name in (*old, *files)}:
        if subfolder.is_dir():  # one that cannot be written is found now, while the old run is still whole
            tempfile.TemporaryFile(dir=subfolder).close()
    commit(folder, files, obsolete=old)
