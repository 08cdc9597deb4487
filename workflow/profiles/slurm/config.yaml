# svmbands run --slurm, or snakemake --profile workflow/profiles/slurm
executor: slurm
jobs: 50
cores: 4 # the widest job takes half of these
latency-wait: 60
rerun-incomplete: true
# squeue also works on clusters that keep no accounting database.
slurm-status-command: squeue
default-resources:
  runtime: 120
