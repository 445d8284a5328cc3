description: >
  Selection for a numeric target: one selector of each family, judged by ridge regression and by nearest neighbours,
  on the diabetes study of Efron et al. (2004) and on two synthetic sets whose relevant features are known.

datasets:
  - diabetes-progression
  - {synthetic: {kind: regression, rows: 300, features: 40, redundant: 5}, label: linear}
  - {synthetic: {kind: friedman, rows: 300, features: 40}}
selectors: [all, random, anova_f, rrelieff, mrmr, cfs, lasso, rfe, sfs, auto]
n_features: [3, 5, 8]
regressors: [ridge, knn]
metrics: [r2, rmse, mae]
validation: {method: kfold, folds: 5}
stability: {method: subsample, resamples: 10, measures: [nogueira]}
expected: {pinned: regression.pinned.csv}
