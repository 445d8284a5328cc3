"""One reader for each kind of file. Each returns a Sheet."""

from pathlib import Path
from pkgutil import resolve_name

from fsbench.errors import InputError
from fsbench.loading.files import read_bytes, uncompressed
from fsbench.loading.sheet import Sheet
from fsbench.loading.source import Source

# A reader is imported when it is needed, with its library.
_READERS = {
    "arff:read_arff": ".arff",
    "arrays:read_matlab": ".mat",
    "arrays:read_numpy": ".npy .npz",
    "arrays:read_svmlight": ".svm .svmlight .libsvm",
    "delimited:read_delimited": ".csv .tsv .tab .txt .data .dat",
    "workbook:read_workbook": ".xlsx .xlsm .xls .xlsb .ods",
    "parquet:read_parquet": ".parquet .pq",
}
# The keys that only some modules' readers take.
_ONLY_FOR = dict.fromkeys(("transpose", "header", "skip", "decimal"), ("delimited", "workbook")) | {
    "sheet": ("workbook",),
    "delimiter": ("delimited",),
    "encoding": ("delimited", "arff"),
}
READERS = {suffix: reader for reader, suffixes in _READERS.items() for suffix in suffixes.split()}


def read_sheet(path: Path, source: Source, has_header: bool = False) -> Sheet:
    """`has_header` says that a text table is known to name its columns, so that this need not be guessed."""
    bare = ".csv" if path.suffix.lower() == ".zip" else ""
    suffix = f".{source.format}" if source.format else uncompressed(path).suffix.lower() or bare
    if suffix not in READERS:
        read_bytes(path)  # a misspelt name is the likelier fault
        kinds = ", ".join(suffix[1:] for suffix in READERS)
        raise InputError(f"{path}: cannot read '{suffix}' files. Set `format` to, or save it as, one of: {kinds}.")
    for key in sorted(_ONLY_FOR.keys() & source.model_dump(exclude_defaults=True).keys()):
        if not READERS[suffix].startswith(_ONLY_FOR[key]):
            raise InputError(f"{path}: `{key}` does not apply to '{suffix}' files. Remove it, or save the data as CSV.")
    if has_header and source.header is None:
        source = source.model_copy(update={"header": True})
    return resolve_name(f"{__name__}.{READERS[suffix]}")(path, source).with_missing(source.missing)
