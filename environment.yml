# From the checkout: micromamba create -f environment.yml (or conda env create -f environment.yml)
name: svmbands
channels: [conda-forge, nodefaults]
dependencies:
  - python>=3.11,<3.14
  - pip
  # conda-forge has no Snakemake, so all packages come from pip, at the versions that are tested.
  - pip:
      - --constraint constraints.txt
      - --editable .
