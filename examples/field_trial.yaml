# Simulated releases on a windy day, beside a road: make run CONFIG=examples/field_trial.yaml
output: ../results/field_trial
simulate:
  size: 128
  shake: 1.5 # pixels
  intruder: vehicle # or dust
bands: {shared: 8}
