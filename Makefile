PYTHON ?= python3
BIN := .venv/bin
BUILD_INPUTS := pyproject.toml setup.py constraints.txt $(shell find ecs systems net -name '*.[ch]')
NO_WINDOW := 3

.PHONY: play test check bench wheels window-packages

play: .venv/has-base
	@$(BIN)/backcourt; status=$$?; [ $$status -eq $(NO_WINDOW) ] || exit $$status; \
	echo "Here is a match between bots instead."; $(BIN)/backcourt sim hoops

# A test that hangs ends the run after five minutes, with the stack of every thread.
test: .venv/has-dev window-packages
	$(BIN)/pytest --numprocesses=logical --maxprocesses=4 --dist=loadfile -p no:benchmark \
		--max-worker-restart=0 -o faulthandler_timeout=300 -o faulthandler_exit_on_timeout=true

check: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# arcade asks for an older Pillow than ours, so its other needs are in the peers extra instead.
bench: .venv/has-peers window-packages
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt --no-deps arcade
	$(BIN)/pytest perf --benchmark-quiet --benchmark-max-time=0.5 --publish

wheels: .venv/has-dev
	$(BIN)/python .ci/wheels.py

window-packages:
	@sh .ci/window-packages

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Backcourt needs Python 3.11 or newer; try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/has-dev: EXTRAS := [dev]
.venv/has-training: EXTRAS := [dev,training]
.venv/has-peers: EXTRAS := [dev,peers]
.venv/has-%: $(BUILD_INPUTS) | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.$(EXTRAS)'
	@touch $@
