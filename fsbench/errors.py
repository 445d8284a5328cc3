"""The error that bad input raises, and the words that help to mend it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

from fsbench.text import printable

type Keys = tuple[str | int, ...]


class InputError(ValueError):
    """The user's input is at fault. `keys` leads to the offending entry of a config, where there is one."""

    def __init__(self, message: str, *keys: str | int) -> None:
        super().__init__(message)
        self.keys: Keys = keys

    def __str__(self) -> str:
        """The message quotes the user's words, and a traceback would send their control characters to a terminal."""
        return printable(super().__str__())


@contextmanager
def under(*keys: str | int) -> Iterator[None]:
    """Place any InputError raised inside under these keys of the config."""
    try:
        yield
    except InputError as error:
        error.keys = (*keys, *error.keys)
        raise


def suggest(word: object, valid: Iterable[object]) -> str:
    """The valid word nearest to `word` or, if none is near, a list of the valid ones."""
    folded = {str(option).casefold(): str(option) for option in valid}
    if near := get_close_matches(str(word).casefold(), folded, n=1):
        return f"Did you mean '{folded[near[0]]}'?"
    options = list(folded.values())
    if not options:
        return "There are none here: remove it."
    return f"Choose from: {', '.join(options[:40])}{', ...' if len(options) > 40 else '.'}"


def unknown(kind: str, word: object, valid: Iterable[object]) -> str:
    return f"unknown {kind} '{word}'. {suggest(word, valid)}"
