import re

import numpy as np
import pytest

import fsbench
from fsbench.config.document import load_document
from fsbench.config.planning import make_plan

START = "datasets: [sonar]\nselectors:\n  - info_gain\n"


def plan(path, *assignments):
    return make_plan(load_document(path, assignments))


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (START + "clasifiers: [knn]", 4, "Did you mean 'classifiers'"),
        ("datasets: [sonar]\nselector: [all]", 2, "Did you mean 'selectors'"),
        (START + "  - relief_f", 4, "Did you mean 'relieff'"),
        (START + "  - name: relieff\n    params:\n      n_neighbours: 3", 6, "Did you mean 'n_neighbors'"),
        (START + "  - name: relieff\n    params: {n_neighbors: many}", 5, "valid integer"),
        (START + "  - {name: relieff, param: {}}", 4, "Did you mean 'params'"),
        (START + "  - steps:\n    - relieff\n    - {name: knnc, n_feature: 3}", 6, "Did you mean 'n_features'"),
        (START + "  - steps:\n    - relieff\n    - varience", 6, "Did you mean 'variance'"),
        (START + "  - steps: [{name: relieff, n_features: 10}, variance]", 4, "at most 10 reach the last step"),
        (START + "  - {steps: [relieff, {name: jmi, n_features: 1}], n_features: 3}", 4, "the last step keeps 1"),
        (START + "n_features: auto\ninner: {metric: hamming_loss}", 3, "'hamming_loss' does not fit"),
        (START + "  - info_gain", 4, "two selectors are labelled 'info_gain'"),
        (START + "  - {name: relieff, n_features: 3, threshold: 0.1}", 4, "not both"),
        (START + "  - {name: knnc, params: {k: 60}}", 4, "would discard all 60"),
        (START + "  - {name: all, datasets: sonnar}", 4, "Did you mean 'sonar'"),
        (START + "seed: 1\nseed: 2", 5, "duplicate key 'seed', first on line 4"),
        (START + "n_features: 61", 4, "'sonar'.* more than the 60"),
        (START + "n_features: [70, 61, '65..80']", 4, "'sonar'.*=61 is more than the 60"),
        (START + "n_features: 0", 4, "Give a count"),
        (START + "n_features: 1.5", 4, "Give a count"),
        (START + "n_features: '9..3'", 4, "Give a count"),
        (START + "scale: minimax", 4, "Did you mean 'minmax'"),
        (START + "metrics:\n  - acuracy", 5, "Did you mean 'accuracy'"),
        (START + "classifiers:\n  - {name: svm, params: {kernal: rbf}}", 5, "Did you mean 'kernel'"),
        (START + "classifiers:\n  - {name: svm, params: {C: -1}}", 5, "'C' parameter"),
        (START + "validation:\n  folds: 1", 5, "greater than or equal to 2"),
        (START + "validation:\n  folds: 300", 5, "there are 208"),
        (START + "validation:\n  method: holdout\n  folds: 3", 6, "does not apply"),
        (START + "validation: {method: given}", 4, "no given split"),
        (START + "stability:\n  measures: [pearsons]", 5, "Did you mean 'pearson'"),
        (START + "extends: config.yaml", 4, "extending itself"),
        (START + "seed: [1", 4, "not valid YAML"),
        (START + "seed: &a [*a]", 4, "aliases expanded"),
        ("selectors: [all]\ndatasets:\n  - sonnar", 3, "Did you mean 'sonar'"),
        ("selectors: [all]\ndatasets:\n  - {name: sonar, target: Clas}", 3, "Did you mean 'Class'"),
        ("selectors: [all]\ndatasets:\n  - missing.arff", 3, "no such file"),
    ],
)
def test_errors_give_file_line_and_remedy(cli, config, text, line, message):
    result = cli("run", config(text))
    assert result.exit_code == 2
    assert re.search(rf"config.yaml:{line}: .*{message}", result.stderr), result.stderr


def test_a_dict_config_names_the_keys():
    with pytest.raises(fsbench.InputError, match=r"config.selectors\[1\].name: unknown selector"):
        fsbench.run({"datasets": ["sonar"], "selectors": ["all", "nope"]})


def test_defaults(config):
    made = plan(config("datasets: [sonar, satellite]\nselectors: [relieff]\nstability:\n"))
    sonar, satellite = made.parts
    assert (made.config.name, made.config.scale, made.config.ties) == ("config", "minmax", "random")
    assert (len(sonar.splits), len(sonar.resamples), sonar.selectors[0].sizes) == (10, 100, (30,))
    assert [named.label for named in sonar.metrics] == ["accuracy", "balanced_accuracy", "macro_f1"]
    assert [len(split.test) for split in satellite.splits] == [2000]
    assert max(split.train.max() for split in satellite.resamples) < 4435


@pytest.mark.parametrize(
    ("sizes", "counts"), [("58..99", (58, 59, 60)), ([20, 0.1, 6], (6, 20)), (1, (1,)), (1.0, (60,))]
)
def test_sizes(config, sizes, counts):
    assert plan(config(n_features=sizes)).parts[0].selectors[0].sizes == counts


def test_a_list_of_sizes_serves_data_sets_of_different_widths(config):
    sonar, vehicle = plan(config(datasets=["sonar", "vehicle"], n_features=[5, 18, 20, 50, "59..999999999"])).parts
    assert (sonar.selectors[0].sizes, sonar.notes) == ((5, 18, 20, 50, 59, 60), [])
    assert vehicle.selectors[0].sizes == (5, 18)
    assert vehicle.notes == ["it has 18 features, so these sizes are left out: 20, 50."]


def test_extends_and_set(config, tmp_path):
    (tmp_path / "base").mkdir()
    (tmp_path / "base/d.arff").write_text("@attribute a real\n@attribute c {x,y}\n@data\n" + "1,x\n2,y\n3,x\n" * 6)
    config(file="base/base.yaml", datasets=["d.arff"], seed=3, name="base")
    made = plan(config("extends: base/base.yaml\nseed: 4\ntimeout: 1e3"), "validation.folds=2", "selectors.0=all")
    assert (made.config.name, made.config.seed, made.config.timeout) == ("config", 4, 1000)
    assert (len(made.parts[0].splits), made.selectors[0].label) == (2, "all")
    with pytest.raises(fsbench.InputError, match=r"--set validation.fold: .*Did you mean 'folds'"):
        plan(config(), "validation.fold=2")


def test_mutated_configs_plan_or_give_a_located_error(config):
    rng, refused = np.random.default_rng(0), 0
    original = (
        START + "  - {name: relieff, params: {n_neighbors: 5}}\nvalidation: &v {folds: 3}\nn_features: [2, 0.5]\n"
    )
    for _ in range(300):
        text = list(original)
        for position in rng.integers(len(text), size=2):
            text[position] = rng.choice(
                ["", "'", "{", "]", ",", ": ", "\n", "\t", "*v", "!!int ", "<<: ", "- ", "\0", "~"]
            )
        try:
            plan(config("".join(text)))
        except fsbench.InputError as error:
            refused += 1
            assert "config.yaml" in str(error)
    assert refused > 200


def test_a_shortlist_may_be_longer_than_the_data_is_wide(config):
    assert plan(config(selectors=[{"steps": [{"name": "relieff", "n_features": 100}, "sfs"]}])).parts[0].selectors[
        0
    ].sizes == (30,)
