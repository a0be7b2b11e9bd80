"""Records and reasons as users stored them in format 1. Never regenerate these files: every release must open them."""

import json
import shutil

import pytest

from generator.archive.records import storage as record_file
from tests.support.recordings import PROJECT, truths

STORED = PROJECT / "tests" / "fixtures" / "format-1"


def within(old, new):
    """Whether `new` has every value of `old`. It may have more."""
    if isinstance(old, dict):
        return all(key in new and within(value, new[key]) for key, value in old.items() if key != "format")
    if isinstance(old, list):
        return len(old) <= len(new) and all(map(within, old, new))
    return old == new


@pytest.mark.parametrize("name", ["batch", "ab"])
def test_a_format_1_record_opens_whole(name):
    path = STORED / "content" / "records" / f"{name}.json"
    assert within(json.loads(path.read_bytes()), json.loads(record_file.encode(record_file.load(path))))


def test_format_1_reports_render_with_their_reasons_and_timelines(work, recordings):
    work.run("init", "--source", "git+https://example.com/crewrift-gen")
    shutil.copytree(STORED, work.root, dirs_exist_ok=True)
    work.run("check")
    work.run("render")
    work.spawn("mkdocs", "build", "--strict")

    games = [truth for truth in list(truths(recordings, "league").values())[:12] if "timeout" not in truth["ended_by"]]
    crew = [s["won"] for truth in games for s in truth["seats"] if (s["policy"], s["role"]) == ("crewborg:v70", "crew")]
    batch = {"kind": "batch", "name": "batch"}
    assert "# A batch stored in format 1" in work.page(batch)
    assert f"won {sum(crew)} of {len(crew)} as crew" in work.page(batch)
    episode = work.page(batch, "20260810T0650_1027c4d1")
    assert "The crew fell one task short." in episode
    assert "in Med Bay at 6:05 (tick 8763)" in episode
    run = work.page({"kind": "ab", "name": "ab"})
    assert "Run more games first." in run
    assert "Kills <strong>rose</strong>." in run
