PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint docs clean

demo: $(VENV)/.installed
	$(BIN)/alertd replay examples/newscast.mp4 --profiles examples/profiles --state demo-output --channel "Harbour News" --aired "2025-03-14 19:00"
	@echo "To browse it: $(BIN)/alertd web --profiles examples/profiles --state demo-output"

test: lint
	$(BIN)/alertd models fetch
	$(BIN)/pytest --numprocesses 2 --dist loadfile --durations 10

lint: $(VENV)/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The parts of the manual that are made from the schema.
docs: $(VENV)/.installed
	{ echo "# Reference"; printf '\nMade from the schema by `make docs`.\n\n## Settings\n\n'; $(BIN)/alertd schema settings --markdown; \
	  printf '\n## Profiles\n\n'; $(BIN)/alertd schema profile --markdown; } > docs/reference.md

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

$(VENV)/.tools: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

clean:
	rm -rf $(VENV) demo-output
