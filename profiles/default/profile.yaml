# Snakemake reads this by itself. Each job's param holds a digest of all code. The `code` trigger
# goes by the scripts' dates instead, and would redo every job in another copy of the same code.
rerun-triggers: [mtime, params, input, software-env]
