import gzip

import arff as liac
import numpy as np
import pytest

import fsbench
from fsbench.data.training import dense
from fsbench.loading.readers.arff import read_arff
from fsbench.loading.source import Source

HEADER = "@relation r\n@attribute a numeric\n@attribute b {x,'y, z'}\n@attribute class {no,yes}\n@data\n"
ROWS = "1.5,x,yes\n?,'y, z',no\n0,?,no\n"
AWKWARD = ["a b", "it's", "x,y", "50%", "{k} ", 'say "hi"', "naïve", "特征", "back\\slash", "nan", "None", "1"]


def load(tmp_path, text, **keys):
    (tmp_path / "t.arff").write_bytes(text.encode())
    return fsbench.load_dataset("t.arff", **keys)


@pytest.mark.parametrize(
    "text",
    [
        HEADER + ROWS,
        "\ufeff" + (HEADER + ROWS).replace("\n", "\r\n"),
        (HEADER + ROWS).replace("\n", "\r"),
        HEADER.replace("@attribute ", "@ATTRIBUTE\t").replace("numeric", "REAL [0,9] % c").replace("b {", "b{") + ROWS,
        "% comment\n\n" + HEADER + '1.5 , "x" ,\tyes % a, comment\n\n% more\n ? ,"y, z",no,\n\'0\',?,no',
        HEADER + "1.5\tx\tyes\n? 'y, z' no\n0 ? no\n",
        HEADER + "{0 1.5, 2 yes}\n{1 'y, z',0 ?}\n{1 ?}\n",
        HEADER + "1.5,x,yes\n{0 ?, 1 'y, z'} % comment\n{1 ?}\n",
    ],
)
def test_spellings_of_one_table(tmp_path, text):
    data = load(tmp_path, text)
    np.testing.assert_array_equal(dense(data.matrix), [[1.5, 0], [np.nan, 1], [0, np.nan]])
    assert (data.feature_names, data.feature_levels) == (["a", "b"], [None, ("x", "y, z")])
    assert (list(data.y), list(data.y.cat.categories)) == (["yes", "no", "no"], ["no", "yes"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + ROWS + "oops,x,no", r"t.arff:9: column 'a': 'oops' is not a finite number"),
        (HEADER + ROWS + "inf,x,no", r"t.arff:9: column 'a'"),
        (HEADER + ROWS + ",x,no", r"t.arff:9: column 'a'.*write \?"),
        (HEADER + ROWS + "1,x,yse", r"t.arff:9: column 'class'.*Did you mean 'yes'"),
        (HEADER + ROWS + "1,x", r"t.arff:9: 2 values for 3 columns"),
        (HEADER + ROWS + "1,x,no,{5}", r"t.arff:9: row weights"),
        (HEADER + "{0 1}\n{3 1}", r"t.arff:7: each index"),
        (HEADER + "{0 1,0 2}", r"t.arff:6: each index"),
        (HEADER + "{0 1}, {2}", r"t.arff:6: write a sparse row"),
        (HEADER.replace("numeric", "numerc") + ROWS, r"t.arff:2: .*Did you mean 'numeric'"),
        (HEADER.replace("attribute b", "attribute a") + ROWS, r"t.arff:3: two columns are named 'a'"),
        (HEADER, r"t.arff:5: @data needs"),
        ("a,b\n1,2", r"t.arff:1: expected '@attribute"),
    ],
)
def test_errors_name_the_line(tmp_path, text, message):
    with pytest.raises(fsbench.InputError, match=message):
        load(tmp_path, text)


def test_a_truncated_gzip_file(tmp_path):
    (tmp_path / "t.arff.gz").write_bytes(gzip.compress((HEADER + ROWS).encode())[:-9])
    with pytest.raises(fsbench.InputError, match=r"not a whole \.gz file"):
        fsbench.load_dataset("t.arff.gz")


def test_a_test_file_is_matched_by_names_not_by_codes(tmp_path):
    other = "@attribute class {yes,no}\n@attribute b {new,x}\n@attribute a real\n@data\nyes,x,1\nno,new,2\n"
    (tmp_path / "test.arff").write_text(other)
    data = load(tmp_path, HEADER + ROWS, test="test.arff")
    assert (data.n_train, list(data.y[3:]), list(data.X.b[3:])) == (3, ["yes", "no"], ["x", "new"])


@pytest.mark.parametrize("seed", range(20))
def test_reads_back_what_liac_arff_writes(tmp_path, seed):
    rng = np.random.default_rng(seed)
    kinds = [rng.choice(AWKWARD, 3, replace=False).tolist() if rng.random() < 0.5 else "REAL" for _ in range(6)]
    rows = [
        [
            None
            if rng.random() < 0.1
            else rng.normal() * 10.0 ** rng.integers(-9, 9)
            if kind == "REAL"
            else str(rng.choice(kind))
            for kind in kinds
        ]
        for _ in range(15)
    ]
    written = [dict(enumerate(row)) for row in rows] if seed % 2 else rows
    attributes = [(f"column {j}", kind) for j, kind in enumerate(kinds)]
    (tmp_path / "t.arff").write_bytes(liac.dumps({"relation": "r", "attributes": attributes, "data": written}).encode())
    sheet = read_arff(tmp_path / "t.arff", Source())
    read = [
        [
            None if np.isnan(x) else x if levels is None else levels[int(x)]
            for x, levels in zip(row, sheet.levels, strict=True)
        ]
        for row in dense(sheet.matrix)
    ]
    assert read == rows


def test_mutated_files_load_or_give_a_located_error(tmp_path):
    rng, refused = np.random.default_rng(0), 0
    for _ in range(400):
        text = list(HEADER + ROWS * 2 + "{0 1, 1 'y, z'}\n" * rng.integers(2))
        for position in rng.integers(len(text), size=3):
            text[position] = rng.choice(["", "'", '"', "{", "}", ",", "%", "\n", "\\", "?", " ", "-", "9" * 30, "\0"])
        try:
            load(tmp_path, "".join(text))
        except fsbench.InputError as error:
            refused += 1
            assert "t.arff" in str(error)
    assert refused > 200
