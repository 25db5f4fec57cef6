# Each target does its own set-up, in .venv. Pass options with ARGS, as in: make verify ARGS="--lemma theorem-3"
PYTHON ?= python3
BIN := .venv/bin

.PHONY: verify test lint faults lowest checklist bench measure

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

faults: .venv/test
	$(BIN)/python tests/power/faults.py

# The oldest release of each dependency that pyproject.toml allows, on the tests that lean on those libraries.
LOWEST := build/lowest
lowest: .venv/test
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct --editable .
	$(BIN)/uv pip install --quiet --python $(LOWEST) autograd markdown-it-py cloudpickle
	$(LOWEST)/bin/pytest verification/ --lemma-effort quick --lemma-reports $(LOWEST)/reports
	$(LOWEST)/bin/pytest -n auto --disable-warnings tests/network tests/plugin tests/prover tests/report \
		tests/harness/test_oracles.py tests/harness/test_tails.py tests/extending/test_replay.py tests/extending/test_sweep.py \
		--ignore tests/report/test_browser.py -k "not type_checker"

checklist: .venv/base
	$(BIN)/lemmacheck checklist

bench: .venv/bench
	$(BIN)/pytest tests/benchmarks $(ARGS)

measure: faults
	for table in power limits baselines tightness; do $(BIN)/python tests/power/measure.py $$table $(ARGS) || exit; done

.venv/base: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "lemmacheck needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/test .venv/bench: .venv/base
	$(BIN)/pip install --quiet --editable '.[$(@F)]'
	touch $@
