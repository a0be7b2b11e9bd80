"""The batch page and the terminal's summary: their size, their colours and their cautions."""

import json
import random
import re
import shutil

import pytest

from tests.reports.cases import OLD, column, play
from tests.support.games import RIVALS, game, games
from tests.support.recordings import PROJECT
from tests.support.serving import static_site


def league(into, count, own, rivals):
    """Games on random rosters, in each of which one of `own` sits and does few tasks."""
    rng = random.Random(1)
    for _ in range(count):
        table = rng.sample([rng.choice(own), *rng.sample(rivals, 7)], 8)
        tasks = {slot: rng.randint(0, 3) if table[slot] in own else rng.randint(4, 8) for slot in range(6)}
        game(into, policies=table, winner=rng.choice(["crew", "imposter", "imposter"]), tasks=tasks)
    return into


def with_many_rivals(source, into):
    """A copy of a recorded set, whose seven rivals take turns under 32 names."""
    for number, folder in enumerate(sorted(source.iterdir())):
        request = json.loads((folder / "episode.json").read_text())
        for seat in request["participants"]:
            if seat["position"]:
                seat["policy_name"], seat["version"] = f"rival-{(7 * number + seat['position']) % 32}", 1
        (into / folder.name).mkdir(parents=True)
        (into / folder.name / "episode.json").write_text(json.dumps(request))
        for name in ("results.json", "events.jsonl"):
            (into / folder.name / name).symlink_to(folder / name)
    return into


BOTS = [f"bot-{number}:v1" for number in range(32)]
VERSIONS = [f"crewborg:v{number}" for number in range(60)]


def test_a_page_opens_short_whatever_the_batch(work, planted, tmp_path, visit):
    inputs = {
        "hundred": (with_many_rivals(planted / "case-09", tmp_path / "hundred"), 6000),
        "season": (league(tmp_path / "season", 1500, [OLD], BOTS), 8000),
        "versions": (league(tmp_path / "versions", 900, VERSIONS, BOTS), 8000),
    }
    for name, (folder, _) in inputs.items():
        record = work.report("batch", folder, "--name", name, "--policy", "crewborg", "--max-pages", 14)
        assert record["findings"]
    assert "for 24 of 33 policies" in work.page({"kind": "batch", "name": "season"})
    work.spawn("mkdocs", "build", "--strict")
    with static_site(work.root / "site") as address:
        for name, (_, most) in inputs.items():
            page = visit().open(f"{address}batches/{name}/")
            assert page.evaluate("document.documentElement.scrollHeight") <= most, name


@pytest.mark.parametrize("letter", ["w", "界", "<"])
def test_standard_output_stays_within_4_kb(work, batch, letter):
    own = [f"{letter * 150}:v{number}" for number in range(12)]
    league(batch, 240, own, [f"{letter * 150}{number}:v1" for number in range(40)])
    out = work.run("batch", batch, "--policy", letter * 150, "--title", "T" * 900, "--max-pages", 5).out
    assert len(out.encode()) <= 4096
    assert "| Policy |" in out
    assert re.search(r"^1\. game\d+", out, re.MULTILINE)


def test_the_terminal_has_the_policies_and_the_top_episodes_with_their_ticks(work, recordings):
    record = work.report("batch", recordings / "league", "--max-pages", 3)
    out = work.last.out
    assert re.search(rf"\| {OLD} \| 99 \| 45% \(34/75\) \| 50% \(12/24\) \|", out)
    assert all(f"| {label} |" in out for label in record["policies"])
    listed = re.findall(r"^\d\. (\w+), seat \d, tick \d+: ", out, re.MULTILINE)
    assert listed == next(finding for finding in record["findings"] if not finding["good"])["examples"]


def tones(page, label):
    """The tone of a policy's overall, crew and imposter win rates in the policy table."""
    row = next(line for line in page.partition("## Policies")[2].splitlines() if re.match(rf"\| \**{label}", line))
    return ["".join(re.findall(r'class="(\w+)"', cell)) for cell in row.split("|")[3:6]]


def heat_map(page):
    charts = map(json.loads, re.findall(r"data-chart='(.*?)'", page))
    columns, *rows = next(chart for chart in charts if chart["name"] == "matchups")["tables"]["rows"]
    return {tuple(row[:3]): row[columns.index("tone")] for row in rows}


def test_a_win_rate_is_coloured_only_when_clear_of_par_for_its_role(work, batch):
    play(batch, 80, 320, policy="usual:v1")  # par is about 28% as crew and 72% as imposter
    play(batch, 45, 55)
    play(batch, 55, 45, "imposter")
    play(batch, 2, 0, policy="lucky:v1")
    page = work.page(work.report("batch", batch, "--policy", OLD, "--max-pages", 0))
    assert tones(page, OLD) == ["", "good", "bad"]
    assert tones(page, "lucky:v1") == ["", "", ""]
    cells = heat_map(page)
    assert (cells[OLD, "rival-g:v1", "crew"], cells[OLD, "rival-g:v1", "imposter"]) == ("good", "bad")
    assert cells["lucky:v1", "rival-g:v1", "crew"] == "few"


def test_a_cut_is_unfolded_only_when_its_rows_differ(work, batch):
    games(batch, 20)
    games(batch, 20, policies=[RIVALS[0], OLD, *RIVALS[1:]])
    assert 'open=""' not in work.page(work.report("batch", batch, "--policy", OLD, "--max-pages", 0))
    games(batch, 20, policies=[*RIVALS[:2], OLD, *RIVALS[2:]], tasks={2: 0})
    page = work.page(work.report("batch", batch, "--policy", OLD, "--max-pages", 0))
    assert f'open=""/>\n<summary>{OLD} by seat' in page


def test_endings_are_counted_by_role(work, planted):
    record = work.report("batch", planted / "case-03", "--max-pages", 0)
    subject = record["policies"]["crewborg:v103"]
    for role in ("crew", "imposter"):
        endings = [ending for ending in record["endings"] if ending["role"] == role]
        assert sum(ending["games"] for ending in endings) == 50
        assert sum(ending["games"] for ending in endings if ending["winner"] == role) == subject[role]["wins"]
    assert "Crew won: tasks done" in work.page(record)


def test_a_rival_in_half_of_the_seats_is_pointed_out_but_the_subject_is_not(work, batch):
    play(batch, 2, 2, held=2, rivals=[*["swarm:v1"] * 4, *RIVALS])
    page = work.page(work.report("batch", batch, "--policy", OLD))
    assert re.findall(r"Uneven seating: [^,]*", page) == ["Uneven seating: swarm:v1 held 4 seats per game"]


def test_it_says_why_tasks_and_kills_are_unknown_from_rewards(work, batch):
    scores = [{"position": slot, "score": 108 if slot < 6 else 10} for slot in range(8)]
    (game(batch, request={"participant_scores": scores}) / "results.json").unlink()
    record = work.report("batch", batch)
    page = work.page(record)
    assert record["policies"][OLD]["ops"]["value"] is None
    assert "Tasks, kills and votes are unknown in 1 episode that came with no results file" in page


def test_an_unknown_quota_is_never_stated(work, batch):
    play(
        batch, 0, 3, tasks=dict.fromkeys(range(6), 7), request={"game_config": ...}, results={"vote_timeout": column(1)}
    )
    page = work.page(work.report("batch", batch, "--policy", OLD))
    assert "No file gives the task quota of 3 episodes" in page
    assert not re.search(r"\b(48|8) tasks", page)


def test_a_format_1_batch_says_that_its_claims_are_not_findings(work):
    work.run("init")
    shutil.copytree(PROJECT / "tests" / "fixtures" / "format-1", work.root, dirs_exist_ok=True)
    path = work.root / "content" / "records" / "batch.json"
    old = json.loads(path.read_text())
    figure = {"value": 0.25, "ci": [0.1, 0.5]}
    claim = {"metric": "win_rate", "role": "crew", "strength": False, "own": figure, "field": figure | {"value": 0.75}}
    old["versions"][0]["claims"] = [claim | {"ci": [-0.7, -0.3], "examples": [0]}]
    path.write_text(json.dumps(old))
    work.run("render")
    opening, _, rest = work.page({"kind": "batch", "name": "batch"}).partition("## ")
    assert "Its field included the subject's opponents" in opening
    assert "run crewrift-gen batch on the same folders again" in opening
    assert "the field's" not in opening
    assert "Win rate as crew: 25%, against 75%" in rest.partition("What the earlier release claimed")[2]


def test_the_terminal_does_not_call_seats_games(work, tmp_path):
    game(tmp_path / "self-play", policies=(OLD,) * 8)
    out = work.run("batch", tmp_path / "self-play").out
    assert "| Policy | Seats |" in out
    assert f"| {OLD} | 8 |" in out
