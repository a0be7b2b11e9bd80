"""Comparisons as the first release stored them. Never regenerate these files."""

import html
import json
import shutil

import pytest

from tests.support.cli import Workplace
from tests.support.recordings import PROJECT

STORED = PROJECT / "tests" / "fixtures" / "format-1-comparisons"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    work = Workplace(tmp_path_factory.mktemp("format-1") / "archive")
    work.run("init")
    shutil.copytree(STORED, work.root / "content" / "records", dirs_exist_ok=True)
    work.run("render")
    return work


@pytest.mark.parametrize(
    ("name", "winner", "said"),
    [
        ("confounded", None, "only the candidate met newcomer:v1"),
        ("interim", None, "Unfinished. crewborg:v71 is ahead of crewborg:v70 so far"),
        ("pooled", None, "| crewborg:v70 | tuesday | 10 | 90%"),
        ("shared", "crewborg:v71", "played together in 12"),
    ],
)
def test_it_opens_with_its_decision_and_all_that_it_said(archive, name, winner, said):
    old = json.loads((STORED / f"{name}.json").read_bytes())
    new = json.loads(archive.run("show", name, "--json", "-").out)
    kept = "baseline", "candidate", "target", "decision", "warnings"
    assert ([new[key] for key in kept], new["winner"]) == ([old[key] for key in kept], winner)
    assert [now | then for then, now in zip(old["deltas"], new["arms"][0]["deltas"], strict=True)] == new["deltas"]

    page = html.unescape(archive.page(new))
    texts = [said, *old["notes"], *(check[key] for check in old["checks"] for key in ("topic", "base", "cand"))]
    assert [text for text in texts if text not in page] == []
