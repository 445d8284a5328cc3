"""A table as booktabs LaTeX. One that would overrun the page is cut into several."""

import re
from collections.abc import Iterator

from fsbench.report.table import Cell, Table
from fsbench.text import visible

_SYMBOLS = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", '"': r"\texttt{\char34}", "`": r"\textasciigrave{}"},
    **{"[": "{[}", "*": "{*}"},  # these two would be read as part of a \\ before them
    **{"±": r"$\pm$", "×": r"$\times$", "↑": r"$\uparrow$", "↓": r"$\downarrow$", "●": r"$\bullet$", "○": r"$\circ$"},
}
_TRANSLATION = str.maketrans(_SYMBOLS)
LINE, PAGE, PARAGRAPH = 119, 48, 36
"""Bold digits across and rows down that fit, and the characters after which a cell wraps."""


def escape(text: str) -> str:
    return re.sub(r"-(?=-)", "-{}", visible(text).translate(_TRANSLATION))


def _prose(text: str) -> str:
    """A note, in which names stand in quotes."""
    return re.sub(r"(?<!\S)'(?=\S)", "`", escape(text))


def _cell(cell: Cell) -> str:
    return f"\\textbf{{{escape(cell.text)}}}" if cell.bold else escape(cell.text)


def _column_groups(widths: list[int], labels: int) -> Iterator[list[int]]:
    group: list[int] = []
    # A label's letters are narrower than bold digits.
    room = [(min(width, PARAGRAPH) + 1) * (0.75 if j < labels else 1) for j, width in enumerate(widths)]
    for column in range(labels, len(widths)):
        if group and sum(room[j] for j in [*range(labels), *group, column]) > LINE:
            yield [*range(labels), *group]
            group = []
        group.append(column)
    yield [*range(labels), *group]


def _tabular(rows: list[list[Cell]], columns: list[int], widths: list[int]) -> str:
    kinds = "".join("l" if widths[j] <= PARAGRAPH else r"p{0.3\linewidth}" for j in columns)
    header, *body = (" & ".join(_cell(row[j]) for j in columns) + r" \\" for row in rows)
    return "\n".join(
        [f"\\begin{{tabular}}{{{kinds}}}", r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    )


def latex(table: Table) -> str:
    header = list(map(Cell, table.header))
    widths = [max(len(visible(cell.text)) for cell in column) for column in zip(header, *table.rows, strict=True)]
    height = PAGE if max(widths) <= PARAGRAPH else PAGE // 2
    floats, room = list[list[str]](), 0
    for start in range(0, max(len(table.rows), 1), height):
        rows = [header, *table.rows[start : start + height]]
        for columns in _column_groups(widths, table.labels):
            if len(rows) > room:
                floats.append([])
                room = height
            floats[-1].append(_tabular(rows, columns, widths))
            room -= len(rows) + 1
    floats[-1].append(f"\\parbox{{\\linewidth}}{{{' '.join(map(_prose, table.notes))}}}")
    captions = [
        f"\\caption{{{escape(table.title)}}}\\label{{tab:{table.name}}}",
        f"\\caption{{{escape(table.title)} (continued)}}",
    ]
    opening = "\\begin{table*}[htp]\n\\centering\\scriptsize\\setlength{\\tabcolsep}{4pt}\n"
    between = "\n\\par\\medskip\n"
    return "".join(
        f"{opening}{captions[n > 0]}\\smallskip\n{between.join(parts)}\n\\end{{table*}}\n"
        for n, parts in enumerate(floats)
    )


def document(title: str, tables: list[Table]) -> str:
    """All the tables, to compile as it is. Text in other scripts than Latin needs xelatex or lualatex, and a font."""
    preamble = "\\documentclass{article}\n\\usepackage[margin=2cm]{geometry}\n\\usepackage{booktabs}\n"
    inputs = "".join(
        f"\\input{{tables/{table.name}.tex}}\n" + "\\clearpage\n" * (n % 4 == 3) for n, table in enumerate(tables)
    )
    return (
        f"{preamble}\\begin{{document}}\n\\section*{{{escape(title)}}}\\suppressfloats[t]\n{inputs}\\end{{document}}\n"
    )
