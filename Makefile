PYTHON ?= python3
CONFIG ?= config.yaml
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt
# Compiling every installed module takes minutes. The few that get imported are cached instead.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install run test pytest test-demo test-libraries test-windows lint pines parts no-labels specimens sugar etna methane gallery slurm
.PHONY: bench bench-ablation bench-bands bench-folders bench-grounds bench-instruments bench-intervals bench-laboratory bench-library bench-nulls bench-plumes bench-properties bench-quantities bench-recipes bench-scenes bench-search bench-sensor bench-small bench-steadiness bench-workflow

run: .venv/run.stamp
	$(BIN)/svmbands run "$$CONFIG"
run: export CONFIG := $(value CONFIG)

install: .venv/dev.stamp

test: .venv/dev.stamp
	$(MAKE) --jobs 2 --output-sync lint pytest

pytest: .venv/dev.stamp
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

test-demo: .venv/dev.stamp
	$(BIN)/python -m pytest -m "whole_demo or slow"

# Before a release: the readers' tests with the newest, and with the lowest, libraries that are allowed.
test-libraries: .venv/dev.stamp
	$(BIN)/python -m pip install --quiet uv
	for resolution in highest lowest-direct; do \
		place=.venv/libraries/$$resolution && \
		$(BIN)/uv venv --quiet --clear --python $(BIN)/python $$place && \
		$(BIN)/uv pip install --quiet --python $$place --resolution $$resolution --editable '.[fits,vector]' && \
		$(BIN)/uv pip install --quiet --python $$place hypothesis openpyxl pytest && \
		$$place/bin/python -m pytest tests/io || exit 1; \
	done

# Before a release: Windows' own Python, under Wine. It needs root on Debian, and micromamba.
test-windows:
	cd tests/windows && ./under-wine -m pytest --noconftest -o pythonpath= -m slow test_any_system.py

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pines: examples/data/indian_pines.hdr
	$(BIN)/svmbands run examples/indian_pines.yaml

parts: examples/data/indian_pines.hdr
	$(BIN)/svmbands run examples/parts.yaml

no-labels: examples/data/indian_pines.hdr
	$(BIN)/svmbands run examples/no_labels.yaml

examples/data/indian_pines.hdr: examples/write_indian_pines.py | .venv/dev.stamp
	$(BIN)/python $< examples/data

specimens: .venv/run.stamp examples/data/apples
	$(BIN)/svmbands run examples/specimens.yaml

examples/data/apples: | .venv/run.stamp
	$(BIN)/python examples/write_specimens.py $@

sugar: .venv/run.stamp examples/data/juices.csv
	$(BIN)/svmbands run examples/sugar.yaml

examples/data/juices.csv: | .venv/run.stamp
	$(BIN)/python examples/write_juices.py $@

etna: examples/data/etna
	$(BIN)/svmbands run examples/etna.yaml
	$(BIN)/svmbands predict results/etna/model.h5 '$</gas_*.hdr' --background '$</sky_*.hdr' \
		--clear $</clear_sky.npy --output results/etna_maps
	$(BIN)/python -m benchmarks.etna

examples/data/etna: | .venv/dev.stamp
	$(INSTALL) --no-deps --upgrade --target .venv/pyplis pyplis==1.5.0
	$(BIN)/python examples/write_etna.py .venv/pyplis $@

# DATA is a folder of tiles; docs/gases.md says how to prepare them.
methane: .venv/dev.stamp
	$(BIN)/python -m benchmarks.methane "$$DATA"
methane: export DATA := $(or $(value DATA),examples/data/methane)

gallery: .venv/run.stamp
	$(BIN)/python examples/gallery.py docs/images

bench: .venv/dev.stamp
	$(BIN)/python -m benchmarks.solver

bench-ablation: examples/data/etna
	$(BIN)/python -m benchmarks.ablation $$OPTIONS
bench-ablation: export OPTIONS := $(value OPTIONS)

bench-bands: .venv/dev.stamp .venv/tables.stamp
	$(BIN)/python -m benchmarks.bands
	$(BIN)/python -m benchmarks.tables .venv/tables
	$(BIN)/python -m benchmarks.filters

bench-laboratory: .venv/dev.stamp
	$(BIN)/python -m benchmarks.laboratory $$OPTIONS
bench-laboratory: export OPTIONS := $(value OPTIONS)

bench-folders: .venv/dev.stamp
	$(BIN)/python -m benchmarks.folders

bench-grounds: .venv/dev.stamp
	$(BIN)/python -m benchmarks.grounds $$OPTIONS
bench-grounds: export OPTIONS := $(value OPTIONS)

bench-library: .venv/dev.stamp
	$(BIN)/python -m benchmarks.library

bench-plumes: .venv/dev.stamp
	$(BIN)/python -m benchmarks.plumes
	$(BIN)/python -m benchmarks.field_trials
	$(BIN)/python -m benchmarks.faint

# DATA is a folder of tables; benchmarks/quantities.py says how they are laid out.
bench-quantities: .venv/dev.stamp
	$(BIN)/python -m benchmarks.quantities "$$DATA"
bench-quantities: export DATA := $(value DATA)

bench-properties: .venv/dev.stamp
	$(BIN)/python -m benchmarks.properties "$$DATA" "$$TABLES"
bench-properties: export DATA := $(value DATA)
bench-properties: export TABLES := $(value TABLES)

bench-instruments: .venv/dev.stamp
	$(BIN)/python -m benchmarks.instruments "$$DATA"
	$(BIN)/python -m benchmarks.led_board "$$DATA"
bench-instruments: export DATA := $(value DATA)

bench-recipes: .venv/dev.stamp
	$(BIN)/python -m benchmarks.recipes

bench-scenes: examples/data/indian_pines.hdr
	$(BIN)/python -m benchmarks.scenes $$OPTIONS
bench-scenes: export OPTIONS := $(value OPTIONS)

bench-nulls: .venv/dev.stamp
	$(BIN)/python -m benchmarks.nulls $$OPTIONS
bench-nulls: export OPTIONS := $(value OPTIONS)

bench-intervals: .venv/dev.stamp
	$(BIN)/python -m benchmarks.intervals

# DATA is a folder of tables; benchmarks/small_studies.py says how they are laid out.
bench-small: .venv/dev.stamp
	$(BIN)/python -m benchmarks.small_studies "$$DATA"
bench-small: export DATA := $(value DATA)

bench-search: examples/data/indian_pines.hdr
	$(BIN)/python -m benchmarks.search_ablation $$OPTIONS
bench-search: export OPTIONS := $(value OPTIONS)

bench-sensor: examples/data/indian_pines.hdr
	$(BIN)/python -m benchmarks.sensor $$OPTIONS
bench-sensor: export OPTIONS := $(value OPTIONS)

bench-steadiness: .venv/dev.stamp
	$(BIN)/python -m benchmarks.steadiness

bench-workflow: .venv/dev.stamp
	$(BIN)/python -m benchmarks.workflow
	$(BIN)/python -m benchmarks.growth

# Needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
slurm: .venv/dev.stamp
	$(INSTALL) --editable ".[slurm]"
	bash tests/slurm/one-node $(BIN)/python tests/slurm/compare.py

.venv/run.stamp: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/dev.stamp: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[dev]"
	touch $@ .venv/run.stamp

.venv/tables.stamp: benchmarks/table_packages.txt | $(BIN)/python
	$(INSTALL) --no-deps --upgrade --target .venv/tables --requirement $<
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv
