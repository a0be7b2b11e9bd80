"""Credentials in chat are hidden, and talk is left as it is."""

import pytest

from generator.sources.replays.chat import safe_chat
from tests.sources.helpers import facts, meeting, save_rows, whole_game
from tests.support.games import game

SECRET = "Zq7" + "x9Kd2Lm4" * 3


@pytest.mark.parametrize(
    "text",
    [
        "I saw red kill, vote red",
        'blue was "doing tasks" <3',
        "the key: vote red",
        "secret: I am crew",
        "pass: no info",
        "bearer of bad news: green is dead",
        "a token effort, 100% sus",
        "red=sus, blue=safe @all",
        "task-by-task I was in Starboard Engine -- ask pink",
        "noooooooooooooooooooooooooo",
        "crewborg-experimental-v70 vented",
        r"\o/ \n \t",
    ],
)
def test_talk_is_unchanged(text):
    assert safe_chat(text) == text


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("error: Authorization: Bearer abcdefgh", "abcdefgh"),
        ("ws://host/player?slot=1&token=abc", "abc"),
        ("password: hunter", "hunter"),
        ("my password is hunter22", "hunter22"),
        ("api_key=shortone", "shortone"),
        ('{"secret": "s3cr3t-one"}', "s3cr3t"),
        ("https://me:hunter@host/x", "hunter"),
        ("bad key sk-" + "abcdefghij", "abcdefghij"),
        ("ghp_" + "a" * 30, "aaaa"),
        (f"https://host/{SECRET}/x", SECRET[:8]),
        ("x " * 95 + SECRET, SECRET[:8]),
    ],
)
def test_a_credential_is_hidden(text, secret):
    assert secret not in safe_chat(text)
    assert "[redacted]" in safe_chat(text)


def test_a_credential_in_chat_reaches_no_file_and_no_output(work, tmp_path):
    chat = [(1, f"401 for token={SECRET} sorry"), (2, "red is sus")]
    folder = save_rows(game(tmp_path / "in", results={"vote_timeout": [1] * 8}), whole_game(*meeting(200, {}, chat)))
    record = work.report("batch", folder)
    written = str([record, facts(work, folder), work.last.out, work.files()])
    assert SECRET not in written
    assert "401 for token=[redacted] sorry" in written
    assert "red is sus" in written
