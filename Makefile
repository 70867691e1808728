BIN := .venv/bin

.PHONY: lint types

lint: types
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
