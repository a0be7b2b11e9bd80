"""Runs the loop of docs/agents.md, with games whose results are plain arithmetic."""

import json
import re
import shlex

import pytest

from tests.reports.cases import play
from tests.support.recordings import PROJECT

PAGE = (PROJECT / "docs" / "agents.md").read_text(encoding="utf-8")
PLAY = 'play() { mkdir -p "$3"; for n in $(seq 100 100 "$2"); do cp -rn "stock/$1/$n" "$3"; done; }\n'


@pytest.mark.parametrize(
    ("wins", "ending", "sizes"),
    [
        ((40, 58, 36), "ship crewborg:v71", [200, 200, 100]),
        ((40, 39, 38), "stop", [100, 100, 100]),
    ],
)
def test_the_loop_plays_until_it_ships_or_stops(work, wins, ending, sizes):
    versions = [f"crewborg:v{number}" for number in (70, 71, 72)]
    for policy, won in zip(versions, wins, strict=True):
        for stage in (100, 200):
            play(work.root / "stock" / policy / str(stage), won, 100 - won, policy=policy)
    (work.root / "plans").mkdir()
    (work.root / "plans" / "trial.yml").write_text("episodes: 100\nup_to: 400\nprimary: [win_rate:crew]\n")
    done = work.spawn("bash", "-c", PLAY + re.search(r"```sh\n(.*?)```", PAGE, re.DOTALL)[1])
    assert done.out.splitlines()[-1].strip() == ending
    assert [len(list((work.root / "games" / policy).glob("*/*"))) for policy in versions] == sizes

    record = json.loads((work.root / "trial.json").read_text())
    assert "second_look" not in record["warnings"]
    episode = record["flagged"][0]["episode_dir"]
    for command in re.findall(r"`crewrift-gen ((?:show|episode) [^`]+)`", PAGE):
        assert work.run(*shlex.split(command.replace("NAME", "trial").replace("ID", episode))).out
