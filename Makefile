PYTHON ?= python3
BIN := .venv/bin
export NO_MKDOCS_2_WARNING := 1

.PHONY: demo reports test snapshots lint bench calibrate

demo: reports
	$(BIN)/mkdocs serve

reports: .venv/installed sample/episodes
	$(BIN)/crewrift-gen batch sample/episodes/league --reasons sample/league.yml
	$(BIN)/crewrift-gen ab sample/episodes/ab-base sample/episodes/ab-cand --target kills_mean --reasons sample/ab.yml

test: .venv/installed-dev
	$(BIN)/pytest -n auto --dist loadfile

snapshots: .venv/installed-dev
	UPDATE_SNAPSHOTS=1 $(BIN)/pytest tests/test_snapshots.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(PARTS)

GAMES ?= sample/episodes/league
calibrate: .venv/installed-dev sample/episodes
	$(BIN)/python -m benchmarks.calibration "$(GAMES)"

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
