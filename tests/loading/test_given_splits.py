"""What each kind of file lets its test rows decide, which is nothing."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from support import planted

import fsbench
from fsbench.config.document import load_document
from fsbench.config.planning import load_screened, make_plan
from fsbench.data.prediction import Prediction
from fsbench.evaluation.splits import Split
from fsbench.execution.fold import Fold, Protocol
from fsbench.execution.jobs import Jobs
from fsbench.loading.load import load
from fsbench.loading.source import Source


def given(suffix, train, test, **keys):
    """The data set in two files with these texts, and its one fold."""
    Path(f"t.{suffix}").write_text(train)
    Path(f"test.{suffix}").write_text(test)
    data = load(Source(path=f"t.{suffix}", test=f"test.{suffix}", **keys))
    return data, fold_of(data, data.n_train)


def fold_of(data, n_train, **protocol):
    return Fold(data.everything, Split(*np.split(np.arange(data.shape[0]), [n_train])), Protocol("none", **protocol))


def planned(entry, **keys):
    return make_plan(load_document({"datasets": [entry], "selectors": ["all"]} | keys)).parts[0]


def test_a_category_that_only_test_rows_have_is_missing_and_such_a_class_scores_nothing():
    _, fold = given("csv", "colour,class\nred,b\ngreen,d\nred,b\n", "colour,class\nblue,a\nred,c\n")
    assert (fold.raw.levels.tolist(), fold.raw.X.ravel().tolist()) == ([2], [1, 0, 1])
    assert (fold.raw.classes, fold.raw.n_classes, fold.raw.y.tolist()) == (("b", "d"), 2, [0, 1, 0])
    np.testing.assert_array_equal(fold.test.X.ravel(), [np.nan, 1])
    labels, scores = fold.with_all_classes(Prediction(np.array([1, 0]), np.array([[0.2, 0.8], [1, 0]])))
    assert (fold.test.y.tolist(), labels.tolist()) == ([0, 2], [3, 1])
    assert scores.tolist() == [[0, 0.2, 0, 0.8], [0, 1, 0, 0]]
    assert np.isnan(fold.with_all_classes(Prediction(labels * 0, np.full((2, 2), np.nan))).scores).all()


def test_categories_of_rows_with_hidden_labels_are_known():
    Path("t.csv").write_text("word,class\n" + "".join(f"{word},{'ab'[n % 2]}\n" for n, word in enumerate("bcdefghia")))
    train = fold_of(load(Source(path="t.csv", header=True)), 8, hide_labels=0.5).raw
    assert train.levels.tolist() == [8] and sorted([*train.X.ravel(), *train.unlabelled.ravel()]) == list(range(8))


@pytest.mark.parametrize("rows", ["x,yes\nz,no\n", "{1 yes}\n{0 z}\n"])
def test_what_the_training_header_declares_counts_and_the_test_header_adds_nothing(rows):
    header = "@relation r\n@attribute a {{{}}}\n@attribute class {{{}}}\n@data\n".format
    _, fold = given("arff", header("x,y,z", "no,maybe,yes") + rows, header("new,y", "odd,no") + "new,odd\ny,no\n")
    assert (fold.raw.levels.tolist(), fold.raw.classes) == ([3], ("no", "maybe", "yes"))
    np.testing.assert_array_equal([fold.raw.X.ravel(), fold.test.X.ravel()], [[0, 2], [np.nan, 1]])


def test_arff_strings_are_not_numbered_by_a_test_row_that_comes_first():
    for first in "ab":
        header = "@relation r\n@attribute word string\n@attribute class {no,yes}\n@data\n"
        Path("t.arff").write_text(f"{header}{first},no\nb,yes\na,no\n")
        data = load(Source(path="t.arff", keep=["word"]))
        assert Fold(data.everything, Split(np.array([1, 2]), np.array([0])), Protocol()).raw.X.tolist() == [[1], [0]]


def test_declared_and_observed_values_do_not_share_cached_results():
    Path("t.csv").write_text("a,class\n" + "x,no\ny,yes\ny,no\nz,yes\n")
    Path("t.arff").write_text("@attribute a {x,y,z}\n@attribute class {no,yes}\n@data\nx,no\ny,yes\ny,no\nz,yes\n")
    parts = [planned(name, validation={"folds": 2}) for name in ("t.csv", "t.arff")]
    assert parts[0].dataset.digest == parts[1].dataset.digest
    assert len({next(Jobs(part, keyed=True).selections()).key for part in parts}) == 2


def test_parquet_categories_give_only_the_order():
    table = pd.DataFrame({"size": pd.Categorical(["small", "large", "mid"], ["small", "mid", "large"]), "y": [0, 1, 0]})
    table.to_parquet("t.parquet")
    train = fold_of(load(Source(path="t.parquet")), 2).raw
    assert (train.levels.tolist(), train.X.ravel().tolist()) == ([2], [0, 1])


def test_the_training_file_decides_the_type_of_a_column():
    train = "grade,empty,class\n" + "A,,no\nB,,yes\n1,,no\nC,,yes\n"
    _, fold = given("csv", train, "grade,empty,class\n1,word,no\nNA,,yes\n")
    assert fold.raw.levels.tolist() == [4, 0]
    np.testing.assert_array_equal(fold.test.X, [[0, np.nan], [np.nan, np.nan]])


@pytest.mark.parametrize("labels", [["2"], ["other"] * 9, [str(n + 0.5) for n in range(40)]])
def test_the_training_file_decides_how_classes_are_read(labels):
    train = "x,class\n1,10\n2,2\n3,2.0\n4,NA\n"
    _, fold = given("csv", train, "x,class\n" + "".join(f"1,{label}\n" for label in labels))
    assert (fold.raw.classes, fold.raw.y.tolist()) == (("2", "10"), [1, 0, 0])


def test_words_in_the_test_rows_of_one_table_do_not_turn_numbers_into_categories():
    Path("t.csv").write_text("x,class\n1.5,a\n2.5,b\n" + "word,a\n" * 5)
    with pytest.raises(fsbench.InputError, match=r"t.csv:4: column 'x' holds numbers, but 'word'"):
        load(Source(path="t.csv"), lambda outline: np.arange(2))


def test_svmlight_features_and_labels_are_those_of_the_training_file():
    data, fold = given("svm", "1,2 1:1 3:2\n2 2:5\n", "0,2 0:7 1:4 9:1\n")
    assert (fold.raw.X.tolist(), fold.test.X.tolist()) == ([[1, 0, 2], [0, 5, 0]], [[4, 0, 0]])
    assert (fold.raw.y.tolist(), fold.test.y.tolist()) == ([[1, 1], [0, 1]], [[1, 0, 1]])
    assert fold.with_all_classes(Prediction(fold.raw.y[:1], np.ones((1, 2)))).labels.tolist() == [[0, 1, 1]]
    assert "index 0" in data.notes[0] and "last 6 feature(s)" in data.notes[1]
    assert load(Source(path="t.svm", test="test.svm"), lambda outline: None).shape == (3, 9)  # as under k-fold


def test_svmlight_test_rows_do_not_change_the_task():
    assert given("svm", "1 1:1\n2 2:5\n", "1 1:3\n 1:4\n")[0].targets.tolist() == [0, 1, 0]
    with pytest.raises(fsbench.InputError, match="a row has several targets"):
        given("svm", "1 1:1\n2 2:5\n", "1,2 1:3\n")


def test_a_matlab_split_is_screened_and_numbered_by_its_training_rows():
    X, y = planted(40, 8)
    X[:, 0] = y
    savemat("t.mat", {"train_data": X, "train_target": y + 1, "test_data": X[:5], "test_target": np.zeros(5)})
    data = load_screened(Source(path="t.mat"))
    assert "x0" not in data.feature_names and fold_of(data, 40).raw.classes == ("1", "2")


def test_a_shuffled_row_counter_is_found_although_the_test_rows_have_some_of_its_numbers():
    X, y = planted(100, 8)
    table = pd.DataFrame(X).add_prefix("f").assign(serial=np.random.default_rng(0).permutation(100), kind=y)
    given("csv", table[:70].to_csv(index=False), table[70:].to_csv(index=False))
    assert "serial" not in load_screened(Source(path="t.csv", test="test.csv")).feature_names


def test_test_rows_that_copy_training_rows_get_a_note_and_are_grouped_only_for_k_fold():
    X, y = planted(60, 8)
    table = pd.DataFrame(X).add_prefix("f").assign(kind=y)
    given("csv", table.to_csv(index=False), table[:20].to_csv(index=False))
    entry = {"path": "t.csv", "test": "test.csv"}
    assert planned(entry).dataset.groups is None and "equal rows (20 are copies" in planned(entry).notes[0]
    assert planned(entry, validation={"folds": 3}).dataset.groups.max() == 59


def test_select_answers_as_if_there_were_no_test_file(cli):
    X, y = planted(60, 8, classes=3)
    table = pd.DataFrame(X).add_prefix("f").assign(f0=np.where(X[:, 1] > 1, "m", "p"), copy=y, kind=y)
    given("csv", table.to_csv(index=False), table[:9].assign(f0="a", kind=-1).to_csv(index=False))
    select = "select", "t.csv", "--selector", "gain_ratio", "-k", 3, "--json", "--resamples", 2, "--folds", 2
    alone, with_test = (json.loads(cli(*select, *more).stdout) for more in ([], ["--data", "test=test.csv"]))
    assert with_test == alone and "copy" not in alone["scores"]


def test_a_fold_whose_training_rows_have_one_class_still_runs():
    X = planted(20, 8)[0]
    table = pd.DataFrame(X).add_prefix("f").assign(kind=np.where(np.arange(20) == 0, "a", "b"))
    table.to_csv("t.csv", index=False)
    config = {"datasets": ["t.csv"], "selectors": ["relieff"], "n_features": 2, "validation": {"folds": 4}}
    results = fsbench.run(config | {"metrics": ["accuracy"]}, cache=False, jobs=1)
    assert results.summary["mean"].tolist() == [0.95]


def test_a_test_file_has_a_header_if_the_training_file_has_one():
    _, fold = given("csv", "colour,kind\n" + "red,b\ngreen,d\n" * 4, "colour,kind\nred,b\n")
    assert fold.test.X.tolist() == [[1]]
