"""A table as people really save it gives the same data set as a clean one, or says what is in doubt."""

import bz2
import gzip
import lzma
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse
from sklearn.datasets import dump_svmlight_file

import fsbench
from fsbench.data.training import dense

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
rng = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "größe": rng.normal(size=30).round(4),
        "count": rng.integers(9, size=30),
        "city": rng.choice(["Köln", "New York", "Paris, TX"], 30),
        "ratio": np.where(np.arange(30) % 7 == 3, np.nan, rng.random(30)),
        "kind": rng.choice(["None", "NA", "mild"], 30),
    }
)
CLEAN = TABLE.to_csv(index=False)
NUMBERS = TABLE.drop(columns="city").assign(kind=np.arange(30) % 3)


def load(content, name="t.csv", **keys):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return fsbench.load_dataset(name, **keys)


def assert_is(data, table=TABLE, names=True):
    features = table.iloc[:, :-1]
    assert not names or [name.lower() for name in data.feature_names] == list(features)
    expected = features.apply(lambda column: column.astype("category").cat.codes if column.name == "city" else column)
    np.testing.assert_array_equal(dense(data.matrix), expected)
    assert list(data.y) == list(table.iloc[:, -1].astype(str))


HEADER, BODY = CLEAN.split("\n", 1)
FORMS = {
    "clean": CLEAN,
    "semicolons and decimal commas": TABLE.to_csv(index=False, sep=";", decimal=","),
    "commas and quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "pipes": TABLE.to_csv(index=False, sep="|"),
    "spaces": TABLE.to_csv(index=False, sep=" ", na_rep="NA"),
    "all quoted": TABLE.to_csv(index=False, quoting=1),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "title": "Survey of 2026, final\n\n" + CLEAN,
    "title from a spreadsheet": "Survey,,,,\n,,,,\n" + CLEAN,
    "comments": "# made by a tool\n# version 2\n" + CLEAN,
    "separator hint": "sep=;\n" + TABLE.to_csv(index=False, sep=";"),
    "blank rows": CLEAN.replace("\n", "\n\n,,,,\n", 3) + "\n \n",
    "padded and cased names": HEADER.replace(",", " , ").replace("count", "COUNT") + "\n" + BODY,
    "a space after each comma": CLEAN.replace(",", ", ").replace(",  TX", ", TX"),
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "pandas index": TABLE.to_csv(),
    "pandas index saved twice": TABLE.reset_index(names="Unnamed: 0").to_csv(),
    "r row names": TABLE.rename("r{}".format).to_csv(index_label=False),
    **{
        f"missing as {word}": TABLE.to_csv(index=False, na_rep=word)
        for word in ["NA", "NaN", "null", "?", "N/A", "#N/A", "None", "-", "."]
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_text_forms(form):
    assert_is(load(FORMS[form]))


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed(suffix, module):
    assert_is(load(module.compress(CLEAN.encode()), f"t.csv.{suffix}"))


def test_zip_excel_and_parquet():
    with zipfile.ZipFile("t.zip", "w") as archive:
        archive.writestr("t.csv", CLEAN)
    rounded = TABLE.round(9)  # a workbook keeps 15 digits
    with pd.ExcelWriter("t.xlsx") as book:
        pd.DataFrame({"Notes": ["see the next sheet"]}).to_excel(book, sheet_name="About", index=False)
        rounded.to_excel(book, sheet_name="Data", startrow=2, startcol=1, index=False)
    TABLE.rename("r{}".format).to_parquet("t.parquet")
    for name, table in (("t.zip", TABLE), ("t.xlsx", rounded), ("t.parquet", TABLE)):
        assert_is(fsbench.load_dataset(name), table)


def test_no_header_and_numbers_for_names():
    assert_is(load(BODY), names=False)
    assert_is(load(NUMBERS.to_csv(index=False, header=False)), NUMBERS, names=False)
    assert_is(load(NUMBERS.to_csv(index=False, header=range(4))), NUMBERS, names=False)


def test_arrays():
    table = NUMBERS.fillna(0).round(9)
    X, y = table.iloc[:, :-1].to_numpy(), table["kind"].to_numpy()
    io.savemat("dense.mat", {"X": X, "Y": y[:, None]})
    io.savemat("sparse.mat", {"X": sparse.csc_array(X), "Y": y})
    np.savez("t.npz", X=X, y=y)
    np.save("t.npy", table.to_numpy())
    dump_svmlight_file(X, y, "t.svm", zero_based=False)
    for name in ("dense.mat", "sparse.mat", "t.npz", "t.npy", "t.svm"):
        assert_is(fsbench.load_dataset(name), table, names=False)
    assert sparse.issparse(fsbench.load_dataset("t.svm").X)


def test_svmlight_labels_and_a_narrower_test_file():
    Path("test.svm").write_text("2 1:1\n")
    data = load("0,1 1:1 3:2\n1 2:5\n", "t.svm", test="test.svm")
    assert (data.X.toarray().tolist(), data.n_train) == ([[1, 0, 2], [0, 5, 0], [1, 0, 0]], 2)
    assert data.y.tolist() == [[1, 1, 0], [0, 1, 0], [0, 0, 1]]


def test_pickled_arrays_are_refused():
    np.savez("t.npz", X=np.array([[{}]]), y=[1])
    with pytest.raises(fsbench.InputError, match="cannot be read"):
        fsbench.load_dataset("t.npz")


def test_genes_in_rows_joined_by_sample_id():
    table = NUMBERS.rename("s{}".format)
    table.iloc[::-1, -1:].to_csv("labels.csv", index_label="sample")
    genes = table.iloc[:, :-1].T.assign(Description="text").to_csv(sep="\t", index_label="gene")
    assert_is(load(genes, "t.tsv", transpose=True, labels="labels.csv", drop="Description"), NUMBERS)
    with pytest.raises(fsbench.InputError, match="add `transpose: true`"):
        fsbench.load_dataset("t.tsv", labels="labels.csv")


def test_keys_override_detection():
    table = TABLE.rename(columns={"größe": "длина"}).replace("Köln", "Koeln")
    text = "a,b,c,d,e\n" + table.to_csv(index=False, sep="~", na_rep="-999")
    assert_is(
        load(text.encode("cp1251"), "t.log", format="csv", encoding="cp1251", delimiter="~", skip=1, missing=-999),
        table,
    )


def spoilt(row, column, value, table=TABLE):
    table = table.astype(object)
    table.loc[row, column] = value
    return table.to_csv(index=False)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\n\n" + spoilt(4, "größe", "oops"), r"t.csv:8: column 'größe' holds numbers, but 'oops'"),
        (spoilt(4, "ratio", "inf"), r"t.csv:6: column 'ratio'"),
        (spoilt(4, "ratio", "<0.01"), r"t.csv:6: column 'ratio'"),
        (spoilt(4, "count", "1,234"), r"t.csv:6: .*'1,234'.*`decimal`"),
        (spoilt(4, "kind", "oops", NUMBERS), r"t.csv:6: the target 'kind' holds numbers"),
        (spoilt(20, "kind", "MILD"), r"t.csv:22: column 'kind' has both"),
        (spoilt(5, "kind", "@", TABLE.drop(columns="city")).replace("@", '"mild'), r"t.csv:7: a quote .* is left open"),
        (
            spoilt(9, "kind", "No", TABLE.assign(kind=["no", "yes"] * 15)),
            r"t.csv:11: column 'kind' has both 'no' and 'No'",
        ),
        (spoilt([3, 9], "kind", "unknown", NUMBERS), r"t.csv:5: the target 'kind' holds numbers, but for 'unknown'"),
        (spoilt(range(20), "größe", "ND"), r"t.csv:2: column 'größe' holds numbers, but 'ND'"),
        (TABLE.assign(count=[f"{n} mg/dL" for n in range(15)] * 2).to_csv(index=False), r"t.csv:2: column 'count'"),
        (CLEAN + "1,2\n", r"t.csv:32: 2 values for 5 columns"),
        ("400,450,500,sort\n" + NUMBERS.to_csv(index=False, header=False), r"t.csv:1: .*Set `header`"),
        ("", "the file is empty"),
    ],
)
def test_what_is_in_doubt_is_named(content, message):
    with pytest.raises(fsbench.InputError, match=message):
        load(content)


def test_a_stray_word_in_a_dropped_column_is_no_error():
    assert load(spoilt(4, "größe", "oops"), drop="GRÖSSE ").shape == (30, 3)


def test_rows_with_no_target_are_left_out_and_mentioned():
    with pytest.warns(UserWarning, match=r"left out 1 row\(s\) with no target, the first at .*t.csv:6"):
        assert_is(load(spoilt(4, "kind", "")), TABLE.drop(index=4))


def test_identifiers_and_copies_of_the_target_do_not_reach_a_run(config, capsys):
    table = TABLE.copy()
    for name, values in {
        "name": [f"p{i}" for i in range(30)],
        "serial": rng.permutation(30) + 100,
        "ward_id": np.arange(30) % 8 * 3,
        "code": [np.nan, *pd.factorize(TABLE["kind"])[0][1:]],
    }.items():
        table.insert(0, name, values)
    table.to_csv("t.csv", index=False)
    for keep, features in (([], set(TABLE) - {"kind"}), (["serial"], set(TABLE) - {"kind"} | {"serial"})):
        assert (
            set(fsbench.run(config(datasets=[{"path": "t.csv", "keep": keep}], selectors=["all"])).selections.feature)
            == features
        )
    notes = capsys.readouterr().err
    assert (
        "'code', which looks like a copy of the target" in notes
        and "'ward_id', 'serial'" in notes
        and ": 'name'" in notes
    )


def test_groups_are_honoured_in_a_run(config):
    TABLE.assign(ward=np.arange(30) % 6).to_csv("t.csv", index=False)
    keys = {"datasets": [{"path": "t.csv", "groups": "ward", "target": "kind"}], "stability": {"resamples": 3}}
    splits = fsbench.run(config(**keys)).splits
    sides = splits.assign(ward=splits.row % 6).groupby(["split", "ward"])
    assert (sides.role.nunique() == 1).all() and (sides.row.nunique() == 5).all()


def test_limits(monkeypatch):
    monkeypatch.setenv("FSBENCH_MAX_UNPACKED_MB", "1")
    with pytest.raises(fsbench.InputError, match="unpacks to more than the limit of 1 MB"):
        load(gzip.compress(b"0" * 2**21), "t.csv.gz")
    with pytest.raises(fsbench.InputError, match="Keep the data sparse"):
        dense(sparse.csr_array((10**6, 10**7)))
    with pytest.raises(fsbench.InputError, match="the limits are"):
        fsbench.run({"datasets": ["sonar"], "selectors": ["all", "random"], "validation": {"repeats": 100_000}})
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(30))
    Path("bomb.yaml").write_text(bomb)
    with pytest.raises(fsbench.InputError, match=r"bomb.yaml:\d+: with its aliases expanded"):
        fsbench.run("bomb.yaml")


def test_mutated_tables_load_or_name_the_file():
    random, refused = np.random.default_rng(0), 0
    for _ in range(150):
        text = list(CLEAN[: random.integers(20, 600)])
        for position in random.integers(len(text), size=3):
            text[position] = random.choice(["", '"', "'", ",", ";", "\n", "\t", " ", "#", "x", "\\"])
        try:
            load("".join(text).rpartition("\n")[0])
        except fsbench.InputError as error:
            refused += 1
            assert "t.csv" in str(error)
    assert 30 < refused < 150


def test_classes_are_spelt_alike_in_both_files():
    TABLE.assign(kind=TABLE["kind"] + ".").to_csv("test.csv", index=False)
    with pytest.raises(fsbench.InputError, match="column 'kind' has both"):
        load(CLEAN, test="test.csv")


def test_a_missing_code_is_a_number_in_any_format_and_a_key_is_never_ignored():
    NUMBERS.fillna(-999).to_csv("t.csv", index=False)
    np.save("t.npy", NUMBERS.fillna(-999).to_numpy())
    for name in ("t.csv", "t.npy"):
        assert_is(fsbench.load_dataset(name, missing=-999), NUMBERS, names=False)
    with pytest.raises(fsbench.InputError, match="`transpose` does not apply"):
        fsbench.load_dataset("t.npy", transpose=True)


def test_a_saved_selection_reads_back(cli):
    table = NUMBERS.rename(columns={"count": "-log p"}).assign(kind=[-1, 1] * 15)
    table.to_csv("t.csv", index=False)
    cli("select", "t.csv", "--selector", "variance", "-k", 3, "--no-evaluate", "--save", "few.csv")
    assert "'-log p" in Path("few.csv").read_text(encoding="utf-8")
    pd.testing.assert_frame_equal(
        fsbench.load_dataset("few.csv").table(list(table)[:3]), fsbench.load_dataset("t.csv").table(list(table)[:3])
    )
