PYTHON ?= python3
BIN := .venv/bin
export NO_MKDOCS_2_WARNING := 1

.PHONY: demo reports test test-spawn snapshots lint bench calibrate calibrate-gate

# The demo has an archive of its own, which git ignores.
demo: reports
	$(BIN)/mkdocs serve --config-file demo/mkdocs.yml

SAMPLE := sample/episodes
reports: .venv/installed $(SAMPLE) $(SAMPLE)/bug-2
	$(BIN)/crewrift-gen batch $(SAMPLE)/bug-2 --policy mybot --reasons sample/abandoning.yml --archive demo
	$(BIN)/crewrift-gen batch $(SAMPLE)/league --reasons sample/league.yml --archive demo
	$(BIN)/crewrift-gen ab $(SAMPLE)/ab-base $(SAMPLE)/ab-cand --target kills_mean --reasons sample/ab.yml --archive demo
	$(BIN)/crewrift-gen batch $(SAMPLE)/case-01 --reasons sample/stalls.yml --archive demo
	$(BIN)/crewrift-gen ab $(SAMPLE)/sweep-v8? --plan sample/plan.yml --reasons sample/sweep.yml --archive demo

test: .venv/installed-dev
	$(BIN)/pytest -n auto --dist loadfile

# The command line's tests again, with every batch read by worker processes that start as they do on macOS.
test-spawn: .venv/installed-dev
	$(BIN)/pytest -n auto --dist loadfile --start-method spawn tests/sources tests/reports tests/archive

snapshots: .venv/installed-dev
	UPDATE_SNAPSHOTS=1 $(BIN)/pytest tests/test_snapshots.py tests/test_tutorial.py tests/measures/test_manual.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(PARTS)

GAMES ?= sample/episodes/league
calibrate: .venv/installed-dev sample/episodes
	$(BIN)/python -m benchmarks.calibration "$(GAMES)"

calibrate-gate: .venv/installed-dev sample/episodes
	$(BIN)/python -m benchmarks.gate "$(GAMES)" $(PARTS)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

sample/episodes: sample/episodes.tar.xz sample/causes.tar.xz | .venv/installed
	$(BIN)/python -c "from tests.support.recordings import unpack; unpack('$@')"
	touch $@

$(SAMPLE)/bug-2: sample/real/bug-2.tar.xz | $(SAMPLE)
	$(BIN)/python -c "from tests.support.recordings import unpack_real; unpack_real('$(SAMPLE)', 'bug-2')"
	touch $@
