"""Excel and OpenDocument workbooks, whose cells take the same path as those of a CSV file."""

import io
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from fsbench.errors import InputError, unknown
from fsbench.loading.files import read_bytes
from fsbench.loading.readers.delimited import sheet_of_rows
from fsbench.loading.sheet import Sheet
from fsbench.loading.source import Source


def read_workbook(path: Path, source: Source) -> Sheet:
    content = io.BytesIO(read_bytes(path))
    try:
        book = CalamineWorkbook.from_filelike(content)
        if source.sheet is not None and source.sheet not in book.sheet_names:
            raise InputError(f"{path}: {unknown('sheet', source.sheet, book.sheet_names)}")
        names = [source.sheet] if source.sheet else book.sheet_names
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
    except CalamineError as error:
        raise InputError(
            f"{path}: cannot be read as a workbook ({error}). Save it again, without a password."
        ) from None
    tables = [name for name, sheet in sheets.items() if sheet.width > 1 and sheet.height > 2]
    if len(tables) != 1:
        raise InputError(f"{path}: {len(tables)} sheets hold a table ({', '.join(tables)}). Name one with `sheet`.")
    rows = sheets[tables[0]].to_python(skip_empty_area=False)
    cells = ([int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row] for row in rows)
    return sheet_of_rows(path, cells, source)
