"""Files as people really save them give the same report, or a message that names the cause."""

import calendar
import json
import os
import unicodedata

import pytest

from generator.sources.folders.discovery import one_source
from generator.sources.folders.reader import read_episode
from tests.sources.helpers import LOST_AS_CREW, causes, copy, facts
from tests.support.games import RIVALS, SUBJECT, game


def respelled(value, spell):
    if isinstance(value, dict):
        return {key: respelled(inner, spell) for key, inner in value.items()}
    return [respelled(inner, spell) for inner in value] if isinstance(value, list) else spell(value)


SPELLINGS = {
    "1 for true": lambda data: respelled(data, lambda x: int(x) if isinstance(x, bool) else x),
    "3.0 for 3": lambda data: respelled(data, lambda x: float(x) if type(x) is int else x),
    "numbers in quotes": lambda data: respelled(data, lambda x: str(x) if type(x) is int else x),
    "unknown keys": lambda data: {"note": {"a": [None, "é"]}, **data, "participants": None},
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_other_spellings_of_values_change_nothing(work, recordings, tmp_path, spelling):
    folder = copy(recordings / LOST_AS_CREW, tmp_path)
    for path in folder.iterdir():
        documents = path.read_text().splitlines() if path.suffix == ".jsonl" else [path.read_text()]
        path.write_text("\n".join(json.dumps(SPELLINGS[spelling](json.loads(text))) for text in documents))
    assert facts(work, folder) == facts(work, recordings / LOST_AS_CREW)


def test_a_byte_order_mark_tabs_and_windows_line_ends_change_nothing(work, recordings, tmp_path):
    folder = copy(recordings / LOST_AS_CREW, tmp_path)
    for path in folder.iterdir():
        text = path.read_text().replace('":', '":\t').replace("\n", "\r\n\r\n")
        path.write_bytes(text.encode("utf-8-sig"))
    assert facts(work, folder) == facts(work, recordings / LOST_AS_CREW)


def test_text_in_another_encoding_is_named(work, tmp_path):
    folder = game(tmp_path / "in", name="events")
    (folder / "events.jsonl").write_bytes("{}".encode("utf-16"))
    (game(tmp_path / "in", name="results") / "results.json").write_bytes('{"names": ["é"]}'.encode("cp1252"))
    assert causes(work.report("batch", tmp_path / "in")) == {"results": "unreadable"}
    assert work.last.err.count("is not UTF-8 text; save it as UTF-8") == 2


def test_accents_and_spaces_survive_any_locale_and_time_zone(work, tmp_path):
    name = "partie d’été 🙂"
    options = {"policies": ["équipe🙂:v1", *RIVALS], "request": {"created_at": "2026-08-10 23:50:06"}}
    game(tmp_path / "my games", name=unicodedata.normalize("NFD", name), results={"vote_timeout": [1] * 8}, **options)
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "TZ": "EAST-13"}
    work.spawn("crewrift-gen", "batch", tmp_path / "my games", "--json", tmp_path / "out.json", env=ascii_only)
    record = json.loads((tmp_path / "out.json").read_bytes())
    assert (record["flagged"][0]["episode_dir"], record["name"][:10]) == (name, "2026-08-10")
    assert "équipe🙂:v1" in record["policies"]


MOMENT = calendar.timegm((2026, 8, 10, 6, 50, 6))


@pytest.mark.parametrize(
    ("written", "seconds"),
    [
        *((f"2026-08-10{time}", MOMENT) for time in ("T06:50:06.240206Z", " 06:50:06", " 06:50:06 UTC", "t06:50:06z")),
        *((other, MOMENT) for other in ("2026-08-09T23:50:06-07:00", "2026/08/10 06:50:06", "20260810T065006Z")),
        (MOMENT, MOMENT),
        (MOMENT * 1000, MOMENT),
        *((unclear, None) for unclear in ("01/02/2026", 20260810, 46244.28, "yesterday", 1e300)),
    ],
)
def test_a_date_is_read_or_said_to_be_unclear(tmp_path, written, seconds):
    warnings = []
    episode = read_episode(one_source(game(tmp_path, request={"created_at": written}), print), warnings.append)
    assert (episode.cause, episode.created, len(warnings)) == (None, seconds, seconds is None)


def test_what_a_mac_adds_to_a_zip_is_passed_over(work, tmp_path):
    folder = game(tmp_path / "in")
    copy(folder, tmp_path / "in/__MACOSX")
    for name in (".DS_Store", "._results.json"):
        (tmp_path / "in" / name).write_bytes(b"\0\5\26\7\xff")
    assert work.report("batch", tmp_path / "in")["episodes"]["found"] == 1
    assert "warning" not in work.last.err


def test_links_are_followed_once_and_loops_end(work, tmp_path):
    inside = game(tmp_path / "in", name="real", results={"crew": [0] * 8})
    links = {"a link": inside, "outside": game(tmp_path / "out"), "up": tmp_path / "in", "self": "self", "gone": "x"}
    for name, target in links.items():
        (tmp_path / "in" / name).symlink_to(target)
    record = work.report("batch", tmp_path / "in")
    assert (record["episodes"]["found"], causes(record)) == (2, {"real": "roles_missing"})
    assert work.last.err.count("leads nowhere") == 2


def test_a_download_in_progress_is_reported_as_far_as_it_has_come(work, recordings, tmp_path):
    batch = tmp_path / "in"
    events = copy(recordings / LOST_AS_CREW, batch) / "events.jsonl"
    os.truncate(events, events.stat().st_size // 2)
    os.truncate(game(batch, name="half") / "results.json", 100)
    os.truncate(game(batch, name="empty") / "episode.json", 0)
    results = game(batch, name="waiting") / "results.json"
    results.rename(results.with_suffix(".json.part"))
    (batch / "bare.json").write_text('{"names": ["a", ')
    record = work.report("batch", batch)
    assert causes(record) == dict.fromkeys(("half", "empty", "bare"), "unreadable") | {"waiting": "no_results"}
    assert record["episodes"]["partial_timelines"] == 1


def test_a_named_pipe_is_not_waited_for(work, tmp_path):
    clean, piped = game(tmp_path / "in"), game(tmp_path / "in", name="piped")
    (piped / "results.json").unlink()
    for path in (piped / "results.json", clean / "events.jsonl", clean / "metrics.json", tmp_path / "in/a.json"):
        os.mkfifo(path)
    record = work.report("batch", tmp_path / "in")
    assert (causes(record), record["policies"][SUBJECT]["crew"]["seats"]) == ({"piped": "unreadable"}, 1)
