description: >
  auto against six common selectors on 22 single-label data sets, by the accuracy of kNN and of logistic regression
  on up to 50 features. It was developed on half of these sets, and judged on the others.

datasets:
  # Judged: every other name of the sorted list, from the first.
  - allaml
  - breast-w
  - ionosphere
  - lung_small
  - madelon
  - pcmac
  - relathe
  - sonar
  - spectf
  - vote
  - wine
  # Used in development.
  - anuran
  - colon
  - leukemia
  - lymphoma
  - orl
  - prostate_ge
  - satellite
  - soybean
  - vehicle
  - warpar10p
  - yale
selectors:
  - name: auto
    datasets: &wide [allaml, colon, leukemia, lung_small, lymphoma, madelon, orl, pcmac, prostate_ge, relathe, sonar, warpar10p, yale]
  - {name: relieff, datasets: *wide}
  - {name: mrmr, datasets: *wide}
  - {name: jmi, datasets: *wide}
  - {name: info_gain, datasets: *wide}
  - {name: anova_f, datasets: *wide}
  - {name: lasso, datasets: *wide}
  # The sets with fewer than 50 features get shares of their width: the list below would leave breast-w two sizes.
  - name: auto
    datasets: &narrow [anuran, breast-w, ionosphere, satellite, soybean, spectf, vehicle, vote, wine]
    n_features: &shares [0.125, 0.25, 0.375, 0.5, 0.625, 0.75]
  - {name: relieff, datasets: *narrow, n_features: *shares}
  - {name: mrmr, datasets: *narrow, n_features: *shares}
  - {name: jmi, datasets: *narrow, n_features: *shares}
  - {name: info_gain, datasets: *narrow, n_features: *shares}
  - {name: anova_f, datasets: *narrow, n_features: *shares}
  - {name: lasso, datasets: *narrow, n_features: *shares}
n_features: [2, 5, 10, 15, 20, 30, 40, 50]
classifiers: [knn, logistic_regression]
metrics: [accuracy]
validation: {method: kfold, folds: 5}
