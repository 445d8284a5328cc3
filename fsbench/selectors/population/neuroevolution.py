"""FS-NEAT, on the optional package neat-python."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from fsbench.arrays import Floats, Ints
from fsbench.data.preparation import one_hot
from fsbench.data.tasks import NUMERIC, SUPERVISED, Tasks
from fsbench.data.training import Training, dense
from fsbench.errors import InputError
from fsbench.parameters import Count
from fsbench.selectors.base import Returns, Selection, Selector, selector
from fsbench.selectors.population.engine import Individuals, budget_spent
from fsbench.selectors.sampling import MaxRows, sample_rows


class MissingExtra(InputError, ImportError):
    pass


@contextmanager
def _seeded_globally(seed: int) -> Iterator[None]:
    """neat-python draws from the `random` module, whose state belongs to the caller."""
    state = random.getstate()
    random.seed(seed)
    try:
        yield
    finally:
        random.setstate(state)


def configure(inputs: int, outputs: int, population: int) -> Any:
    import neat

    kinds = neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
    config = neat.Config(*kinds, str(Path(__file__).with_name("fs_neat.ini")))
    genome = config.genome_config
    config.pop_size, genome.num_inputs, genome.num_outputs = population, inputs, outputs
    genome.input_keys, genome.output_keys = list(range(-1, -inputs - 1, -1)), list(range(outputs))
    return config


def _outputs(train: Training) -> Floats:
    """Return a column for each output of a network. A numeric target gets the spread of two equally common classes."""
    if train.task in NUMERIC:
        return train.target_matrix / (2 * train.y.std() if np.ptp(train.y) else np.inf)
    Y = train.Y[:, train.class_sizes > 0].astype(float)
    return Y[:, :1] if train.task == "single" and Y.shape[1] == 2 else Y


class Table:
    """The rows as inputs and targets of a network.

    neat-python numbers its inputs downwards: -1 is the first column after one-hot encoding, -2 the next, and so on.
    """

    def __init__(self, train: Training, columns: Ints) -> None:
        encoding = one_hot(part := train.with_columns(columns))
        X, Y = encoding.apply(part.matrix), _outputs(train)
        self.features, self.targets = columns[encoding.source], (Y - Y.mean(axis=0)).T
        self._matrix, self.signal = X.tocsc() if sparse.issparse(X) else X, cache(self._standardised)

    def _standardised(self, key: int) -> Floats:
        values = dense(self._matrix[:, [-key - 1]])[:, 0]
        return (values - values.mean()) / (values.std() if np.ptp(values) else np.inf)

    def run(self, genome: Any, without: int = -1) -> tuple[Floats, set[int]]:
        """Return a network's outputs, with shape outputs × rows, and the features that have a path to an output.

        The feature `without` is held at its mean.
        """
        incoming: dict[int, list[tuple[int, float]]] = {}
        for (source, node), link in genome.connections.items():
            if link.enabled:
                incoming.setdefault(node, []).append((source, link.weight))
        used, known = set(), dict[int, Any]()

        def value(node: int) -> Any:
            if node < 0:
                used.add(feature := int(self.features[-node - 1]))
                return 0.0 if feature == without else self.signal(node)
            if node not in known:
                total = sum(weight * value(source) for source, weight in incoming.get(node, ()))
                known[node] = np.tanh(genome.nodes[node].bias + total)
            return known[node]

        outputs = np.empty_like(self.targets)
        for node in range(len(outputs)):
            outputs[node] = value(node)
        return outputs, used

    def fitness(self, genome: Any, without: int = -1) -> float:
        errors = self.run(genome, without)[0] - self.targets
        return -float(np.vdot(errors, errors)) / errors.shape[1]


@selector("fs_neat", cite="whiteson2005", fidelity="adapted")
class FSNEAT(Selector):
    """Evolves networks from one random link each, and selects the inputs that reach an output of the best network.

    NEAT's mutations add links and nodes, and species protect new structure. The original learns by reinforcement. For
    tables we give a network standardised inputs, tanh nodes and an output for each class or label, and its fitness is
    minus the squared error on the centred targets of a seeded sample of `max_rows` rows. A feature's score is the
    fitness lost when it is held at its mean. A numeric target has one output, and is scaled to a standard deviation
    of 0.5, so that a tanh node can reach most of its values.

    `budget` counts networks, in whole generations: by default 15 for each possible link from an input to an output,
    up to 2,000. Networks gain about a link a generation, so few features are selected. It costs
    O(budget (n (links + q) + d)). It needs neat-python: `pip install ".[neat]"`.
    """

    tasks: ClassVar[Tasks] = SUPERVISED
    returns: ClassVar[Returns] = "own"

    population: Individuals = 20
    """How many networks there are in each generation."""
    budget: Count | None = None
    """How many networks to evaluate, rounded down to whole generations but at least one.

    With None, it is 15 for each possible link from an input to an output, up to 2,000.
    """
    max_rows: MaxRows = 2000
    """The networks are evaluated on a seeded sample of at most this many rows. With None, all the rows are used."""

    def check(self) -> None:
        super().check()
        if find_spec("neat") is None:
            raise MissingExtra(
                'fs_neat needs the package neat-python. In the fsbench folder, run pip install ".[neat]"'
            )

    def champion(self, table: Table, generations: int) -> Any:
        import neat

        def evaluate(genomes: list[tuple[int, Any]], _: Any) -> None:
            for _, genome in genomes:
                genome.fitness = table.fitness(genome)

        config = configure(len(table.features), len(table.targets), self.population)
        with _seeded_globally(int(self.generator("search").integers(2**31))):
            networks = neat.Population(config)
            # The package's own `fs_neat` start links an input to every output, where the paper makes one link.
            for genome in networks.population.values():
                genome.mutate_add_connection(config.genome_config)
            return networks.run(evaluate, generations)

    def pick(self, train: Training, size: int) -> Selection:
        scores = np.full(train.width, np.nan)
        if train.constant.all() or not train.target_matrix.any():
            return Selection(self.rank(scores, train).order[:1], scores)
        table = Table(sample_rows(train, self.max_rows, self.generator("rows")), np.flatnonzero(~train.constant))
        budget = self.budget or min(15 * len(table.features) * len(table.targets), 2000)
        generations = max(budget // self.population, 1)
        best = self.champion(table, generations)
        used = table.run(best)[1]
        for feature in used:
            scores[feature] = best.fitness - table.fitness(best, without=feature)
        spent = generations * self.population
        details = {"evaluations": spent, "fitness": best.fitness, **budget_spent(spent)}
        return Selection(self.rank(scores, train).order[: max(len(used), 1)], scores, details)
