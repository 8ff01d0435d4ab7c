PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

export OPENBLAS_NUM_THREADS ?= 1

.PHONY: demo vlm-demo setup test lint lock

# Plan an example. The report is out/stool/report.html.
demo: setup
	$(BIN)/zap plan example:stool --out out/stool

# Plan an example through a small vision-language model, served on this machine.
vlm-demo: setup
	$(BIN)/python bench/smolvlm.py

setup: $(READY)

$(READY): requirements.lock setup.py
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("ZAP needs Python 3.11 or later: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-deps --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

test: lint
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Run after a change to setup.py's requirements. Other versions stay, unless UPGRADE=--upgrade.
lock: | $(BIN)/uv
	$(BIN)/uv pip compile setup.py --extra dev --universal --python-version 3.11 --quiet $(UPGRADE) \
		--no-annotate --custom-compile-command "make lock" --output-file requirements.lock

$(BIN)/uv:
	$(MAKE) setup
