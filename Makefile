# Each target does its own set-up, in .venv. Pass options with ARGS, as in: make verify ARGS="--lemma theorem-3"
PYTHON ?= python3
BIN := .venv/bin

.PHONY: verify test lint checklist bench measure

verify: .venv/base
	$(BIN)/pytest verification/ $(ARGS)

test: .venv/test
	$(BIN)/pytest tests/ -n auto $(ARGS)

# The three folders install as one package, so mypy and import-linter are shown them under its name.
lint: .venv/test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/source/lemmacheck
	for part in bounds network verification; do ln -sfn ../../../$$part build/source/lemmacheck/$$part; done
	cd build/source && ../../$(BIN)/mypy --config-file ../../pyproject.toml --explicit-package-bases lemmacheck
	PYTHONPATH=build/source $(BIN)/lint-imports --no-cache

checklist: .venv/base
	$(BIN)/lemmacheck checklist

bench: .venv/bench
	$(BIN)/pytest tests/benchmarks $(ARGS)

measure: .venv/test
	for table in power baselines tightness; do $(BIN)/python tests/power/measure.py $$table $(ARGS) || exit; done
	$(BIN)/python tests/power/faults.py

.venv/base: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "lemmacheck needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/test .venv/bench: .venv/base
	$(BIN)/pip install --quiet --editable '.[$(@F)]'
	touch $@
