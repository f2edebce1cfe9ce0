PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: setup verify test lint bench stress mutate lock

setup: $(READY)

$(READY): pyproject.toml requirements.lock
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --requirement requirements.lock --editable .
	touch $@

verify: $(READY)
	$(BIN)/lsuob verify --report build/report

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest --numprocesses auto

bench: $(READY)
	$(BIN)/python -m benchmarks.episodes

stress: $(READY)
	$(BIN)/python -m benchmarks.stress
	$(BIN)/python -m benchmarks.stress --family wide --cases 4000 --refined 0
	$(BIN)/python -m benchmarks.stress --family corners --cases 4000 --refined 4000

mutate: $(READY)
	tests/mutation/run

lock: $(READY)
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --group dev --no-header \
		--no-annotate --output-file requirements.lock pyproject.toml
