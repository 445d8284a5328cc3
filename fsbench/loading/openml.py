"""OpenML data sets by id.

The openml package reads the description. It has no timeouts, so it runs in a process that can be killed; and it
cannot load multi-label or sparse data, so the ARFF file is fetched and read like any other.
"""

import hashlib
import json
import logging
import os
import tempfile
from pathlib import Path
from typing import Any

from fsbench.errors import InputError
from fsbench.loading.downloads import Remote, download, download_folder, local_copies, offline, patience
from fsbench.loading.source import Source
from fsbench.processes.pool import ProcessPool
from fsbench.storage import write_atomically

_START_UP = 10
"""Seconds allowed for importing the package."""


def _describe(number: int, folder: str) -> dict[str, Any] | str:
    """The description, or what went wrong."""
    os.environ.update(OPENML_CACHE_DIR=folder, XDG_CONFIG_HOME=folder)
    logging.disable()
    import openml

    openml.config.set_root_cache_directory(folder)
    openml.config.set_retry_policy("human", 2)
    if server := os.environ.get("FSBENCH_OPENML_SERVER", "").rstrip("/"):
        openml.config.server = server if "/api/" in server else f"{server}/api/v1/xml"
    try:
        found = openml.datasets.get_dataset(number, download_data=False)
    except KeyError:
        return "the server's answer was not OpenML's"
    except Exception as error:
        return " ".join(str(error).split())[:300]
    ignored = [found.row_id_attribute or "", *(found.ignore_attribute or ())]
    return {
        "name": found.name,
        "url": found.url,
        "checksum": found.md5_checksum and f"md5:{found.md5_checksum}",
        "target": [name for name in (found.default_target_attribute or "").split(",") if name],
        "ignored": [name.strip("\"' ") for names in ignored for name in names.split(",") if name],
    }


def _ask(number: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder, ProcessPool(1) as pool:
        try:
            answer = pool.submit(_describe, number, folder, timeout=patience() + _START_UP).result()
        except TimeoutError:
            answer = "the server did not answer in time"
    if isinstance(answer, str):
        raise InputError(f"OpenML data set {number}: {answer}. Check the id and FSBENCH_OPENML_SERVER, or try later.")
    return answer


def _record(number: int) -> Path:
    return download_folder() / f"openml-{number}.json"


def _seal(about: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(about, sort_keys=True).encode()).hexdigest()


def _known(number: int) -> dict[str, Any] | None:
    for path in [*local_copies(_record(number).name), _record(number)]:
        try:
            about = json.loads(path.read_bytes())
            if about.pop("seal") == _seal(about):
                return about
        except OSError, ValueError, KeyError, TypeError, AttributeError:
            continue
    return None


def _remote(number: int, about: dict[str, Any]) -> Remote:
    return Remote(f"openml-{number}.arff", about["url"], about["checksum"])


def at_hand(number: int) -> bool:
    return bool((about := _known(number)) and _remote(number, about).at_hand())


def locate(number: int) -> Source:
    """The data set as a local file. Its targets and the columns to ignore come from its description."""
    if (about := _known(number)) is None:
        if offline():
            raise InputError(
                f"OpenML data set {number} is not here, and FSBENCH_OFFLINE is set. Run `fsbench fetch {number}` "
                f"where there is a network, and put openml-{number}.json and .arff in {_record(number).parent}."
            )
        about = _ask(number)
        try:
            if not about["checksum"]:  # then the first download sets it
                download(about["url"], None, path := _remote(number, about).cached)
                about["checksum"] = f"sha256:{hashlib.sha256(path.read_bytes()).hexdigest()}"
            _remote(number, about).fetch()
            write_atomically(_record(number), json.dumps(about | {"seal": _seal(about)}).encode())
        except OSError as error:
            raise InputError(f"OpenML data set {number} could not be stored: {error}. Try again.") from None
    path = _remote(number, about).fetch()
    return Source(path=path, label=about["name"], target=about["target"] or None, drop=about["ignored"])
