"""What the Markdown pages say, and in what order."""

import re

import pytest

from tests.support.games import RIVALS, SUBJECT, dead_game, game, games


def headings(page):
    return re.findall(r"^## (.*)", page, re.MULTILINE)


def test_a_batch_page_gives_the_finding_first_and_the_method_last(work, recordings):
    page = work.page(work.report("batch", recordings / "league"))
    opening = page[: page.index("\n## ")]
    assert "won 34 of 75 as crew (45%)" in opening
    assert "won 12 of 24 as imposter (50%)" in opening
    assert "112 of 120 episodes are clean" in opening
    assert headings(page) == [
        "Findings",
        "How its games ended",
        "Episodes to watch",
        "Policies",
        "Head to head",
        "Reference",
        "Method",
    ]
    assert work.last.out.endswith("/index.md\n")


def test_the_policy_table_has_each_column_over_its_own_seats(work):
    votes = {"vote_players": [2] + [0] * 7, "vote_skip": [1] + [0] * 7}
    games(work.root / "games", 3, tasks={0: 5}, results=votes)
    game(work.root / "games", imposters=(0, 7), kills={0: 2}, results={"vote_timeout": [1] + [0] * 7})
    dead_game(work.root / "games", 0)
    row = re.search(rf"^\| \*\*{SUBJECT}\*\* .*", work.page(work.report("batch", "games")), re.MULTILINE)[0]
    figures = [cell.split()[0] for cell in row.strip("| ").split("|")[1:]]
    assert figures == ["4", "75%", "100%", "0%", "0.75", "2.00", "5.00", "1.50", "0.75", "0.25", "20%"]


def test_every_flagged_and_excluded_episode_is_on_the_batch_page(work, recordings):
    record = work.report("batch", recordings / "league", "--max-pages", 4)
    page = work.page(record)
    for item in record["flagged"]:
        assert item["episode_dir"] in page
        has_page = f"({item['episode_dir']}.md" in page  # which then links to the viewer
        assert f"({item['viewer_url']})" in (work.page(record, item["episode_dir"]) if has_page else page)
    assert all(item["episode_dir"] in page.partition("Excluded episodes")[2] for item in record["episodes"]["excluded"])


def test_an_ab_page_gives_the_decision_first_and_both_arms_episodes_side_by_side(work, recordings):
    (work.root / "finding.md").write_text("It *hunts*.")
    arms = recordings / "ab-base", recordings / "ab-cand"
    page = work.page(
        work.report("ab", *arms, "--target", "win_rate", "--verdict", "Ship it.", "--finding", "finding.md")
    )
    assert headings(page) == [
        "Finding",
        "The gate",
        "What changed in its play",
        "Regression scan",
        "Episodes to watch",
        "Were the arms matched?",
        "Every metric",
        "What this run could detect",
        "Method",
    ]
    assert page.index("Noise.") < page.index("Ship it.") < page.index("| Metric |")
    crew = re.search(r"\| Win rate as crew \|.*", page)[0]
    assert re.search(r"\+15.0 points.*within noise \*could detect.*20% \*8/40.*35% \*14/40", crew)
    assert "<em>hunts</em>" in page.partition("## Finding")[2]
    pairs = re.findall(r", baseline\*\*<br>\n\[(\w+)\].*?, candidate\*\*<br>\n\[(\w+)\]", page, re.DOTALL)
    assert len(pairs) >= 3
    assert all((arms[0] / base).is_dir() and (arms[1] / cand).is_dir() for base, cand in pairs)


def test_an_episode_page_tells_the_subjects_story(work, recordings):
    folder = "20260810T0650_1027c4d1"
    page = work.page(work.report("batch", recordings / "league" / folder), folder)
    assert "was killed by taskmaster:v12 (" in page
    assert "in Med Bay at 6:05" in page  # 8763 ticks at 24 a second
    assert "It earned 8 reward points for tasks." in page
    assert re.search(r"voted for copycat:v44 \(\w+\), an imposter, in meeting 1", page)
    assert f"crewrift-gen episode PATH/TO/{folder} --policy crewborg:v70" in page
    assert len(re.findall(r"^\| \d \|", page, re.MULTILINE)) == 8


def test_what_could_not_be_measured_gets_a_line_that_says_how_to_get_it(work):
    game(work.root / "games", imposters=(0, 7), kills={0: 0}, name="quiet", request={"replay_url": None, "id": "abc"})
    record = work.report("batch", "games")
    page, episode = work.page(record), work.page(record, "quiet")
    assert "never played crew" in page
    assert "Small sample" in page
    assert "--expand-replay" in page
    assert "--expand-replay" in episode
    assert "There is no replay link" in episode


@pytest.mark.parametrize("command", ["batch", "ab"])
def test_rendering_from_the_record_gives_the_pages_that_the_run_wrote(work, recordings, command):
    work.run(
        command, *([recordings / "faults"] if command == "batch" else [recordings / "ab-base", recordings / "ab-cand"])
    )
    written = work.files()
    work.run("render")
    assert {path: data for path, data in work.files().items() if path in written} == written


def test_a_batch_with_no_subject_still_has_its_tables_and_pages(work):
    game(work.root / "games", policies=("other:v1", *RIVALS), kills={6: 0}, name="quiet")
    record = work.report("batch", "games")
    assert "give --policy NAME" in work.page(record).partition("\n## ")[0]
    assert "# rival-f:v1 lost as imposter in quiet" in work.page(record, "quiet")
