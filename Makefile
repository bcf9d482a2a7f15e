PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-postgresql test-harnesses test-model starter-outputs lint perf screenshots

demo: .venv/runtime
	$(BIN)/evenfield demo $(if $(PORT),--port $(PORT))

test: .venv/dev
	@command -v chromium chromium-browser google-chrome >/dev/null || $(BIN)/playwright install --with-deps chromium
	$(BIN)/pytest -n 2 $(ARGS)

test-postgresql: .venv/dev
	$(BIN)/python -m tests.support.postgres $(BIN)/pytest -n 2 -m "not sqlite" tests/annotation tests/benchmarks $(ARGS)

test-harnesses: .venv/dev
	$(BIN)/pytest tests/outside/test_harnesses.py

test-model: .venv/dev
	$(BIN)/pytest tests/outside/test_small_model.py $(ARGS)

starter-outputs: .venv/dev
	$(BIN)/python -m tests.outside.starter_outputs

lint: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/djlint templates --check --lint
	$(BIN)/mypy
	$(BIN)/lint-imports

perf: .venv/dev
	$(BIN)/python -m tests.perf $(ONLY)

screenshots: .venv/dev
	$(BIN)/python -m tests.screenshots

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/runtime: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt -e .
	touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@ .venv/runtime
