# The demo: three SIMULATED gas releases. To use your own data, replace `simulate` with
# `releases`, `scene` or `table`; docs/configuration.md describes every key.
simulate:
  gases: [GAA, MeS, TEP]     # also DMMP, SF6, ammonia, methanol, ethanol, R152a, TMP

# releases:                  # one entry a chemical; paths start from this file's folder
#   GAA: {cubes: gaa/gas_*.hdr, background: gaa/clear_*.hdr}
#   MeS: {cubes: mes/gas_*.hdr, background: mes/clear_*.hdr}

output: results/demo
seed: 0
pairs: all                   # or [[GAA, MeS], [MeS, TEP]]
split: {by: auto}            # gases hold out 30 % for the test; other small studies use folds
bands:
  keep: auto                 # for each pair: its non-zero L1 weights, or a number to search for
  shared: auto               # for all classes: the fewest within half a point, or a number
  exclude: []                # numbers from 1, and ranges: [1, 18-20]
svm: {C: auto, solver: auto}
