PYTHON ?= python3
BIN := .venv/bin
STAGE := build/lint/nlplab

.PHONY: run test lint install-check bench messages animation snapshots format clean

run: .venv/.run
	$(BIN)/nlplab tui

# Where Python may not write bytecode, each of the tests' processes would compile the source again.
test: .venv/.dev
	$(BIN)/python -m compileall -q assets cli engine tui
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

# Needs NLPLAB_DATA and two idle cores for about an hour. Speeds are measured one script at a time,
# and then scores on both cores. For one script: `.venv/bin/python bench/parser.py`.
SPEEDS := translator parser app scale shortcuts bert gpt vectors images exercises
SCORES := bert parser translator gpt images everyday everyday_trees vectors
TIMED := $(SPEEDS:%=speeds-%) whole-frames whole-contest whole-contest_panes
bench: .venv/.dev
	$(BIN)/python -m pip install -q -c constraints.txt -r bench/requirements.txt
	$(MAKE) -k -j1 $(TIMED); timed=$$?; $(MAKE) -k -j2 -O $(SCORES:%=scores-%) && exit $$timed

speeds-%:
	$(BIN)/python bench/$*.py speeds
scores-%:
	$(BIN)/python bench/$*.py scores
whole-%:
	$(BIN)/python bench/$*.py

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
