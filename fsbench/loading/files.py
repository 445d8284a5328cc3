"""A file's content, compressed or not."""

import io
import zipfile
from collections.abc import Callable
from compression import bz2, gzip, lzma, zlib, zstd
from pathlib import Path
from typing import IO, Any

from fsbench.data.limits import check_unpacked, unpacked_limit
from fsbench.errors import InputError, suggest

# In a table of numbers there is too little text to tell one legacy code page from another.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


def _only_member(content: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(content)
    members = [member for member in archive.infolist() if not member.is_dir() and "__MACOSX" not in member.filename]
    if len(members) != 1:
        raise zipfile.BadZipFile(f"it holds {len(members)} files, not one")
    return archive.open(members[0])


_OPENERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": zstd.open,
    ".zip": _only_member,
}


def uncompressed(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _OPENERS else path


def read_bytes(path: Path) -> bytes:
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        beside = sorted(
            other.name for other in path.parent.glob("*") if other.suffix == path.suffix or other.stem == path.stem
        )
        raise InputError(
            f"{path}: no such file. {suggest(path.name, beside) if beside else 'Check the path.'}"
        ) from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Name a readable file.") from None
    try:
        if opener := _OPENERS.get(path.suffix.lower()):
            packed, content = len(content), opener(io.BytesIO(content)).read(unpacked_limit(len(content)) + 1)
            check_unpacked(path, packed, len(content))
        if content.startswith(b"PK\3\4"):  # a workbook or an .npz file
            check_unpacked(
                path, len(content), sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
            )
    except (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: not a whole {path.suffix} file ({error}). Copy or compress it again.") from None
    return content


def read_utf8(path: Path, encoding: str | None = None) -> tuple[bytes, list[str]]:
    """A text file's content as UTF-8, and a note if its encoding had to be assumed."""
    content = read_bytes(path)
    if encoding is None and content.isascii() and b"\0" not in content[:4]:  # there is nothing to decode
        return content, []
    import chardet

    used = encoding or chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)["encoding"]
    try:
        content = content.decode(used or "utf-8").removeprefix("\ufeff").encode()
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{path}: cannot be read as text ({error}). Save it as UTF-8, or set `encoding`.") from None
    note = f"{path.name} is not UTF-8, and was read as Windows-1252. If names look wrong, set `encoding`."
    return content, [note] if encoding is None and "1252" in (used or "") else []


def lines_of(content: bytes) -> IO[str]:
    """UTF-8 as lines, with every kind of line ending as a newline."""
    return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8")


def read_text(path: Path) -> str:
    return lines_of(read_utf8(path)[0]).read()
