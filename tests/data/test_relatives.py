import json

import numpy as np
import pandas as pd
import pytest

import fsbench
from fsbench.data.source import Source
from fsbench.experiment.planning import load_screened


def visits():
    """Six alike rows for each patient, and a class drawn for each patient."""
    patients = 30
    rng, who = np.random.default_rng(0), np.arange(6 * patients) % patients
    X = rng.normal(size=(patients, 40))[who] + 0.1 * rng.normal(size=(len(who), 40))
    return pd.DataFrame(X).add_prefix("g").assign(kind=rng.choice(["ill", "well"], patients)[who]), who


def loaded(table, tmp_path, **keys):
    table.to_csv(tmp_path / "t.csv", index=False)
    return load_screened(Source(path=tmp_path / "t.csv", target=["kind"], **keys))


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
    assert not fsbench.run({"datasets": [entry], "selectors": ["all"]}, cache=False, jobs=1).failed
    with pytest.raises(fsbench.InputError, match="a group has both"):
        fsbench.run({"datasets": [entry | {"groups": "patient"}], "selectors": ["all"]}, cache=False)
