description: >
  Unsupervised selection by the protocol of Li et al. (2017): select once on all rows without the labels,
  run k-means 20 times with as many clusters as classes, and compare the clusters with the classes.

datasets:
  - {name: ionosphere, task: clustering}
  - {name: sonar, task: clustering}
  - {name: vehicle, task: clustering}
selectors: [all, random, variance, laplacian_score]
n_features: [5, 10, 15]
clusterers: [kmeans]
metrics: [clustering_accuracy, nmi, ari]
validation: {method: all_rows, repeats: 20}

expected:
  pinned: clustering.pinned.csv
