"""How a user names a data set: the keys of one entry under `datasets`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

type Names = Annotated[
    list[str], BeforeValidator(lambda value: [value] if isinstance(value, str | int | float) else value)
]


class Section(BaseModel):
    """A mapping in a config. Unknown keys are errors, and a name that looks like a number is still a name."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)


class Synthetic(Section):
    kind: Literal["linear", "xor", "madelon", "multilabel", "regression", "friedman"]
    rows: Annotated[int, Field(ge=10)] = 500
    features: Annotated[int, Field(ge=1, le=5_000_000)] = 50
    relevant: Annotated[int, Field(ge=1)] | None = None
    redundant: Annotated[int, Field(ge=0)] = 0
    labels: Annotated[int, Field(ge=2, le=10_000)] = 5
    flip: Annotated[float, Field(ge=0, le=0.5)] = 0.02
    """The share of classes or labels that are flipped."""
    noise: Annotated[float, Field(ge=0, le=100)] = 0.3
    """The standard deviation of the noise on a numeric target, as a multiple of the signal's."""
    seed: Annotated[int, Field(ge=0)] = 0


class Source(Section):
    name: str | None = None
    path: Path | None = None
    openml: Annotated[int, Field(ge=1)] | None = None
    synthetic: Annotated[Synthetic | None, BeforeValidator(lambda v: {"kind": v} if isinstance(v, str) else v)] = None
    test: Path | None = None
    swap: bool = False
    """Train on the test file, and test on the training file."""
    labels: Path | None = None
    target: Names | None = None
    task: str | None = None
    """By default it follows from the targets."""
    groups: str | None = None
    drop: Names = []
    keep: Names = []
    nominal: Names = []
    id: str | None = None
    label: str | None = None
    # How the file is written, where detection needs overriding.
    format: str | None = None
    encoding: str | None = None
    delimiter: (
        Annotated[str, BeforeValidator(lambda v: "\t" if v in ("tab", "\\t") else v), Field(pattern=r"^[\t -!#-~]$")]
        | None
    ) = None
    decimal: Literal[".", ","] | None = None
    header: bool | None = None
    skip: Annotated[int, Field(ge=0)] = 0
    missing: Names = []
    sheet: str | None = None
    transpose: bool = False

    @classmethod
    def keys_of(cls, entry: Any) -> Any:
        """The keys that a bare word stands for: a file if it has an extension, else a catalogue name."""
        if isinstance(entry, str | Path):
            return {"path": entry} if Path(entry).suffix else {"name": str(entry)}
        return entry

    def relative_to(self, folder: Path) -> Source:
        paths = {key: (folder / value.expanduser()).resolve() for key, value in self if isinstance(value, Path)}
        return self.model_copy(update=paths)
