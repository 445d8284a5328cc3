"""What to tell a user whose folder is not a whole run: why it cannot be opened, and what to run."""

import os
import re
import shlex
from contextlib import suppress
from pathlib import Path

from fsbench.bundled import experiments
from fsbench.errors import InputError
from fsbench.report.transaction import MANIFEST, STAGING


def _quoted(path: Path) -> str:
    """The path as one word of a command. Every shell of Windows takes double quotes, and not all take single ones."""
    word = shlex.quote(path.as_posix())
    return f'"{path}"' if os.name == "nt" and word.startswith("'") else word


def _experiment(folder: Path) -> str:
    """The name of the folder's experiment. Its report has it even when the records are gone and the folder is moved."""
    with suppress(OSError, ValueError):
        if title := re.search(r"\\section\*\{(.*)\}\\suppress", (folder / "report.tex").read_text(encoding="utf-8")):
            return title[1].replace("\\_", "_")
    return folder.resolve().name


def remedy(folder: Path) -> str:
    """A sentence that ends with the command that writes the folder again."""
    name, out = _experiment(folder), f"--out {_quoted(folder)}"
    for config in (Path(f"{name}.yaml"), Path(f"{name}.yml")):
        if os.path.isfile(config):
            return f"To write the whole folder again, run: fsbench run {_quoted(config)} {out}"
    if name in experiments():
        return f"To write the whole folder again, run: fsbench run {name} {out}"
    return f"To write the whole folder again, run this with its config file for CONFIG: fsbench run CONFIG {out}"


def incomplete(folder: Path, missing: list[str], empty: bool) -> InputError:
    """The error for a folder that lacks the `missing` records. It is `empty` if it has no record at all."""
    if not os.path.isdir(folder):
        what = "it is a file" if os.path.exists(folder) else "there is no such folder"
        return InputError(f"{folder}: {what}. Name a folder that `fsbench run` wrote.")
    if not os.access(folder, os.X_OK):
        return InputError(f"{folder}: you have no permission to read this folder. Ask its owner for it.")
    if empty and not (folder / MANIFEST).exists():
        if (folder / STAGING).exists():
            return InputError(f"{folder}: its first run is still being saved, or was stopped. {remedy(folder)}")
        inside = sorted(found.parent for name in (MANIFEST, "run.json") for found in folder.glob(f"*/{name}"))
        example = f", such as {inside[0]}" if inside else ""
        return InputError(f"{folder}: it holds no results. Name a folder that `fsbench run` wrote{example}.")
    why = "They were deleted, or left out when the folder was copied or committed."
    if {"run.json", "scores.csv"} <= set(missing) and _experiment(folder) in experiments():
        why = "Git ignores these bulky records, so a clone has only the tables and summaries."
    return InputError(f"{folder}: it is not a whole run, since it lacks {', '.join(missing)}. {why} {remedy(folder)}")
