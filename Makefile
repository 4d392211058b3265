PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint requirements.lock
PORT ?= 9092

# faiss-cpu and faiss-gpu write the same files, so both go before the one comes.
GPU_FAISS := $(BIN)/pip uninstall --quiet --yes faiss-cpu faiss-gpu && $(INSTALL) faiss-gpu
# Installing the project brings faiss-cpu, which it depends on.
KEEP_GPU_FAISS := if $(BIN)/pip show --quiet faiss-gpu 2> /dev/null; then $(GPU_FAISS); fi

.PHONY: demo test lint install kafka gpu lock

demo: install
	$(BIN)/graphire demo --report runs/report.html

# The tests start the command some hundred times, and many of them wait for a broker.
test: lint
	$(BIN)/python -m compileall -q graphire_stream model_store streams
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 3 --dist worksteal

lint: .venv/test-tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --num-workers auto
	$(BIN)/lint-imports --no-logo

install: .venv/installed

.venv/installed: requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	@$(KEEP_GPU_FAISS)
	@touch $@

.venv/test-tools: .venv/installed
	$(INSTALL) --editable '.[test]'
	@$(KEEP_GPU_FAISS)
	@touch $@

kafka: .venv/test-tools
	$(BIN)/python -m tests.support.local_kafka runs/kafka --port $(PORT)

gpu: install
	$(GPU_FAISS)

lock:
	rm -rf .venv
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[test]'
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > requirements.lock
