PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready

BUNDLED := zhao2019 hu2008 zhang2020 zhou2022
EXAMPLES := regression clustering
DOWNLOADED := zhao2019-full zhang2020-full

.PHONY: reproduce reproduce-all check check-all test test-slow index lint bench

reproduce: $(READY)  ## Run the published experiments on bundled data, and rewrite results/
	for name in $(BUNDLED); do $(BIN)/fsbench run $$name || exit; done

reproduce-all: reproduce  ## Also those that need downloads
	for name in $(DOWNLOADED); do $(BIN)/fsbench run $$name || exit; done

check: $(READY)  ## Compare them with the published and the pinned figures
	$(BIN)/fsbench check $(BUNDLED) $(EXAMPLES)

check-all: check
	$(BIN)/fsbench check $(DOWNLOADED)

test: $(READY)
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile -m "not slow"

test-slow: $(READY)  ## Every method's peak memory and estimator checks, and a cluster's recovery
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 -m slow

index: $(READY)  ## After adding a method: rewrite the index of methods and docs/methods.md
	$(BIN)/python tools/update_index.py
	$(BIN)/python tools/update_methods.py

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)  ## Time fsbench beside its peers; docs/speed.md says what they need
	$(BIN)/pip install --quiet --editable ".[bench]"
	$(BIN)/python -m benchmarks
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m benchmarks.registry

$(READY): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
