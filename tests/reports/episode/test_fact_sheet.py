"""What `episode` prints."""

import json
import re

import pytest

from tests.sources.helpers import LOST_AS_CREW, case, copy, facts, meeting, read_rows, row, save_rows, whole_game
from tests.support.games import game
from tests.support.raw_events import RawGame

LOG = "[0:20] far from any moment\n[6:04] fleeing \x1b]0;title\x07\x1b[2Jto wss://host.invalid/?token=FAKE\n    up\n"


@pytest.fixture
def episode(recordings, tmp_path):
    return copy(recordings / LOST_AS_CREW, tmp_path / "in")


def test_the_subjects_story_is_told_without_an_archive(work, episode):
    out = work.run("episode", episode, "--policy", "crewborg").out
    assert out.startswith("# crewborg:v70 lost as crew")
    assert "- 6:05 (tick 8763): was killed by taskmaster:v12 (yellow) in Med Bay." in out
    assert "voted for copycat:v44 (green), an imposter, in meeting 1" in out
    assert work.files() == {}


def test_features_count_play_without_meetings(work, episode):
    features = facts(work, episode)["seats"][3]["features"]
    alive = 8763 - 429 - (8267 - 923)  # its death, the start of play, and the first meeting
    assert (features["length"], features["ticks_alive"], features["bodies"]) == (3397, alive, 4)
    assert f"|ticks_alive|{alive}|" in work.last.out.replace(" ", "")


def test_log_lines_are_printed_safely_and_never_written(work, episode):
    (episode / "logs").mkdir()
    (episode / "logs/policy_agent_3.log").write_text(LOG)
    told = facts(work, episode)
    shown = "in Med Bay:\n\n    [6:04] fleeing to wss://host.invalid/?token=[redacted]\n        up"
    assert shown in work.last.out
    assert "far from" not in work.last.out
    assert "fleeing" not in json.dumps(told)


def test_logs_saved_side_by_side_go_by_the_requests_id(work, episode):
    (episode / "ereq_1-policy_agent_3.log").write_text(LOG)
    (episode / "episode.json").unlink()
    (episode / "results.json").rename(episode / "ereq_1.json")
    (episode / "events.jsonl").rename(episode / "ereq_1.jsonl")
    assert "fleeing" in work.run("episode", episode / "ereq_1.jsonl").out


def test_with_no_subject_every_seat_is_told_and_missing_logs_are_mentioned_once(work, tmp_path):
    folder = save_rows(game(tmp_path, policies=[f"p{slot}:v1" for slot in range(8)]), whole_game())
    assert facts(work, folder)["subject_slots"] == list(range(8))
    assert work.last.out.count("no log") == 1


def test_chat_cannot_drive_the_terminal_or_forge_a_line(work, tmp_path):
    folder = save_rows(game(tmp_path), whole_game(*meeting(200, {}, [(1, "<b>&\x1b[2J\n## Logs")])))
    assert "“<b>& [2J ## Logs”" in work.run("episode", folder).out


def test_without_events_the_results_are_told_and_the_way_to_more(work, episode):
    (episode / "events.jsonl").rename(episode / "replay.json")
    told = facts(work, episode)
    assert (told["complete"], told["meetings"], {seat["fate"] for seat in told["seats"]}) == (False, [], {"unknown"})
    assert "It has a replay" in work.last.out


def test_an_excluded_episode_names_the_seat_at_fault(work, recordings):
    folder, truth = case(recordings, "connect_timeout_one")
    [late] = [seat for seat in truth["seats"] if seat["fate"] == "never_connected"]
    assert f"At fault: {late['policy']} in seat {late['slot']}" in work.run("episode", folder).out


def test_the_events_know_the_winner_that_wiped_results_lost(work, recordings):
    folder, truth = case(recordings, "leave_on_game_over_screen_all")
    assert f"**The {truth['outcome']}s won after" in work.run("episode", folder).out


def test_the_first_of_several_games_is_told_with_its_own_roles(work, recordings):
    folder, _ = case(recordings, "max_games_3")
    dealt = {row["player"]: row["value"]["role"] for row in read_rows(folder) if row["key"] == "player_manifest"}
    assert {seat["slot"]: seat["role"] for seat in facts(work, folder)["seats"]} == dealt
    assert "the first game's" in work.last.out


@pytest.mark.parametrize("path", ["results.json", "episode.json", "events.jsonl", ".."])
def test_any_of_its_files_or_its_only_parent_names_the_episode(work, episode, path):
    assert facts(work, episode / path) == facts(work, episode)


def test_what_is_not_one_episode_is_an_error_with_a_cure(work, recordings, tmp_path):
    assert "holds 15 episodes. Give one" in work.run("episode", recordings / "scenarios", status=2).err
    assert "holds 0 episodes" in work.run("episode", ".", status=2).err
    assert "does not exist" in work.run("episode", "absent/results.json", status=2).err
    assert "crewborg:v70" in work.run("episode", game(tmp_path), "--policy", "nobody", status=2).err
    (work.root / "replay").write_bytes(b"CREWRIFT")
    assert "--expand-replay" in work.run("episode", ".", status=2).err


def told(work, planted, name):
    return work.run("episode", planted / name, "--policy", "crewborg").out


def test_a_vote_is_told_when_it_was_cast(work, planted):
    name = "case-13/20260820T1807_95ef11ff"
    cast = next(row["ts"] for row in read_rows(planted / name) if (row["key"], row["player"]) == ("vote_cast", 0))
    assert f"(tick {cast}): voted for steady-eddie:v19 (purple), a crewmate, in meeting 1." in told(work, planted, name)


def test_a_seat_whose_death_ended_the_game_was_never_a_ghost(work, planted):
    out = told(work, planted, "case-13/20260820T1807_95ef11ff")
    assert "It died with 3 tasks left, as the game ended." in out
    assert "as a ghost" not in out


def test_a_kill_is_in_one_place_and_an_imposter_casts_no_right_votes(work, planted):
    out = told(work, planted, "case-09/20260820T1419_3f791e16")
    places = re.findall(r"(?:killed|the body of) wallflower:v8 \(yellow\) in (a corridor|\w+)", out)
    assert len(places) >= 2
    assert set(places) == {"a corridor"}
    assert "in a corridor just outside Bridge, with sleuth:v5 (green) in the room" in out
    assert "right_votes" not in out


def test_a_meeting_is_one_transcript_in_order_of_time(work, recordings):
    rows = [row for row in read_rows(recordings / LOST_AS_CREW) if row["key"] in ("chat", "vote_cast")]
    truth = sorted((row["ts"], row["key"], row["player"]) for row in rows)
    seats = (row for row in read_rows(recordings / LOST_AS_CREW) if row["key"] == "player_manifest")
    slots = {row["value"]["color"]: row["player"] for row in seats}
    out = work.run("episode", recordings / LOST_AS_CREW, "--policy", "crewborg").out.partition("## Meetings")[2]
    lines = re.findall(r"^- \S+ \(tick (\d+)\): \S+ \((\w+)[^)]*\) (said|voted|skipped)", out, re.MULTILINE)
    assert len({key for _, key, _ in truth}) == 2
    assert [(int(t), "chat" if verb == "said" else "vote_cast", slots[c]) for t, c, verb in lines] == truth


def test_log_lines_that_two_moments_share_are_printed_once(work, tmp_path):
    kills = [row(tick, "kill", 6, victim_slot=victim) for tick, victim in ((2400, 0), (2424, 1))]
    folder = save_rows(
        game(tmp_path, imposters=(6, 7), policies=[f"p{slot}:v1" for slot in range(8)]), whole_game(*kills)
    )
    (folder / "logs").mkdir()
    (folder / "logs/policy_agent_6.log").write_text("[1:40] pouncing\n")
    out = work.run("episode", folder, "--policy", "p6").out
    assert (out.count("pouncing"), out.count("(see the lines above)")) == (1, 1)


def without_snapshots(folder, to):
    rows = [row for row in read_rows(folder) if not row["key"].endswith(("_state", "_interval"))]
    return save_rows(copy(folder, to), rows)


def test_a_kill_has_a_witness_only_if_a_crewmate_had_the_killer_in_view(work, real, tmp_path):
    told_seen, truly_seen, guesses = set(), set(), ""
    for folder in sorted(real("sound").iterdir())[:8]:
        raw = RawGame(folder)
        crew = {slot for _, slot, seat in raw.of("player_manifest") if seat["role"] == "crew"}
        for tick, killer, kill in raw.of("kill"):
            watching = {
                slot for slot, seen, body, a, b in raw.sightings() if seen == killer and not body and a <= tick < b
            }
            if watching & crew - {kill["victim_slot"]}:
                truly_seen.add((folder.name, tick))
        out = work.run("episode", folder).out
        told_seen |= {(folder.name, int(tick)) for tick in re.findall(r"\(tick (\d+)\): killed .* in view of", out)}
        assert "witnessed_kills" not in out
        guesses += work.run("episode", without_snapshots(folder, tmp_path / "plain")).out.partition("## Seats")[0]
    assert len(truly_seen) > 3
    assert told_seen == truly_seen
    assert "in the room" in guesses
    assert re.findall("in view|witness|saw ", guesses) == []


def test_a_behaviour_that_repeats_is_listed_five_times_and_then_counted(work, real):
    outs = (work.run("episode", folder, "--policy", "mybot").out for folder in sorted(real("bug-2").iterdir()))
    out = next(out for out in outs if "Not listed" in out)
    assert out.count("abandoned it") == 5
    assert re.search(r"Not listed: \d+ more of “task abandoned”\.", out)
