"""The lines of a log that `episode` prints at each moment."""

import json
import re
import shutil

from tests.support.raw_events import RawGame


def moments(out):
    """The printed lines under each moment's sentence."""
    parts = re.split(r"^(At .*):$", out.partition("## Logs")[2], flags=re.MULTILINE)[1:]
    return {
        said: re.findall(r"^    (.*)", lines, re.MULTILINE) for said, lines in zip(parts[::2], parts[1::2], strict=True)
    }


def test_each_of_crewborgs_votes_shows_its_whole_ranking_of_suspects(work, real):
    shown = votes = 0
    for folder in sorted(real("crewborg").iterdir())[:5]:
        slot = int(next(folder.glob("artifacts/*.zip")).stem[-1])
        votes += sum(voter == slot for _, voter, _ in RawGame(folder).votes())
        for said, lines in moments(work.run("episode", folder, "--policy", "crewborg").out).items():
            assert not [line for line in lines if "player_event" in line or "occupancy" in line]
            snapshots = [json.loads(line.split(" ", 3)[3]) for line in lines if "suspicion_snapshot" in line]
            shown += "meeting" in said and any("p" in s["ranking"][-1] and "would_vote" in s for s in snapshots)
    assert shown == votes > 0


def with_log(folder, into, text):
    copy = shutil.copytree(folder, into / folder.name, ignore=shutil.ignore_patterns("logs", "artifacts"))
    (copy / "logs").mkdir()
    for slot in range(8):
        (copy / "logs" / f"policy_agent_{slot}.log").write_text(text)
    return copy


def test_a_missed_vote_shows_lines_from_its_meeting_in_a_log_that_starts_them_with_a_tick(work, planted, tmp_path):
    folders = sorted((planted / "case-08").iterdir())
    folder = next(f for f in folders if json.loads((f / "results.json").read_text())["vote_timeout"][0])
    game = RawGame(folder)
    voted = {meeting for meeting, slot, _ in game.votes() if slot == 0}
    called = next(tick for number, tick in enumerate(game.meetings, 1) if number not in voted)
    resumed = next((start for start, _ in game.rounds if start > called), game.over)
    text = f"[t={called + 100}][red] keys: player_name,bot\n[t={resumed + 10}][red] walking to job 3\n"
    policy = json.loads((folder / "episode.json").read_text())["participants"][0]["policy_name"]
    found = moments(work.run("episode", with_log(folder, tmp_path, text), "--policy", policy).out)
    missed = next(lines for said, lines in found.items() if re.search("time[d ]? ?out|missed", said))
    assert missed == [f"[t={called + 100}][red] keys: player_name,bot"]
