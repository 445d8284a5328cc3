"""The results folder. fsbench replaces and deletes only the files that its manifest there lists."""

import shutil
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import pandas as pd

from fsbench.errors import InputError
from fsbench.experiment.results import COLUMNS, Results
from fsbench.report.stored import OPTIONAL, read_records

MANIFEST = ".fsbench-files"
STAGING = ".fsbench-staging"
ASIDE = "failed-run"
"""Where a run with failures goes, inside the folder, if it would take the place of good results."""


def _manifest(names: set[str]) -> bytes:
    return "".join(f"{name}\n" for name in sorted(names)).encode()


def _listed(folder: Path) -> set[str]:
    manifest, root = folder / MANIFEST, folder.resolve()
    names = manifest.read_text(encoding="utf-8").splitlines() if manifest.is_file() else []
    return {name for name in names if (root / name).parent.resolve().is_relative_to(root)}


def _refuse_strangers(folder: Path, names: Iterable[str]) -> None:
    if (folder / "run.json").is_file() and not (folder / MANIFEST).exists() and (folder / "summary.csv").is_file():
        return  # a results folder that was copied without its hidden file
    for name in sorted(set(names) - _listed(folder)):
        if (folder / name).exists():
            raise InputError(f"{folder / name} was not written by fsbench. Move it, or name another folder with --out.")


def prepare(folder: Path) -> None:
    """Find out before a run, rather than after it, whether its results can go here."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"{folder}: cannot write there ({error.strerror}). Name another folder with --out.") from None
    records = (f"{name}.csv" for name in COLUMNS if name not in OPTIONAL)
    _refuse_strangers(folder, ["run.json", "report.md", "report.html", "report.tex", *records])


def _good_cells(frame: pd.DataFrame) -> set[tuple[object, ...]]:
    keys = [key for key in ("dataset", "selector", "n_features", "classifier", "metric", "measure") if key in frame]
    return set(map(tuple, frame.loc[frame["status"] == "ok", keys].values.tolist()))


def would_lose(results: Results, folder: Path) -> bool:
    """Whether the folder has good cells that these results lack."""
    with suppress(InputError):  # there are no earlier results
        names = "summary", "stability"
        return any(_good_cells(read_records(folder, name)) - _good_cells(getattr(results, name)) for name in names)
    return False


def destination(results: Results, folder: Path) -> Path:
    return folder / ASIDE if results.failed and would_lose(results, folder) else folder


def _remove(folder: Path, names: set[str]) -> None:
    for name in names:
        (folder / name).unlink(missing_ok=True)
    for emptied in {(folder / name).parent for name in names} - {folder}:
        with suppress(OSError):
            emptied.rmdir()


def write_folder(files: Mapping[str, bytes | Iterable[bytes]], folder: Path) -> None:
    """Everything is written aside first, so that a full disk leaves the earlier results whole.

    While the files then move into place there is no run.json, so a mixture is never taken for a run.
    """
    old, new, staging = _listed(folder), set(files), folder / STAGING
    _refuse_strangers(folder, new)
    try:
        for name, content in {**files, "both": _manifest(old | new), "new": _manifest(new)}.items():
            (staging / name).parent.mkdir(parents=True, exist_ok=True)
            with (staging / name).open("wb") as file:
                file.writelines([content] if isinstance(content, bytes) else content)
        (staging / "both").replace(folder / MANIFEST)
        _remove(folder, (old - new) | {"run.json"})
        for name in sorted(new, key="run.json".__eq__):
            (folder / name).parent.mkdir(exist_ok=True)
            (staging / name).replace(folder / name)
        (staging / "new").replace(folder / MANIFEST)
    except OSError as error:
        raise InputError(
            f"{folder}: cannot write the results ({error.strerror}). Make room and run this again."
        ) from None
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def clear_aside(folder: Path) -> None:
    """After a run has taken the folder, an earlier failed one is stale."""
    if aside := _listed(folder / ASIDE):
        _remove(folder, {f"{ASIDE}/{name}" for name in (*aside, MANIFEST)})
        with suppress(OSError):
            (folder / ASIDE).rmdir()
