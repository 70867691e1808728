BIN := .venv/bin
SUITS := import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 13))
PYTHON ?= $(shell for p in python3 python3.12 python3.11; do \
	$$p -c '$(SUITS)' 2>/dev/null && echo $$p && break; done)

.PHONY: run test app lint types system-run system-test

# Opens the window, or plays the demo in the terminal where there is no display.
run: system-run .venv/run
	@if [ "$$(uname)" = Linux ] && [ -z "$$DISPLAY$$WAYLAND_DISPLAY" ]; \
	then $(BIN)/livegroove demo; else $(BIN)/livegroove; fi

test: system-test .venv/test
	$(BIN)/pytest $(ARGS)

# The standalone app, in dist/. ARGS=--check then tries it; see docs/app.md.
app: system-run
	$(or $(PYTHON),python3) standalone/build.py $(ARGS)

lint: .venv/test types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# The checkers need the package laid out as it installs, with its three outside folders inside.
STAGED ?= build/staged
types:
	rm -rf $(STAGED)/livegroove && mkdir -p $(STAGED)
	cp -Rp livegroove pyproject.toml $(STAGED)
	cp -Rp trainer maxforlive models $(STAGED)/livegroove
	cd $(STAGED) && $(CURDIR)/$(BIN)/mypy $(or $(ONLY),livegroove)
	cd $(STAGED) && $(CURDIR)/$(BIN)/lint-imports

system-run system-test: system-%:
	@sh scripts/system-packages $*

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "livegroove needs Python 3.11 or 3.12; install one."; exit 1; }
	$(PYTHON) -m venv .venv

.venv/run: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/test: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet torch==2.13.0 --editable '.[test,train,link]'
	@touch $@ .venv/run
