"""metrics.json."""

import pytest

from tests.support.games import SUBJECT, game


def measured(work, tmp_path, *contents):
    """The subject's `mine` over one game for each metrics.json."""
    work.run("init")
    config = work.root / "mkdocs.yml"
    declared = "  crewrift:\n    metrics: {mine: {label: Mine, role: crew, direction: higher}}\n"
    config.write_text(config.read_text().replace("  crewrift:\n", declared))
    for content in contents:
        (game(tmp_path / "in") / "metrics.json").write_bytes(content.encode())
    record = work.report("batch", tmp_path / "in")
    assert record["episodes"]["clean"] == len(contents)
    return record["policies"][SUBJECT]["crew"]["metrics"]["mine"]["value"]


def array(first):
    return f"[{first}, 1, 1, 1, 1, 1, 1, 1]"


def values(first):
    return f'{{"mine": {array(first)}}}'


def pairs(num, den):
    return f'{{"mine": {{"num": {array(num)}, "den": {array(den)}}}}}'


def test_values_are_averaged_however_they_are_spelled(work, tmp_path):
    saved_on_windows = f'\ufeff{{\r\n\t"note": "é", "version": 2, "mine": {array(4)}\r\n}}\r\n'
    assert measured(work, tmp_path, values("3.0"), values("true"), values('"2"'), saved_on_windows) == 10 / 4
    assert "warning" not in work.last.err


def test_a_missing_value_leaves_the_seat_out(work, tmp_path):
    assert measured(work, tmp_path, values(3), values("null"), values("NaN"), '{"mine": null}', "{}") == 3


def test_pairs_are_summed_and_a_zero_denominator_leaves_the_seat_out(work, tmp_path):
    assert measured(work, tmp_path, pairs(1, 2), pairs(1, 6), pairs(5, 0), pairs(5, "null")) == 2 / 8


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ('{"mine": [1, 2]}', "one value for each of the 8 seats"),
        ('{"mine": {"num": [1]}}', "`den`"),
        (values('"many"'), "mine is left out"),
        (values("1e200"), "outside the limit"),
        (pairs(1, -1), "negative"),
        ("[1]", "must map names to arrays"),
        (values(1)[:-4], "cut off"),
    ],
)
def test_a_bad_metric_is_named_and_the_episode_still_counts(work, tmp_path, content, problem):
    assert measured(work, tmp_path, values(3), content) == 3
    assert problem in work.last.err
