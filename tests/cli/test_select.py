import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import planted

import fsbench


def write(X, y):
    pd.DataFrame(X).add_prefix("g").assign(kind=np.array(["a", "b"])[y]).rename("s{}".format).to_csv(
        "t.csv", index_label="who"
    )


def test_picks_the_planted_features_and_saves_them(cli):
    write(*planted(200, 60))
    answer = json.loads(cli("select", "t.csv", "--selector", "mrmr", "-k", 3, "--json", "--save", "few.csv").stdout)
    assert set(answer["selected"]) == {"g1", "g4", "g7"} == set(answer["scores"])
    assert min(answer["frequency"].values()) > 0.8
    found = answer["evaluation"]
    assert (
        found["better_than_random"]
        and found["selected"]["accuracy"] > found["all"]["accuracy"] > found["random"]["accuracy"]
    )
    pd.testing.assert_frame_equal(pd.read_csv("few.csv"), pd.read_csv("t.csv")[["who", *answer["selected"], "kind"]])
    assert cli("select", "t.csv", "--save", "t.csv").exit_code == 2


@pytest.mark.parametrize("seed", range(3))
def test_on_noise_it_says_so(cli, seed):
    write(np.random.default_rng(seed).normal(size=(80, 300)), np.arange(80) % 2)
    found = json.loads(cli("select", "t.csv", "--json", "--resamples", 2).stdout)["evaluation"]
    assert 0.3 < found["selected"]["accuracy"] < 0.68 and "no better than random" in found["verdict"]


def test_parameters_reach_the_selector(cli):
    answer = json.loads(
        cli(
            "select", "sonar", "--selector", "relieff", "--param", "n_neighbors=3", "-k", 5, "--no-evaluate", "--json"
        ).stdout
    )
    assert (len(answer["selected"]), len(answer["scores"]), "evaluation" in answer) == (5, 60, False)
    data = fsbench.load_dataset("sonar")
    np.testing.assert_allclose(
        list(answer["scores"].values()), fsbench.make_selector("relieff", n_neighbors=3).fit(data.X, data.y).scores_
    )
    assert (
        "Did you mean 'n_neighbors'" in cli("select", "sonar", "--selector", "relieff", "--param", "neighbors=3").stderr
    )


@pytest.mark.parametrize("data", [["t.csv", "--target", "kind"], ["yeast"], []])
def test_init_writes_a_config_that_runs_and_overwrites_nothing(cli, data):
    write(*planted(40, 8))
    assert cli("init", *data).exit_code == cli("run", "fsbench.yaml", "--no-figures").exit_code == 0
    assert set(pd.read_csv("results/fsbench/summary.csv").status) == {"ok"}
    assert (cli("init").exit_code, "#" in Path("fsbench.yaml").read_text()) == (2, True)


def test_it_names_the_target_and_saves_codes_as_they_were_written(cli):
    X, y = planted(60, 8)
    table = pd.DataFrame({"id": [f"{n:04}" for n in range(60)], "count": 5 * y + np.arange(60) % 3, "g": X[:, 0]})
    table.assign(kind=np.array(["01", "02"])[y]).to_csv("t.csv", index=False)
    done = cli("select", "t.csv", "--selector", "anova_f", "-k", 2, "--no-evaluate", "--save", "few.csv")
    assert f"for 'kind' (01: {60 - y.sum()}, 02: {y.sum()})" in done.stdout and "--keep" in done.stderr
    assert Path("few.csv").read_text() == Path("t.csv").read_text()
    assert "few2.csv" in cli("select", "t.csv", "--save", "few2.xlsx").stderr
    assert "Did you mean 't.csv'" in cli("select", "t.cvs").stderr


def test_a_table_in_memory_is_refused_with_the_remedy():
    frame = pd.DataFrame({"a": [1, 2], "kind": [0, 1]})
    with pytest.raises(fsbench.InputError, match="give the path"):
        fsbench.load_dataset(frame)
    with pytest.raises(fsbench.InputError, match="Put it in a file"):
        fsbench.run({"datasets": [frame], "selectors": ["all"]})


def test_notes_leave_the_users_names_alone(cli):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3))).add_prefix("f")
    table.assign(**{"`keep` id": range(30)}, kind=np.arange(30) % 2).to_csv("t.csv", index=False)
    said = cli("select", "t.csv", "--selector", "mim", "-k", 1, "--no-evaluate").stderr
    assert "'`keep` id'" in said and "under --keep" in said


def test_sample_ids_of_a_transposed_table_are_saved_as_written(cli):
    ids = [f"{number:03}" for number in range(30)]
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)), index=ids).add_prefix("f")
    table.assign(kind=np.arange(30) % 2).T.to_csv("t.csv", index_label="gene")
    cli("select", "t.csv", "--transpose", "--selector", "mim", "-k", 1, "--no-evaluate", "--save", "out.csv")
    assert pd.read_csv("out.csv", dtype=str).iloc[:, 0].tolist() == ids
