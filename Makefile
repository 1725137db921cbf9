PYTHON ?= $(shell for python in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null \
	&& echo $$python && break; done)
BIN := .venv/bin
PACKAGES := studies inference capture debrief runtime extraction simulation thinkaloud
# pip would compile on one core. Some packages hold files that are not meant to compile.
INSTALL := $(BIN)/pip install --no-compile
COMPILE := $(BIN)/python -W ignore -m compileall -qq -j 0 -x '/tests/' .venv/lib $(PACKAGES)

.PHONY: demo setup test lint bench pin

demo: .venv/.installed
	$(BIN)/thinkaloud demo

setup: .venv/.installed-dev

# Many tests wait in real time, so three processes keep two cores busy.
test: .venv/.installed-dev
	$(BIN)/python -m tests.support.find_browser
	PYTHONHASHSEED=0 $(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

lint: .venv/.installed-dev node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent check

# make bench ONLY="pages widget" DATA=folder. docs/benchmarks.md says what each one needs.
bench: .venv/.installed-dev node_modules/.installed
	$(BIN)/python -m benchmarks $(ONLY) $(if $(DATA),--data "$(DATA)")

pin: .venv/.installed-dev
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "thinkaloud needs Python 3.11 or newer."; exit 1; }
	$(PYTHON) -m venv .venv

define install
	@echo "Installing into .venv, which takes a minute the first time."
	$(INSTALL) --quiet --constraint constraints.txt --editable '.[$(EXTRAS)]'
	@$(COMPILE) || true
endef

.venv/.installed: EXTRAS := voice,browser
.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(install)
	@touch $@

.venv/.installed-dev: EXTRAS := voice,browser,cluster,dev
.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(install)
	@touch $@ .venv/.installed

node_modules/.installed: package.json
	npm install --no-package-lock --no-audit --no-fund --silent
	@touch $@
