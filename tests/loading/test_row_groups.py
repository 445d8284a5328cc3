import json

import numpy as np
import pandas as pd
import pytest

import fsbench
from fsbench.config.document import load_document
from fsbench.config.planning import load_screened, make_plan
from fsbench.loading.source import Source


def visits():
    """Six alike rows for each patient, and a class drawn for each patient."""
    patients = 30
    rng, who = np.random.default_rng(0), np.arange(6 * patients) % patients
    X = rng.normal(size=(patients, 40))[who] + 0.1 * rng.normal(size=(len(who), 40))
    return pd.DataFrame(X).add_prefix("g").assign(kind=rng.choice(["ill", "well"], patients)[who]), who


def loaded(table, tmp_path, **keys):
    table.to_csv(tmp_path / "t.csv", index=False)
    return load_screened(Source(path=tmp_path / "t.csv", target=["kind"], **keys))


def planned(config):
    return make_plan(load_document(config | {"selectors": ["all"]})).parts[0]


def unrelated(n=600):
    return pd.DataFrame(np.random.default_rng(1).normal(size=(n, 4))).add_prefix("f")


@pytest.mark.parametrize("name", ["patient", "Subject No", "case_id", "code"])
@pytest.mark.parametrize("spell", [int, "P{:03}".format])
def test_a_repeating_identifier_makes_the_groups(tmp_path, name, spell):
    table, who = visits()
    data = loaded(table.assign(**{name: list(map(spell, who))}), tmp_path)
    assert name not in data.feature_names and f"same '{name}' stay together" in data.notes[-1]
    np.testing.assert_array_equal(data.groups, who)


@pytest.mark.parametrize("key", ["drop", "keep"])
def test_the_user_can_overrule_it(tmp_path, key):
    table, who = visits()
    assert loaded(table.assign(patient=who), tmp_path, **{key: ["patient"]}).groups is None


@pytest.mark.parametrize("seed", range(10))
def test_measurements_and_categories_are_no_groups(tmp_path, seed):
    rng = np.random.default_rng(seed)
    age = rng.integers(20, 80, 200)
    table = pd.DataFrame(rng.integers(2, size=(200, 4))).add_prefix("flag")  # so few that rows repeat by chance
    table = table.assign(
        age=age, town=rng.choice(list("abcdefghijklmnopqrstuvwxyz"), 200), subject=rng.integers(4, size=200)
    )
    for kind in (age > 50, rng.random(200) < 0.02):
        data = loaded(table.assign(kind=np.where(kind | (np.arange(200) == age.argmax()), "a", "b")), tmp_path)
        assert data.groups is None and data.shape[1] == 7


def test_copied_rows_stay_together(tmp_path):
    table = visits()[0]
    rows = np.append(np.arange(180), np.arange(30))
    np.testing.assert_array_equal(loaded(table.iloc[rows], tmp_path).groups, rows)
    assert loaded(table, tmp_path).groups is None


def test_noise_from_repeated_patients_is_no_finding(cli):
    table, who = visits()
    table.assign(patient=who).to_csv("t.csv", index=False)
    select = "select", "t.csv", "--target", "kind", "--selector", "anova_f", "-k", 10, "--json", "--resamples", 2
    found, leaky = (json.loads(cli(*select, *more).stdout)["evaluation"] for more in ([], ["--drop", "patient"]))
    assert found["all"]["accuracy"] < 0.65 < 0.8 < leaky["all"]["accuracy"] and not found["better_than_random"]


def test_found_groups_do_not_overrule_a_given_split(tmp_path):
    table, who = visits()
    for name, rows in (("a.csv", slice(120)), ("b.csv", slice(120, None))):
        table.assign(patient=who)[rows].to_csv(tmp_path / name, index=False)
    entry = {"path": str(tmp_path / "a.csv"), "test": str(tmp_path / "b.csv"), "target": "kind"}
    part = planned({"datasets": [entry]})
    assert "rows with the same 'patient' on both sides" in part.dataset.notes[-1]
    np.testing.assert_array_equal(part.dataset.groups[:120], who[:120])  # for inner folds and resamples
    assert planned({"datasets": [entry], "ties": "weka"}).dataset.groups is None
    with pytest.raises(fsbench.InputError, match="a group has both"):
        fsbench.run({"datasets": [entry | {"groups": "patient"}], "selectors": ["all"]}, cache=False)


def test_a_run_on_its_own_splits_keeps_the_groups_and_the_scores(tmp_path):
    table, who = visits()
    table.assign(patient=who).to_csv(tmp_path / "t.csv", index=False)
    config = {"datasets": [{"path": str(tmp_path / "t.csv"), "target": "kind"}], "selectors": ["anova_f"]}
    config |= {"n_features": 5, "stability": {"resamples": 4}}
    first = fsbench.run(config, out=tmp_path / "out", cache=False, jobs=1)
    again = fsbench.run(config | {"validation": {"path": str(tmp_path / "out/splits.csv")}}, cache=False, jobs=1)
    pd.testing.assert_frame_equal(first.scores, again.scores)
    pd.testing.assert_frame_equal(first.stability, again.stability)


def test_too_few_found_groups_are_named(tmp_path):
    table, who = visits()
    table.assign(patient=who).to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(fsbench.InputError, match=r"there are 30.*rows with the same 'patient'"):
        planned({"datasets": [{"path": str(tmp_path / "t.csv"), "target": "kind"}], "validation": {"folds": 40}})


@pytest.mark.parametrize("name", ["class_id", "code", "speaker"])
@pytest.mark.parametrize("spell", [int, "k{}".format])
def test_a_code_for_the_class_makes_no_groups(tmp_path, name, spell):
    code = np.arange(600) % 24
    data = loaded(unrelated().assign(**{name: list(map(spell, code))}, kind=[f"c{c}" for c in code]), tmp_path)
    assert data.groups is None and name not in data.feature_names


@pytest.mark.parametrize("other", ["visit_id", "sample_no"])
def test_of_several_identifiers_the_patient_is_chosen(tmp_path, other):
    who = np.arange(300) // 10
    table = (unrelated(30).iloc[who].reset_index(drop=True) + 0.1 * unrelated(300)).assign(kind=who % 2, case_id=who)
    for values in (np.arange(300) % 10, np.arange(300) // 2):  # crossed with the patients, and nested in them
        np.testing.assert_array_equal(loaded(table.assign(**{other: values}), tmp_path).groups, who)


def test_a_category_that_settles_the_class_stays_a_feature(tmp_path):
    code = np.arange(600) % 30
    data = loaded(unrelated().assign(product=[f"p{c}" for c in code], kind=code % 2), tmp_path)
    assert data.groups is None and "product" in data.feature_names
    assert "each value of 'product' has one class" in data.notes[-1]


@pytest.mark.parametrize("name", ["subject", "specimen"])
def test_words_under_an_ambiguous_name_are_categories(tmp_path, name):
    words = np.random.default_rng(0).choice(list("abcdefghijkl"), 600)
    data = loaded(unrelated().assign(**{name: words}, kind=np.arange(600) % 2), tmp_path)
    assert data.groups is None and name in data.feature_names


def test_given_test_labels_do_not_decide_the_features(tmp_path):
    table, who = visits()
    table = table.assign(code=who)
    for flipped in ({}, {"ill": "well", "well": "ill"}):
        table[120:].replace({"kind": flipped}).to_csv(tmp_path / "test.csv", index=False)
        assert "code" not in loaded(table[:120], tmp_path, test=tmp_path / "test.csv").feature_names


def test_a_dropped_id_makes_no_groups(tmp_path):
    table, who = visits()
    table = table.assign(patient=[f"P{number}" for number in who])
    assert loaded(table, tmp_path, id="patient").groups is not None
    assert loaded(table, tmp_path, id="patient", drop=["patient"]).groups is None


def sparse_file(path):
    table, who = visits()
    table = table.assign(patient=who, kind=table.pop("kind") == "ill").astype(float)
    lines = ["@relation r", *(f"@attribute {name} numeric" for name in table.columns[:-1]), "@attribute kind {0,1}"]
    rows = (",".join(f"{j} {value:g}" for j, value in enumerate(row) if value) for row in table.to_numpy())
    path.write_text("\n".join([*lines, "@data", *(f"{{{row}}}" for row in rows)]))
    return who


def test_a_sparse_file_is_grouped_too(tmp_path):
    who = sparse_file(tmp_path / "t.arff")
    np.testing.assert_array_equal(load_screened(Source(path=tmp_path / "t.arff")).groups, who)


def test_a_sparse_file_with_an_identifier_is_saved_without_being_made_dense(cli, tmp_path, monkeypatch):
    who = sparse_file(tmp_path / "t.arff")
    monkeypatch.delattr("fsbench.loading.roles.dense")
    cli("select", tmp_path / "t.arff", "--selector", "mim", "-k", 2, "--no-evaluate", "--save", "out.csv")
    assert pd.read_csv("out.csv")["patient"].tolist() == who.tolist()
