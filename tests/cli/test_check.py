import subprocess
import sys

import pytest

import fsbench


@pytest.fixture
def check(cli, config):
    def run(*options, seed=0, **expected):
        return cli(
            "check", config(selectors=["all", "random"], metrics=["accuracy"], seed=seed, expected=expected), *options
        )

    return run


def figure(value, **keys):
    return [
        {"dataset": "sonar", "selector": "all", "published": {"accuracy": value}, "tolerance": {"accuracy": 0.01}}
        | keys
    ]


def test_a_figure_that_is_off_fails_unless_declared(check, config):
    ours = float(fsbench.run(config(selectors=["all"])).summary["mean"][0])
    assert check(figures=figure(ours + 0.009)).exit_code == 0
    missed = check(figures=figure(ours + 0.011))
    assert (missed.exit_code, f"sonar, all: accuracy is {ours:.4f}; published" in missed.stdout) == (1, True)
    assert check(figures=figure(ours + 0.011, differs={"accuracy": "a reason"})).exit_code == 0
    rounded = check("--show", figures=figure(round(ours, 3), tolerance={}))
    assert (rounded.exit_code, f"{ours:.4f}" in rounded.stdout) == (0, True)
    assert check(figures=figure(round(ours, 3) + 0.001, tolerance={})).exit_code == 1


@pytest.mark.parametrize(
    ("slip", "advice"),
    [
        ({"selector": "al"}, "Did you mean 'all'"),
        ({"dataset": "Sonar"}, "Did you mean 'sonar'"),
        ({"tolerance": {"acuracy": 0.1}}, "Did you mean 'accuracy'"),
        ({"tolerance": {"accuracy": 2}}, "Write 0.02"),
        ({"tolerance": 0.02}, "{KEY: VALUE}"),
        ({"published": {"accuracy": 82.7}}, "Write 0.827"),
        ({"published": {"roc_auc": 0.8}}, "unknown quantity"),
        ({"n_features": 7}, "unknown size"),
    ],
)
def test_a_slip_in_a_figure_is_explained(check, slip, advice):
    done = check(figures=figure(0.8, **slip))
    assert (done.exit_code, advice in done.stderr) == (2, True)


def test_a_figure_may_name_its_size(cli, config):
    keys = {"selectors": ["anova_f"], "metrics": ["accuracy"], "n_features": [1, 30]}
    narrow, wide = fsbench.run(config(**keys)).summary["mean"].tolist()
    for size, status in ((1, 0), (30, 1)):
        expected = {"figures": figure(narrow, selector="anova_f", n_features=size)}
        assert cli("check", config(**keys, expected=expected)).exit_code == status
    assert abs(narrow - wide) > 0.01


def test_drift_fails_even_where_a_difference_is_declared(check):
    keys = {"pinned": "pins.csv", "figures": figure(0.1, differs={"accuracy": "a reason"})}
    assert check(**keys).exit_code == 2
    assert check("--pin", **keys).exit_code == check(**keys).exit_code == 0
    drifted = check(seed=1, **keys)
    assert (drifted.exit_code, "sonar, all, knn, accuracy: pinned" in drifted.stdout) == (1, True)


def test_of_a_claim_and_its_opposite_one_fails(check):
    claim = {"says": "text", "dataset": "sonar", "by": "reduction", "these": "random", "than": "all"}
    assert [check(claims=[claim | {"are": are}]).exit_code for are in ("better", "worse")] == [0, 1]


def test_a_config_with_nothing_to_check_does_not_pass(cli, config):
    assert cli("check", config()).exit_code == 2


def test_help_imports_no_numerical_library():
    code = "import sys, fsbench.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
