"""Choosing bands or filters, and how many, from training pixels and an `Objective`.

A search (`bands/`, `filters/`) finds the best set of K bands or filters by minimising a criterion
(`criteria/`). A nested cross-validation (`crossval.py`) repeats the search in each fold, and scores
the sets with the models of `families/`. The way in is `bands.choice.choose_bands` or
`filters.search.choose_filters`.

The number of bands is decided in:

- `count.choose_band_count`, for classes, gases and quantities;
- `rebuilding.Rebuilding.best`, for spectra without labels;
- `bands.sparse_path.CrossValidatedPath.sparsest_step`, for a pair of classes whose bands are the
  non-zero weights of its L1 SVM.

The stored model may then get one more band as a reference for brightness, and one to tell
specimens from their backdrop. `analysis.shared_bands.choose_shared` adds those.

Intervals are decided in:

- `metrics.py`, for the 95 % confidence interval of an accuracy or an RMSE (`estimate`), and of the
  difference between two models (`shortfall`);
- `standard_errors.py`, for the standard error and the effective sample size on which those rest;
- `analysis.splitting`, for the units that are treated as independent (`Split.unit`);
- `prediction_intervals.py`, for the 90 % interval around one predicted value. After a
  calibration transfer, `deploy.refit` replaces it.
"""
