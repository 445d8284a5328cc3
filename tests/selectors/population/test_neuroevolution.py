"""FS-NEAT: its networks against neat-python's own, and its manners."""

import random
import sys

import numpy as np
import pytest
from support import planted, planted_labels

from fsbench import make_selector
from fsbench.errors import InputError
from fsbench.estimator.inputs import read_training
from fsbench.selectors.population.neuroevolution import Table, configure


def test_without_the_package_it_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "neat", None)
    with pytest.raises(InputError, match=r'pip install "\.\[neat\]"'):
        make_selector("fs_neat")


def test_networks_compute_what_neat_python_does_row_by_row():
    neat = pytest.importorskip("neat")
    X, Y = planted_labels(50, 30)
    selector = make_selector("fs_neat")
    table = Table(read_training(selector, X, Y)[0], np.arange(30))
    genome, config = selector.champion(table, 30), configure(30, 4, 20)
    assert len(genome.nodes) > 4, "the comparison should cover a hidden node"
    config.genome_config.add_activation("tanh", lambda z: np.tanh(z))  # the package's own is steeper
    network, Z = neat.nn.FeedForwardNetwork.create(genome, config), (X - X.mean(axis=0)) / X.std(axis=0)
    outputs, used = table.run(genome)
    np.testing.assert_allclose(outputs.T, [network.activate(row) for row in Z], atol=1e-12)
    assert used == {f for f in range(30) if network.activate(np.eye(30)[f]) != network.activate(np.zeros(30))}


def test_it_improves_with_its_budget_and_leaves_the_global_generator_alone(capfd):
    pytest.importorskip("neat")
    X, y = planted(150, 15)
    before = random.getstate()
    first, later = (make_selector("fs_neat", budget=budget).fit(X, y) for budget in (20, 400))
    assert random.getstate() == before and capfd.readouterr() == ("", "")
    assert len(first.order_) == 1 and set(later.order_[:3]) == {1, 4, 7}
    assert first.details_["fitness"] < later.details_["fitness"]
