PYTHON ?= python3
BIN := .venv/bin
STAGE := build/lint/nlplab

.PHONY: run test lint install-check bench messages animation snapshots format clean

run: .venv/.run
	$(BIN)/nlplab tui

test: .venv/.dev
	$(BIN)/pytest -q -n 2

# mypy and import-linter cannot follow the folder mapping of pyproject.toml: they read a copy.
lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf $(STAGE) && mkdir -p build/lint && cp -Rp cli $(STAGE) && cp -Rp engine tui assets $(STAGE)
	cd build/lint && ../../$(BIN)/mypy --config-file ../../pyproject.toml nlplab
	cd build/lint && PYTHONPATH=. ../../$(BIN)/lint-imports ../../pyproject.toml --no-cache

install-check: .venv/.dev
	$(BIN)/python .ci/install.py

# Needs NLPLAB_DATA and an idle machine for about two hours. `make bench ONLY=parser` runs one script.
ONLY ?= app frames scale parser everyday_trees translator everyday shortcuts bert gpt vectors images \
	contest exercises contest_panes
bench: .venv/.dev
	$(BIN)/python -m pip install -q -c constraints.txt -r bench/requirements.txt
	set -e; for name in $(ONLY); do echo "== $$name"; $(BIN)/python bench/$$name.py; done

messages: .venv/.dev
	$(BIN)/python tools/messages.py

animation: .venv/.dev
	$(BIN)/python docs/tour.py

snapshots: .venv/.dev
	$(BIN)/pytest -q tests/tui/test_snapshots.py --snapshot-update

format: .venv/.dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

clean:
	rm -rf .venv build *.egg-info

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -c constraints.txt -e .
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -c constraints.txt -e '.[dev,hf]'
	touch $@ .venv/.run
