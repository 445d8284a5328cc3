description: >
  The experiment that Zhou's survey (2022) never ran: its Table 2 compares filter, wrapper, embedded and hybrid
  multi-label selection in words, and this measures them on performance, stability and time.

datasets: [scene, yeast]
selectors:
  - all
  - random
  - {name: mim, label: "filter: mim"}
  - {name: pmu, label: "filter: pmu"}
  - {name: mdmr, label: "filter: mdmr"}
  - {name: grro, label: "filter: grro"}
  - {name: relieff_ml, label: "filter: relieff_ml"}
  - {name: ppt, params: {selector: relieff}, label: "filter: ppt_relieff"}
  - {name: fohsic, label: "filter: fohsic"}
  - {name: genetic, label: "wrapper: genetic"}
  - {name: memetic, label: "wrapper: memetic"}
  - {name: mmfs, label: "wrapper: mmfs"}
  - {name: ls_l21, label: "embedded: ls_l21"}
  - {name: rfs, label: "embedded: rfs"}
  - {name: mdfs, label: "embedded: mdfs"}
  - {name: clml, label: "embedded: clml"}
  - {name: mefs, label: "embedded: mefs"}
  - {steps: [{name: grro, n_features: 60}, genetic], label: "hybrid: grro+genetic"}
  - {steps: [{name: grro, n_features: 60}, sfs], label: "hybrid: grro+sfs"}
n_features: 30
classifiers: [mlknn]
metrics: [hamming_loss, ranking_loss, average_precision, micro_f1]
ties: random  # no published figure is at stake, so neither the order of the rows nor that of the columns has a say
validation: {method: kfold, folds: 3}
stability: {method: subsample, resamples: 6, measures: [tanimoto, nogueira]}
report: {baseline: random, timings: true}
expected: {pinned: zhou2022.pinned.csv}
