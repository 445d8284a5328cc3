"""Whole runs on two cores: Zhao's protocol beside Weka, and a comparison beside a scikit-learn loop.

Through Python, the imports are left out on both sides, and the memory shown is the command's. The loop's time
includes fast-select's compiling, which it repeats in every process. The small input of Zhao's protocol is all three
small sets.
"""

import gzip
import re
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

import fsbench
from benchmarks import inputs, weka
from benchmarks.harness import FSBENCH, Row, Timed, command, measure
from fsbench.bundled import DATASETS

RANKERS = ["correlation", "gain_ratio", "info_gain", "one_r", "relieff", "symmetrical_uncertainty"]
SIZES = [5, 10, 15, 20, 25, 30]

LOOP = """
import sys, time
import numpy as np
from fast_select import ReliefF
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler

data, sizes = np.load(sys.argv[1]), list(map(int, sys.argv[3:]))
relieff = ReliefF(n_neighbors=10, discrete_limit=0, backend="cpu", n_jobs=1)
grid = [
    {"select": [SelectKBest()], "select__k": sizes},
    {"select": [relieff], "select__n_features_to_select": sizes},
]
pipeline = Pipeline([("scale", MinMaxScaler()), ("select", None), ("knn", KNeighborsClassifier())])
search = GridSearchCV(pipeline, grid, cv=PredefinedSplit(np.load(sys.argv[2])), n_jobs=2, refit=False)
start = time.perf_counter()
search.fit(data["X"], data["y"])
print(*search.cv_results_["mean_test_score"], time.perf_counter() - start)
"""


def run(config: dict[str, object], folder: Path, repeats: int = 3, **environment: str) -> Timed:
    (file := folder / "config.yaml").write_text(yaml.safe_dump(config))
    words = [*FSBENCH, "run", str(file), "--out", str(folder / "out"), "--jobs", "2", "--no-cache", "--no-figures"]
    quickest = min(command(words, **environment) for _ in range(repeats))
    return quickest._replace(answer=pd.read_csv(folder / "out/summary.csv"))


def zhao(folder: Path) -> Iterator[Row]:
    train, test = (gzip.decompress((DATASETS / f"satellite-{part}.arff.gz").read_bytes()) for part in ("train", "test"))
    (folder / "satellite.arff").write_bytes(train + test.partition(b"@data\n")[2])
    small = [DATASETS / f"{name}.arff.gz" for name in ("sonar", "ionosphere", "vehicle")]
    protocols = {"sonar": (small, 100, 5), "satellite": ([folder / "satellite.arff"], 10, 20)}
    for data in (data for data in inputs.single() if data.name in protocols):
        files, resamples, target = protocols[data.name]
        theirs = command([*weka.java(), "Protocol", "-B", str(resamples), "-threads", "2", *map(str, files)])
        config = {
            "datasets": list(map(str, files)),
            "selectors": ["all", *RANKERS],
            "classifiers": ["c45"],
            "metrics": ["accuracy"],
            "scale": "none",
            "ties": "weka",
            "validation": {"method": "holdout", "repeats": 10},
            "stability": {"resamples": resamples},
        }
        ours, work = run(config, folder, 4), "Zhao's protocol"
        gap = abs(ours.answer["mean"].mean() - np.mean(list(map(float, re.findall(r"accuracy (\S+)", theirs.answer)))))
        same = f"other splits; mean accuracy {gap:.3f} apart"
        yield Row(f"{work}, command line", data, "Weka", ours.seconds, theirs.seconds, target, ours.megabytes, same)
        inside = measure(partial(fsbench.run, config, jobs=2, cache=False))
        yield Row(f"{work}, Python", data, "Weka", inside.seconds, theirs.seconds, target, ours.megabytes, same)
        if resamples == 100:
            ours = run(config, folder, 1, NUMBA_CACHE_DIR=str(folder / "kernels"))
            work = f"{work}, the very first run, which compiles"
            yield Row(work, data, "Weka", ours.seconds, theirs.seconds, 1, ours.megabytes, same)


def pipelines(folder: Path) -> Iterator[Row]:
    for data in inputs.single():
        data = data.corner(1000) if data.kind == "sparse" else data
        # A little noise keeps distances from tying, which each tool settles in its own way.
        noise = np.random.default_rng(0).normal(0, 1e-6, data.X.shape) * (data.kind != "sparse")
        np.savez(file := folder / "data.npz", X=data.dense + noise * data.dense.std(axis=0), y=data.y)
        config = {"datasets": [str(file)], "selectors": ["anova_f", "relieff"], "n_features": SIZES, "ties": "first"}
        config["metrics"] = ["accuracy"]
        ours = run(config, folder, 2)
        tested = pd.read_csv(folder / "out/splits.csv").query("role == 'test'").sort_values("row")
        np.save(folder / "folds.npy", pd.factorize(tested["split"])[0])
        theirs = command([sys.executable, "-c", LOOP, str(file), str(folder / "folds.npy"), *map(str, SIZES)])
        means, loop = np.split(np.array(theirs.answer.split(), float), [-1])
        same = "same" if np.allclose(ours.answer["mean"], means, atol=0.002) else "DIFFERENT"
        same = "equal distances go to other rows" if data.kind == "sparse" else same
        work, peer = "2 selectors × 6 sizes × 10 folds", "`Pipeline` with fast-select"
        yield Row(f"{work}, command line", data, peer, ours.seconds, theirs.seconds, 5, ours.megabytes, same)
        inside = measure(partial(fsbench.run, config, jobs=2, cache=False))
        yield Row(f"{work}, Python", data, peer, inside.seconds, loop.item(), 5, ours.megabytes, same)


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield from zhao(Path(folder))
        yield from pipelines(Path(folder))
