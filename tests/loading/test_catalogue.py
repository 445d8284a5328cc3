from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from support import extra_data

import fsbench
from fsbench.loading.catalogue import catalogue

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

# Labels for each row, as Mulan publishes them.
CARDINALITY = {"arts": 1.636, "bibtex": 2.402, "birds": 1.014, "cal500": 26.044, "computers": 1.508, "corel5k": 3.522}
CARDINALITY |= {"emotions": 1.868, "enron": 3.378, "flags": 3.392, "genbase": 1.252, "medical": 1.245}
CARDINALITY |= {"meka-music": 1.870, "scene": 1.074, "social": 1.283, "yeast": 4.237}


@pytest.mark.parametrize("listing", list(catalogue()), ids=lambda listing: listing.name)
def test_loads_as_listed(listing, catalogued):
    data = fsbench.load_dataset(catalogued(listing.name))
    assert (data.task, *data.shape, len(data.class_names)) == (
        listing.task,
        listing.rows,
        listing.features,
        listing.classes,
    )
    assert data.task != "multilabel" or round(data.y.sum(axis=1).mean(), 3) == CARDINALITY[listing.name]
    assert sparse.issparse(data.X) == (listing.name in ("bibtex", "corel5k", "enron", "medical"))


@pytest.mark.parametrize("name", ["scene", "yeast"])
def test_bundled_copies_equal_mulans(name):
    ours = fsbench.load_dataset(name)
    mulans = fsbench.load_dataset(extra_data(f"{name}-train.arff.gz"), test=extra_data(f"{name}-test.arff.gz"))
    np.testing.assert_allclose(ours.matrix, mulans.matrix, atol=1.01e-6)
    assert (ours.y.tolist(), ours.class_names, ours.n_train) == (mulans.y.tolist(), mulans.class_names, mulans.n_train)


def test_labels_follow_the_xml_over_the_relation_and_their_meaning_over_their_order():
    header = (
        "@relation 'x: -C 2'\n@attribute a {0,1}\n@attribute b {0,1}\n@attribute 'it\\'s' {1,0}\n@attribute z {0,1}\n"
    )
    Path("t-train.arff").write_text(header + "@data\n{0 1}\n{2 0, 3 1}\n")
    assert fsbench.load_dataset("t-train.arff").class_names == ["a", "b"]
    Path("t.xml").write_text("""<labels xmlns="x"><label name="z"><label name="it's"/></label></labels>""")
    data = fsbench.load_dataset("t-train.arff")
    assert (data.class_names, data.y.tolist(), data.parents.tolist()) == (["it's", "z"], [[1, 0], [0, 1]], [1, -1])
