PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
PACKAGES := boards golden host rtl sim

.PHONY: demo test bitstreams verify lint setup pins clean

demo: setup ## learn the digits in the RTL, beside the golden model
	@mkdir -p build
	$(BIN)/art1 cosim sample:digits --report build/demo.html

test: setup
	$(BIN)/pytest -n auto --dist worksteal -m "not bitstream"

bitstreams: setup ## place and route one iCE40 and one ECP5 board
	$(BIN)/pytest -n auto -m bitstream

verify: setup ## the long checks
	$(BIN)/art1 verify

lint: .venv/installed $(PACKAGES:%=build/typing/art1/%)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
	PYTHONPATH=build/typing $(BIN)/lint-imports

setup: .venv/installed
	@$(BIN)/art1 setup

pins: .venv/installed ## record the versions now installed
	$(BIN)/pip freeze --exclude-editable > pins.txt

clean:
	rm -rf build .venv

.venv/installed: pyproject.toml pins.txt .python-version
	@echo "Installing the Python packages into .venv (about a minute)"
	@$(PYTHON) -m venv --clear .venv
	@$(BIN)/pip install --quiet --constraint pins.txt --editable ".[dev,bench,cluster,ethernet]"
	@touch $@

# Static tools cannot follow pyproject.toml's mapping of folders to packages.
build/typing/art1/%:
	@mkdir -p $(@D)
	@ln -s ../../../$* $@
