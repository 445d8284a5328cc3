"""Parquet files."""

import io
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

from fsbench.data.limits import check_dense
from fsbench.errors import InputError
from fsbench.loading.files import read_bytes
from fsbench.loading.readers.columns import sheet_of_table
from fsbench.loading.sheet import Sheet
from fsbench.loading.source import Source


def read_parquet(path: Path, source: Source) -> Sheet:
    content = io.BytesIO(read_bytes(path))
    try:
        file = parquet.ParquetFile(content)
        check_dense(file.metadata.num_rows, 3 * file.metadata.num_columns)
        table = file.read(use_threads=False).unify_dictionaries()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path}: cannot be read as Parquet ({error}). Copy or save it again.") from None
    # pandas stores its index after the columns. It belongs in front, where it cannot be taken for the target.
    index = [name for name in (table.schema.pandas_metadata or {}).get("index_columns", []) if isinstance(name, str)]
    if index:
        table = table.select([*index, *(name for name in table.column_names if name not in index)])
    sheet = sheet_of_table(path, table, table.column_names, source, lambda row: f"{path}, row {row + 1}")
    sheet.text.update(index)
    sheet.inferred.difference_update(index)
    return sheet
