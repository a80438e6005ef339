PYTHON ?= python3
BIN := .venv/bin

# Tests start many interpreters, and each would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test faults bench lint lock

demo: .venv/installed
	@$(BIN)/debatebot demo

test: .venv/installed
	$(BIN)/pytest -p tests.support.speed --numprocesses logical --maxprocesses 8 --dist worksteal

# These mostly wait, so there are more of them at once than there are cores.
faults: .venv/installed
	$(BIN)/pytest tests/faults -m faults --numprocesses 8 --maxschedchunk 1

bench: .venv/installed
	$(BIN)/python -m benchmarks

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs uv. Keeps the pins that still fit pyproject.toml.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev pyproject.toml --output-file requirements.lock

.venv/installed: pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "debatebot needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --requirement requirements.lock
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --editable .
	@touch $@
