"""Users' text, made safe to show. The records keep it exact; whatever a person reads goes through this module."""

import json
import re
import sys
from typing import Any

_CONTROLS = (
    r"\x7f-\x9f\xad\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ud800-\udfff\ufeff\ufff9-\ufffb\ufffe\uffff"
)
"""Beside C0: DEL, C1, the marks that reorder or break a line, and those that show as nothing.

The zero-width joiner and non-joiner are left out, because Persian, Indic scripts and emoji are written with them.
"""
_IN_MESSAGE = re.compile(rf"[\x00-\x1f{_CONTROLS}]")
_IN_NAME = re.compile(rf"{_IN_MESSAGE.pattern}|\\(?=x[0-9a-f]{{2}}|u[0-9a-f]{{4}}|U[0-9a-f]{{8}})")
_IN_JSON = re.compile(f"[{_CONTROLS}]")

_STAND_INS = {
    **{"●": "(+)", "○": "(-)", "↑": "(^)", "↓": "(v)", "±": "+/-", "×": "x", "→": "->", "←": "<-"},
    **{"≤": "<=", "≥": ">=", "≠": "!=", "²": "^2", "³": "^3", "₁": "_1", "₂": "_2", "·": "*", "√": "sqrt", "Σ": "sum"},
}
"""What a console shows for one of fsbench's own symbols if its encoding lacks it."""
_SYMBOL = re.compile(f"[{''.join(_STAND_INS)}]")
_LONE_SYMBOL = re.compile(rf"(?<!\S)(?:{_SYMBOL.pattern}(?!\S)|±(?=\d))")


def _code(match: re.Match[str]) -> str:
    number = ord(match[0])
    return f"\\x{number:02x}" if number < 0x100 else f"\\u{number:04x}"


def visible(text: str) -> str:
    r"""Text for a table, a report or a figure, with each control character as its code, such as `\x1b`.

    Two texts never come out alike: a backslash that would be read as the start of a code is itself shown as `\x5c`.
    So apply this once only.
    """
    return _IN_NAME.sub(_code, text)


def printable(message: str) -> str:
    """A message on one line, with no control character. Backslashes stay, since it may hold paths or other messages."""
    return _IN_MESSAGE.sub(_code, message.replace("\n", r"\n"))


def encoding_of(err: bool = False) -> str:
    """The encoding of the standard output, or of the standard error."""
    return getattr(sys.stderr if err else sys.stdout, "encoding", None) or "utf-8"


def with_stand_ins(text: str, encoding: str, anywhere: bool = False) -> str:
    """Spell in ASCII the symbols that the encoding lacks.

    A symbol inside a word may be part of a user's name, so it is left unless `anywhere` is set.
    """
    pattern = _SYMBOL if anywhere else _LONE_SYMBOL
    return pattern.sub(lambda match: match[0] if match[0].encode(encoding, "ignore") else _STAND_INS[match[0]], text)


def encodable(text: str, encoding: str) -> str:
    """Each character that the encoding lacks becomes its code, so that names stay distinct."""
    return text.encode(encoding, "backslashreplace").decode(encoding)


def for_console(message: str, err: bool = False) -> str:
    """A message as the standard output, or the standard error, can show it."""
    encoding = encoding_of(err)
    return encodable(with_stand_ins(printable(message), encoding), encoding)


def json_text(value: Any, encoding: str = "utf-8", **options: Any) -> str:
    """JSON that reads back exactly, holds no control character, and is valid UTF-8 when written in this encoding."""
    text = json.dumps(value, ensure_ascii=encoding.lower() not in ("utf-8", "utf8"), **options)
    return _IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
