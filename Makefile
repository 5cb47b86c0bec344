PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c .ci/constraints.txt

.PHONY: demo test lint

demo: .venv/installed
	$(BIN)/goldsift demo $(ARGS)

# Three keep two cores busy. In the order of their names, the long browser files start early.
test: .venv/installed-dev
	$(BIN)/pytest -n 3 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else \
		"Goldsift needs Python 3.11 or later. Name one: make PYTHON=python3.12 $(MAKECMDGOALS)")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml .ci/constraints.txt | $(BIN)/pip
	@echo "Installing Goldsift into .venv, which takes a few minutes."
	$(INSTALL) -e .
	@touch $@

.venv/installed-dev: pyproject.toml .ci/constraints.txt | $(BIN)/pip
	@echo "Installing Goldsift and its test tools into .venv, which takes a few minutes."
	$(INSTALL) -e '.[dev]'
	@touch $@ .venv/installed
