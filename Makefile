# Each target first makes .venv and installs what it needs there.

PYTHON ?= python3
BIN := .venv/bin

# Material for MkDocs prints a notice about MkDocs 2, which pyproject.toml already rules out.
export NO_MKDOCS_2_WARNING := 1

.PHONY: serve site test lab lint parity bench

serve: .venv/.has-site  ## the course at http://127.0.0.1:8000
	$(BIN)/python -m mkdocs serve

site: .venv/.has-site  ## the course, built into site/
	$(BIN)/python -m mkdocs build

test: .venv/.has-test  ## the tests that need no PyTorch
	$(BIN)/python -m pytest -q

lab: .venv/.has-lab  ## the chapters in JupyterLab
	$(BIN)/python -m jupyterlab . --LabApp.default_url=/lab/tree/tutorials/00-start-here.ipynb

lint: .venv/.has-dev  ## style, types, and the order of imports between layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

parity: .venv/.has-parity  ## the comparisons with PyTorch
	$(BIN)/python -m pytest -q tests/parity

bench: .venv/.has-bench  ## timings against PyTorch and others
	$(BIN)/python -m benchmarks

# A stamp for each extra in pyproject.toml.
.venv/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("minigrad needs Python 3.11 or newer: try make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv
