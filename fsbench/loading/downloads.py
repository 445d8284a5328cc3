"""Files from the network: verified before they enter the cache, and again whenever they are read."""

import hashlib
import os
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from fsbench.errors import InputError
from fsbench.loading.files import read_bytes
from fsbench.storage import cache_folder


def download_folder() -> Path:
    return cache_folder() / "downloads"


def clear_downloads() -> None:
    shutil.rmtree(download_folder(), ignore_errors=True)


def offline() -> bool:
    return os.environ.get("FSBENCH_OFFLINE", "").lower() not in ("", "0", "false", "no")


def patience() -> float:
    """The seconds for which a server may say nothing."""
    try:
        return float(os.environ.get("FSBENCH_DOWNLOAD_TIMEOUT") or 20)
    except ValueError:
        raise InputError("FSBENCH_DOWNLOAD_TIMEOUT must be a number of seconds.") from None


def local_copies(name: str) -> list[Path]:
    """Files of this name, gzipped or not, anywhere under FSBENCH_DATA_DIR."""
    folder = os.environ.get("FSBENCH_DATA_DIR")
    return sorted(path for end in ("", ".gz") for path in Path(folder).expanduser().rglob(name + end)) if folder else []


@dataclass(frozen=True)
class Remote:
    name: str
    url: str
    checksum: str
    """As "sha256:..." or "md5:...", of the uncompressed content."""

    @property
    def cached(self) -> Path:
        return download_folder() / self.name

    def _is_whole(self, path: Path) -> bool:
        algorithm, _, expected = self.checksum.partition(":")
        try:
            return hashlib.new(algorithm, read_bytes(path), usedforsecurity=False).hexdigest() == expected
        except InputError:
            return False

    def at_hand(self) -> Path | None:
        return next(filter(self._is_whole, [*local_copies(self.name), self.cached]), None)

    def fetch(self) -> Path:
        if found := self.at_hand():
            return found
        wrong = "".join(
            f" {path} has the wrong checksum." for path in [*local_copies(self.name), self.cached] if path.exists()
        )
        remedy = f"Get {self.url} and save it as {self.cached}, or as {self.name} under FSBENCH_DATA_DIR.{wrong}"
        if offline():
            raise InputError(f"{self.name} is not here, and FSBENCH_OFFLINE is set. {remedy}")
        try:
            download(self.url, self.checksum, self.cached)
        except (OSError, ValueError) as error:
            raise InputError(f"the download of {self.name} failed: {error} {remedy}") from None
        return self.cached


def download(url: str, checksum: str | None, path: Path) -> None:
    """`path` is replaced only by a whole file with the right checksum."""
    import pooch

    print(f"Downloading {url}", file=sys.stderr)
    pooch.get_logger().setLevel("WARNING")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as folder:
        downloader = pooch.HTTPDownloader(timeout=patience(), chunk_size=2**16)
        Path(pooch.retrieve(url, checksum, "download", folder, downloader=downloader)).replace(path)
