PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint requirements.lock

.PHONY: demo test lint install gpu lock

demo: install
	$(BIN)/graphire demo

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist worksteal

lint: .venv/test-tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

install: .venv/installed

.venv/installed: requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Python 3.11 or later is needed.")'
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	@touch $@

.venv/test-tools: .venv/installed
	$(INSTALL) --editable '.[test]'
	@touch $@

# Both packages provide the module faiss, so one goes before the other comes.
gpu: install
	$(BIN)/pip uninstall --yes faiss-cpu
	$(INSTALL) faiss-gpu

lock:
	rm -rf .venv
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[test]' 'torch==2.13.0'
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > requirements.lock
