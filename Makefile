VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
IS_THAT_VERSION := -c 'import sys; sys.exit(not sys.version.startswith("$(VERSION)."))' 2>/dev/null
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: repro test install

repro: install
	.venv/bin/dvc repro

test: install
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache
	OMP_NUM_THREADS=1 .venv/bin/pytest -q --numprocesses 2 --dist worksteal

install:
	@.venv/bin/python $(IS_THAT_VERSION) || { \
	  $(PYTHON) $(IS_THAT_VERSION) || { \
	    echo "vqarc needs Python $(VERSION), and $(PYTHON) is not that. Get it from python.org or with"; \
	    echo "'uv python install $(VERSION)', or name yours: make PYTHON=/path/to/python$(VERSION)"; exit 1; }; \
	  rm -rf .venv && $(PYTHON) -m venv .venv; }
	@$(MAKE) --no-print-directory --silent .venv/installed

.venv/installed: setup.cfg constraints.txt
	.venv/bin/python -m pip install --constraint constraints.txt --editable '.[dev,ray,serve]'
	touch $@
