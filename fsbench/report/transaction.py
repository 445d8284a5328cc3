"""How one run takes the place of another in a folder, all at once, whatever else runs or is killed meanwhile.

A writer holds the folder's lock and writes every file into STAGING. Renaming that to PENDING is the one step at which
the folder becomes the new run. The old files are then deleted and the new ones moved in, with run.json last. If the
writer is killed before that is done, the next process to open the folder finishes it.

A reader takes no lock, so it needs no right to write. It reads again if the folder's `version` changed meanwhile.
"""

import os
import shutil
import signal
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

MANIFEST = ".fsbench-files"
"""The names of the files that fsbench wrote. It replaces and deletes no others."""
LOCK = ".fsbench-lock"
STAGING = ".fsbench-staging"
PENDING = ".fsbench-pending"
OBSOLETE = ".fsbench-obsolete"
"""In PENDING, the names of the old files that are still to be deleted."""
ASIDE = "failed-run"
"""Where a run with failures goes, inside the folder, if it would take the place of good results."""

type Files = Mapping[str, bytes | Iterable[bytes]]
type Version = tuple[tuple[int, int, int] | None, list[str]]


def listed(folder: Path, listing: str = MANIFEST) -> set[str]:
    """The names in one of the folder's lists of files, without any that lead out of the folder."""
    try:
        names = (folder / listing).read_text(encoding="utf-8", errors="replace").splitlines()
    except FileNotFoundError, NotADirectoryError:
        return set()
    root = folder.resolve()
    return {name for name in names if name and "\0" not in name and (root / name).parent.resolve().is_relative_to(root)}


def _listing(names: Iterable[str]) -> bytes:
    return "".join(f"{name}\n" for name in sorted(names)).encode()


def _waiting(folder: Path) -> list[str]:
    """The files that are still in PENDING."""
    pending = folder / PENDING
    return sorted((at / name).relative_to(pending).as_posix() for at, _, names in pending.walk() for name in names)


@contextmanager
def _signals_deferred() -> Iterator[None]:
    """Let Ctrl-C or a request to end take effect only after the block. Python allows that in the main thread alone."""
    received: list[int] = []
    names = ("SIGINT", "SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    handlers = {number: signal.getsignal(number) for number in signal.Signals if number.name in names}
    handlers = {number: handler for number, handler in handlers.items() if handler is not None}
    try:
        for number in handlers:
            signal.signal(number, lambda arrived, _: received.append(arrived))
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for arrived in received:
            signal.raise_signal(arrived)


def _finish(folder: Path) -> None:
    """Put a pending run in place. This may be stopped at any step and called again.

    All the old files go before a new one comes, so that not even a program that knows nothing of PENDING sees both.
    """
    pending = folder / PENDING
    if not pending.is_dir():
        return
    with _signals_deferred():
        obsolete = listed(folder, f"{PENDING}/{OBSOLETE}")
        for name in sorted(obsolete, key=lambda name: (Path(name).name != "run.json", Path(name).name == MANIFEST)):
            if not (folder / name).is_dir():
                (folder / name).unlink(missing_ok=True)
        waiting = _waiting(folder)
        needed = {folder, *((folder / name).parent for name in waiting)}
        for emptied in sorted({(folder / name).parent for name in obsolete} - needed, reverse=True):
            with suppress(OSError):  # it holds files of the user's
                emptied.rmdir()
        (pending / OBSOLETE).unlink(missing_ok=True)
        for name in sorted(set(waiting) - {OBSOLETE}, key=lambda name: (name != MANIFEST, name == "run.json")):
            (folder / name).parent.mkdir(exist_ok=True)
            (pending / name).move(folder / name)
        shutil.rmtree(pending)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait until no other process writes to the folder or to its failed run, and finish what a killed one left."""
    from filelock import FileLock

    folder = folder.resolve()
    outer = folder.parent if folder.name == ASIDE and (folder.parent / LOCK).exists() else folder
    with FileLock(outer / LOCK):
        for own in dict.fromkeys((outer, folder, folder / ASIDE)):
            shutil.rmtree(own / STAGING, ignore_errors=True)
            _finish(own)
        yield


def commit(folder: Path, files: Files, obsolete: set[str]) -> None:
    """Delete the `obsolete` files and write the new ones, as one step. The caller has `locked` the folder."""
    staging = folder / STAGING
    try:
        for name, content in {**files, MANIFEST: _listing(files), OBSOLETE: _listing(obsolete)}.items():
            (staging / name).parent.mkdir(parents=True, exist_ok=True)
            with (staging / name).open("wb") as file:
                file.writelines([content] if isinstance(content, bytes) else content)
        with _signals_deferred():
            staging.rename(folder / PENDING)
            _finish(folder)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def is_pending(folder: Path) -> bool:
    return os.path.isdir(folder / PENDING)


def settle(folder: Path) -> None:
    """If a run is pending, wait for its writer or finish its work. A folder that cannot be written stays as it is."""
    if is_pending(folder) or is_pending(folder / ASIDE):
        with suppress(OSError), locked(folder):
            pass


def located(folder: Path, name: str) -> Path:
    """Where a file of the folder's run is, even while that run is pending. The path exists only if the run has it."""
    pending = folder / PENDING
    return pending / name if os.path.exists(pending / name) or os.path.exists(pending / OBSOLETE) else folder / name


def version(folder: Path) -> Version:
    """A value that changes whenever a run is committed to the folder, and whenever one of its files is moved."""
    settle(folder)
    identity = None
    with suppress(OSError):
        status = located(folder, "run.json").stat()
        identity = status.st_ino, status.st_mtime_ns, status.st_size
    return identity, _waiting(folder)
