"""The order of flagged episodes, the shortlist, and which of them get pages."""

from collections import Counter

import pytest

from tests.reports.cases import column, names, play
from tests.support.games import dead_game, game


@pytest.fixture
def crowded(batch):
    """Episodes by their one flag."""
    return {
        "no_vote_penalty": play(batch, 30, 0, results={"vote_timeout": column(1, 1)}),
        "crew_lost_nearly_won": play(batch, 0, 20, tasks=dict.fromkeys(range(6), 7)),
        "imposter_no_kills": play(batch, 7, 0, "imposter", kills={0: 0}),
        "operational_failure": [dead_game(batch, 3) for _ in range(12)],
    }


def listed(record, key):
    return [item for item in record["flagged"] if item.get(key)]


def test_every_flagged_episode_is_listed_with_rarer_flags_first(work, batch, crowded):
    record = work.report("batch", batch, "--max-pages", 0)
    by_rarity = sorted(crowded.items(), key=lambda item: len(item[1]))
    assert [item["flags"] for item in record["flagged"]] == [[flag] for flag, folders in by_rarity for _ in folders]
    assert all(item["viewer_url"] for item in record["flagged"])
    assert {flag: record["flag_counts"][flag] for flag in crowded} == {flag: len(f) for flag, f in crowded.items()}


@pytest.mark.parametrize(("options", "pages"), [((), 50), (("--max-pages", 4), 4), (("--max-pages", 99), 62)])
def test_the_shortlist_is_varied_and_pages_are_capped(work, batch, crowded, options, pages):
    record = work.report("batch", batch, *options)
    shortlist, paged = listed(record, "place"), listed(record, "page")
    shares = Counter(item["flags"][0] for item in shortlist)
    assert (len(shortlist), shares.keys()) == (min(14, pages), crowded.keys())
    assert max(shares.values()) - min(shares.values()) <= 1
    assert len(paged) == len(list(work.folder(record).glob("*.md"))) - 1 == pages
    assert sum(item["flags"] == ["operational_failure"] for item in paged) == min(5, pages // 4)
    assert all(item in paged for item in shortlist)


def test_no_flag_has_more_than_five_places(work, batch, league):
    play(batch, 9, 0, results={"vote_timeout": column(1)})
    assert len(listed(work.report("batch", batch), "place")) == 5
    shares = Counter(flag for item in listed(league, "place") for flag in item["flags"])
    assert max(n for flag, n in shares.items() if flag not in ("imposter_lost", "crew_low_tasks")) <= 5


def test_the_subjects_own_timeouts_get_the_failure_pages_first(work, batch):
    game(batch)
    for _ in range(6):
        dead_game(batch, 3)
    own = [dead_game(batch, 0) for _ in range(5)]
    assert {item["episode_dir"] for item in listed(work.report("batch", batch), "page")} == names(own)
