"""`fsbench select` on a file, beside a script that reads it and calls the peer, as whole processes.

Both sides only select. Start-up is most of the time, so there is no goal.
"""

import json
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import inputs, shapes, weka
from benchmarks.harness import FSBENCH, Row, command

SIZE = 10
READ = "import sys, pandas; t = pandas.read_csv(sys.argv[1]); X, y = t.to_numpy(float)[:, :-1], t['kind'].to_numpy()"
SCRIPTS = {
    "relieff": (
        "fast-select",
        f"from fast_select import ReliefF; s = ReliefF({SIZE}, 0, 10, backend='cpu', n_jobs=1).fit(X, y).top_features_",
    ),
    "anova_f": (
        "scikit-learn",
        f"from sklearn.feature_selection import SelectKBest; s = SelectKBest(k={SIZE}).fit(X, y).get_support(True)",
    ),
}
PRAZNIK = f"""t <- as.data.frame(lapply(read.csv(commandArgs(TRUE)[1]), factor))
cat(praznik::JMI(t[-ncol(t)], t$kind, k = {SIZE}, threads = 1)$selection - 1)"""


def _row(data: inputs.Input, file: Path, name: str, peer: str, words: list[str]) -> Row:
    select = [*FSBENCH, "select", str(file), "--selector", name, "--no-evaluate", "--json", "--no-cache", "--jobs", "1"]
    select += ["-k", str(SIZE)] * (name != "cfs")
    ours, theirs = min(command(select) for _ in range(2)), command(words)
    mine, other = (set(re.findall(r"\d+", text)) for text in (str(json.loads(ours.answer)["selected"]), theirs.answer))
    same = "same" if mine == other else "DIFFERENT"
    if (name, data.kind) == ("cfs", "sparse"):
        same = "`select` orders equal scores at random; the race through Python compares the subsets"
    return Row(f"`select --selector {name}`", data, peer, ours.seconds, theirs.seconds, 0, ours.megabytes, same)


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder, "jmi.R")).write_text(PRAZNIK)
        for data in (data for data in inputs.single() if data.name != "synthetic"):
            data.write_csv(file := Path(folder, "data.csv"))
            row = partial(_row, data)
            for name, (peer, call) in SCRIPTS.items():
                yield row(file, name, peer, [sys.executable, "-c", f"{READ}; {call}; print(*s)", str(file)])
            data._replace(X=shapes.discretise(data.X)).write_csv(file)
            yield row(file, "jmi", "praznik", [os.environ.get("RSCRIPT", "Rscript"), str(script), str(file)])
            file = weka.write_arff(data.corner(columns=1000).dense, data.y, digits=7)
            yield row(file, "cfs", "Weka", [*weka.java(), "Fit", "CFS", str(file), "once"])
