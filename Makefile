PYTHON ?= python3
PIP_FLAGS ?=
BIN := .venv/bin

.PHONY: run test pytest lint benchmark

run: .venv/installed
	$(BIN)/streamlit run app.py

test: .venv/installed-dev
	$(MAKE) --jobs 2 lint pytest

# Three workers keep two cores busy, since tests often wait for a browser or a job.
pytest: .venv/installed-dev
	$(BIN)/pytest --numprocesses 3 --dist loadgroup --no-loadscope-reorder

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks.app
	$(BIN)/python -m benchmarks.encoding
	$(BIN)/python -m benchmarks.first_look
	$(BIN)/python -m benchmarks.gpu
	$(BIN)/python -m benchmarks.models
	$(BIN)/python -m benchmarks.explainers
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m benchmarks.frozen_run
	$(BIN)/python -m benchmarks.growth
	$(BIN)/python -m benchmarks.guided
	$(BIN)/python -m benchmarks.quotes
	$(BIN)/python -m benchmarks.site
	$(BIN)/python -m benchmarks.typed_text

.venv/installed: requirements.txt pyproject.toml
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(PIP_FLAGS) -r requirements.txt -e .
	touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(BIN)/pip install --quiet $(PIP_FLAGS) -r requirements-dev.txt
	touch $@
