"""A cache gives back what was put in or nothing, and stays within its size."""

import os
import random

from hypothesis import given
from hypothesis import strategies as st

from generator.cache import Cache
from generator.workers import in_processes
from tests.support.processes import churn


def test_an_entry_comes_back_under_its_own_key_only(tmp_path):
    cache = Cache(tmp_path / "new", 1000)
    cache.put(b"a", b"first")
    cache.put(b"b", b"")
    assert [cache.get(key) for key in (b"a", b"b", b"c")] == [b"first", b"", None]
    one, other = cache.folder.iterdir()
    one.replace(other)
    assert [cache.get(key) for key in (b"a", b"b")] == [None, None]


@given(place=st.integers(0, 50), length=st.integers(1, 100), junk=st.binary(max_size=5))
def test_a_damaged_entry_never_gives_other_bytes(tmp_path_factory, place, length, junk):
    cache = Cache(tmp_path_factory.mktemp("cache"), 1000)
    cache.put(b"key", b"some events, some events")
    [path] = cache.folder.iterdir()
    entry = path.read_bytes()
    path.write_bytes(entry[:place] + junk + entry[place + length :])
    assert cache.get(b"key") in (None, b"some events, some events")


def test_trimming_keeps_the_entries_that_were_used_last(tmp_path):
    cache, keys = Cache(tmp_path, 2500), [b"old", b"used", b"older", b"oldest"]
    for key in keys:
        cache.put(key, random.Random(key).randbytes(1000))
    for path in tmp_path.iterdir():
        os.utime(path, (0, 0))
    cache.get(b"used")
    cache.put(b"new", random.Random(0).randbytes(1000))
    cache.trim()
    assert [key for key in [*keys, b"new"] if cache.get(key)] == [b"used", b"new"]


def test_a_folder_that_cannot_be_made_is_an_empty_cache(tmp_path):
    (tmp_path / "file").touch()
    cache = Cache(tmp_path / "file" / "cache", 1000)
    cache.put(b"key", b"data")
    cache.trim()
    assert cache.get(b"key") is None


def test_entries_are_whole_while_other_processes_write_and_trim(tmp_path):
    data = random.Random(0).randbytes(100_000)
    cache = Cache(tmp_path, 150_000)
    with in_processes(churn, [(cache, data)] * 2) as seen:
        assert set().union(*seen) - {None} == {data}
