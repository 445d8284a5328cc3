description: >
  Hu (2008), Table 2, quoting Li et al. (2004): ReliefF, KNNC and the two-level filters K+R and R+K,
  by accuracy and by the share of features removed.

# The paper states no protocol. Its "k=3" is read as 3-NN, and "0.01" as ReliefF's weight threshold.
datasets: [ionosphere, sonar, spectf]
selectors:
  - all
  - {name: relieff, threshold: 0.01}
  - {name: knnc, params: {k: 16}, datasets: [ionosphere, sonar]}
  - {name: knnc, params: {k: 20}, datasets: spectf}
  - {name: knnc_relieff, params: {k: 18}, label: K+R, datasets: ionosphere}
  - {name: knnc_relieff, params: {k: 10}, label: K+R, datasets: sonar}
  - {name: knnc_relieff, params: {k: 14}, label: K+R, datasets: spectf}
  - {name: relieff_knnc, params: {k: 16}, label: R+K, datasets: ionosphere}
  - {name: relieff_knnc, params: {k: 8}, label: R+K, datasets: sonar}
  - {name: relieff_knnc, params: {k: 14}, label: R+K, datasets: spectf}
classifiers: [{name: knn, params: {n_neighbors: 3}}]
metrics: [accuracy]
scale: none
ties: first  # the figures are compared with published ones, and the tools of that time take the earlier row
validation: {method: kfold, folds: 3, repeats: 10}

expected:
  source: Hu 2008, Table 2
  pinned: hu2008.pinned.csv
  # The paper's "standard deviation" column (0.27 to 0.33) is no spread across folds, so it is not compared.
  figures:
    - {dataset: ionosphere, selector: all, published: {accuracy: 0.846, reduction: 0.000}, tolerance: &baseline {accuracy: 0.03}}
    - dataset: ionosphere
      selector: relieff
      published: {accuracy: 0.848, reduction: 0.156}
      tolerance: &selected {accuracy: 0.06, reduction: 0.03}
      differs: &rates
        reduction: >-
          The paper gives neither its scaling nor KNNC's similarity measure, and both move the number of features
          removed. Its rates are not whole numbers of these data sets' columns, and neither raw nor min-max scaled
          features reproduce them.
    - {dataset: ionosphere, selector: knnc, published: {accuracy: 0.849, reduction: 0.485}, tolerance: *selected, differs: *rates}
    - {dataset: ionosphere, selector: K+R, published: {accuracy: 0.873, reduction: 0.668}, tolerance: *selected, differs: *rates}
    - {dataset: ionosphere, selector: R+K, published: {accuracy: 0.840, reduction: 0.600}, tolerance: *selected, differs: *rates}
    - {dataset: sonar, selector: all, published: {accuracy: 0.789, reduction: 0.000}, tolerance: *baseline}
    - {dataset: sonar, selector: relieff, published: {accuracy: 0.787, reduction: 0.217}, tolerance: *selected, differs: *rates}
    - {dataset: sonar, selector: knnc, published: {accuracy: 0.763, reduction: 0.403}, tolerance: *selected, differs: *rates}
    - {dataset: sonar, selector: K+R, published: {accuracy: 0.787, reduction: 0.450}, tolerance: *selected, differs: *rates}
    - {dataset: sonar, selector: R+K, published: {accuracy: 0.777, reduction: 0.425}, tolerance: *selected, differs: *rates}
    - {dataset: spectf, selector: all, published: {accuracy: 0.710, reduction: 0.000}, tolerance: *baseline}
    - {dataset: spectf, selector: relieff, published: {accuracy: 0.718, reduction: 0.180}, tolerance: *selected, differs: *rates}
    - {dataset: spectf, selector: knnc, published: {accuracy: 0.700, reduction: 0.510}, tolerance: *selected, differs: *rates}
    - {dataset: spectf, selector: K+R, published: {accuracy: 0.710, reduction: 0.570}, tolerance: *selected, differs: *rates}
    - {dataset: spectf, selector: R+K, published: {accuracy: 0.708, reduction: 0.550}, tolerance: *selected, differs: *rates}
