PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint install gpu lock

demo: install
	$(BIN)/graphire demo

test: lint
	$(BIN)/graphire demo > /dev/null 2>&1 || $(BIN)/graphire demo
	$(BIN)/pytest -q -n 2 --dist worksteal

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

.venv/installed: requirements.lock pyproject.toml
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed.")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[test]'
	touch $@

# Both packages provide the module faiss, so one goes before the other comes.
gpu: install
	$(BIN)/pip uninstall --yes faiss-cpu
	$(BIN)/pip install --constraint requirements.lock faiss-gpu

lock:
	rm -rf .venv
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[test]' 'torch==2.13.0'
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > requirements.lock
