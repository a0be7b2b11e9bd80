"""Whole pages, compared with copies that were read and kept. They show a change; other tests pin the right values.

After an intended change, run `make snapshots` and read the difference in git.
"""

import os
import re
import shutil

import pytest

from tests.support.cli import Workplace
from tests.support.recordings import PROJECT

KEPT = PROJECT / "tests" / "snapshots"
PAGES = {
    "batch": "batches/league/index.md",
    "episode": "batches/league/20260810T0650_1027c4d1.md",
    "comparison": "ab/faster-kills/index.md",
    "findings": "batches/stalls/index.md",
    "sweep": "ab/sweep/index.md",
    "home": "index.md",
    "batch-index": "batches/index.md",
    "comparison-index": "ab/index.md",
    "policy": "policies/crewborg.md",
    "glossary": "report-assets/glossary.md",
}


@pytest.fixture(scope="module")
def archive(recordings, planted, tmp_path_factory):
    work = Workplace(tmp_path_factory.mktemp("snapshots") / "archive")
    work.run("batch", recordings / "league", "--name", "league", "--reasons", PROJECT / "sample" / "league.yml")
    work.run("ab", recordings / "ab-base", recordings / "ab-cand", "--name", "faster-kills", "--target", "kills_mean")
    work.run("batch", planted / "case-01", "--name", "stalls")
    plan = shutil.copy(PROJECT / "sample" / "plan.yml", work.root)
    given = "--plan", plan, "--reasons", PROJECT / "sample" / "sweep.yml"
    work.run("ab", *sorted(planted.glob("sweep-v8?")), "--name", "sweep", *given)
    work.run("render")
    return work


@pytest.mark.parametrize("name", PAGES)
def test_a_page_reads_as_it_did(archive, name):
    page = (archive.root / "content" / PAGES[name]).read_text(encoding="utf-8")
    # A chart's rows would bury every other difference, so only its kind is kept.
    page = re.sub(r"""data-chart='\{"name":"(\w*)"[^']*'""", r"data-chart='\1'", page)
    if os.environ.get("UPDATE_SNAPSHOTS"):
        (KEPT / f"{name}.md").write_text(page, encoding="utf-8")
    assert page == (KEPT / f"{name}.md").read_text(encoding="utf-8")
