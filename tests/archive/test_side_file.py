"""The file of positions beside a record."""

import shutil

import pytest

from tests.support.cli import Workplace
from tests.support.expander import StandIn

COUNTS = "SELECT (SELECT count(*) FROM positions) AS positions, (SELECT count(*) FROM stays) AS stays"


@pytest.fixture
def played(real, tmp_path):
    """Four real games with snapshots."""
    for folder in sorted(real("bug-6").iterdir())[:4]:
        shutil.copytree(folder, tmp_path / "in" / folder.name)
    return tmp_path / "in"


def side_file(work):
    return work.root / "content" / "records" / "r.positions"


def batch(work, *args):
    return work.run("batch", *args, "--name", "r", "--max-pages", 1)


def test_it_is_small_and_the_same_every_time(work, played, tmp_path):
    other = Workplace(tmp_path / "other")
    batch(work, played), batch(other, played)
    before = work.files()
    assert 0 < side_file(work).stat().st_size <= 4 * 6000
    assert side_file(other).read_bytes() == side_file(work).read_bytes()
    for folder in sorted(played.iterdir())[::2]:
        shutil.rmtree(folder)
    for args in ([played], [played, "--no-events"], []):
        batch(work, *args)
        assert work.files() == before


@pytest.mark.parametrize("fault", ["missing", "cut", "flipped", "pointer"])
def test_a_lost_one_costs_only_its_tables_and_is_named(work, played, fault):
    batch(work, played)
    [whole], data = work.query(COUNTS), side_file(work).read_bytes()
    side_file(work).unlink()
    if fault != "missing":
        flipped = data[:2000] + bytes([data[2000] ^ 1]) + data[2001:]
        side_file(work).write_bytes({"cut": data[:-50], "flipped": flipped, "pointer": b"version 1\noid 00\n"}[fault])
    for command in (["query", COUNTS], ["show", "r"], ["render"], ["check"]):
        done = work.run(*command, status=None if command == ["check"] else 0)
        assert "r.positions: is " in done.out + done.err, command
    assert work.query(COUNTS) == [whole | {"positions": 0}]
    assert "r.positions" not in batch(work, played).err
    assert side_file(work).read_bytes() == data


def test_an_update_while_it_is_missing_does_not_make_the_loss_final(work, played):
    batch(work, played)
    whole, data = work.query(COUNTS), side_file(work).read_bytes()
    side_file(work).unlink()
    for args in ([], [played, "--no-events"]):
        assert "r.positions: is missing" in batch(work, *args).err
    side_file(work).write_bytes(data)
    assert work.query(COUNTS) == whole


def test_one_from_an_earlier_version_gives_the_episodes_that_it_has(work, played, tmp_path):
    first = min(played.iterdir())
    first.rename(tmp_path / "later")
    batch(work, played)
    sql = "SELECT episode, count(*), sum(x * tick) FROM positions GROUP BY ALL ORDER BY ALL"
    earlier, data = work.query(sql), side_file(work).read_bytes()
    (tmp_path / "later").rename(first)
    batch(work, played)
    side_file(work).write_bytes(data)
    assert work.query(sql) == earlier
    assert "of 1 episode are unknown" in work.run("query", sql).err


def test_a_copy_that_is_cut_short_does_not_lend_its_positions(work, played):
    batch(work, played)
    whole, first = work.query(COUNTS), min(played.iterdir())
    events = shutil.copytree(first, played / f"{first.name} (1)") / "events.jsonl"
    events.write_bytes(events.read_bytes()[:200_000])
    batch(work, played)
    assert work.query(COUNTS) == whole


def test_it_goes_with_its_positions_or_its_report(work, played):
    batch(work, played)
    batch(work, played, "--no-events", "--replace")
    assert not side_file(work).exists()
    batch(work, played)
    work.run("rm", "r")
    assert not side_file(work).exists()


@pytest.fixture
def expander(played, tmp_path):
    stand_in = StandIn(tmp_path / "tools")
    for folder in played.iterdir():
        stand_in.take_events(folder)
    return stand_in


@pytest.mark.parametrize(("options", "expected"), [([], 4), (["--positions", 3], 3), (["--positions", 0], 0)])
def test_the_expander_is_asked_for_at_most_so_many_snapshots(work, played, expander, options, expected):
    batch(work, played, "--expand-replay", expander.program, *options)
    found = work.query("SELECT snapshots FROM episodes WHERE timeline = 'complete' ORDER BY 1 DESC")
    assert [row["snapshots"] for row in found] == ["yes"] * expected + ["skipped"] * (4 - expected)
    assert len(expander.runs) == 4


def test_the_episodes_are_chosen_by_id_and_not_by_name(work, played, expander):
    chosen = []
    for order in (1, -1):
        for number, folder in enumerate(sorted(played.iterdir())[::order]):
            folder.rename(played / f"{order}x{number}")
        batch(work, played, "--expand-replay", expander.program, "--positions", 2, "--replace")
        chosen.append(work.query("SELECT DISTINCT episode FROM positions ORDER BY 1"))
    assert (len(chosen[0]), chosen[1]) == (2, chosen[0])


def test_a_wrapper_that_refuses_the_option_still_gives_events(work, played, expander, tmp_path):
    wrapper = tmp_path / "wrapper"
    wrapper.write_text(f'#!/bin/sh\n[ $# = 3 ] || {{ echo usage >&2; exit 2; }}\n"{expander.program}" "$@"\n')
    wrapper.chmod(0o755)
    assert "--positions 0 asks for none" in batch(work, played, "--expand-replay", wrapper).err
    assert work.query("SELECT DISTINCT timeline, snapshots FROM episodes") == [
        {"timeline": "complete", "snapshots": None}
    ]
