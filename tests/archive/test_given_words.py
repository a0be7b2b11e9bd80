"""--reasons, --title, --verdict and --finding."""

import json

import pytest

from generator.archive import filing
from generator.archive.records import storage
from tests.archive.helpers import append, arm, fill, retired, written

SENTENCE = 'Voted out #3: "é" 🚀 & left'


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("given.json", json.dumps({"first": SENTENCE, "second": None})),
        ("given.json", "\ufeff" + json.dumps({"first": SENTENCE}, indent="\t", ensure_ascii=False) + "\r\n"),
        ("given.txt", json.dumps({"first": SENTENCE, "second": ""})),
        ("given.yaml", f"first: |-\n  {SENTENCE}\nsecond:\n"),
    ],
)
def test_given_reasons_fill_their_stubs_and_change_nothing_else(work, reasons, download, name, text):
    expected = reasons.read_text().replace('"first": |-\n', f'"first": |-\n  {SENTENCE}\n')
    (work.root / name).write_bytes(text.encode())
    for _ in range(2):
        assert work.run("batch", download, "--reasons", name).err == ""
        assert reasons.read_text(encoding="utf-8") == expected


def test_a_given_key_that_matches_nothing_is_named_with_the_nearest(work, reasons, download):
    (work.root / "given.json").write_text('{"secnod": "Lost?", "first": "Kept."}')
    assert (
        '"secnod" matches no episode; did you mean "second"?'
        in work.run("batch", download, "--reasons", "given.json").err
    )
    assert written(reasons) == {"first": "Kept."}


def test_an_empty_given_reason_erases_nothing_and_a_replaced_one_is_quoted(work, reasons, download):
    fill(reasons, "first", "By hand.")
    fill(reasons, "second", "Also by hand.")
    (work.root / "given.json").write_text('{"first": "", "second": "New."}')
    assert "It said: Also by hand." in work.run("batch", download, "--reasons", "given.json").err
    assert written(reasons) == {"first": "By hand.", "second": "New."}


@pytest.mark.parametrize(
    ("text", "said"),
    [('{\n"first": "a",\n}', "given.json:"), ('["a"]', "form"), ('{"first": 3}', '"first"'), ("[" * 10**5, "nests")],
    ids=["comma", "list", "number", "deep"],
)
def test_bad_given_json_is_refused_before_anything_is_written(work, download, text, said):
    (work.root / "given.json").write_text(text)
    assert said in work.run("batch", download, "--reasons", "given.json", status=2).err
    assert list(work.files()) == ["given.json"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("title: Old\n", "title: |-\n  New\n"),
        ("title:\n", "title: |-\n  New\n"),
        ("'title' :  'Old'  # why\n", "'title' :  |-  # why\n  New\n"),
        ("title: >+ # why\n    Old\n    er\n\n", "title: |- # why\n  New\n\n"),
        ("title: # why\n  # and why\n  Old\n", "title: # why\n  # and why\n  |-\n  New\n"),
        ("title: Old\n  # below\n", 'title: "New"\n  # below\n'),
        ("title: New # same\n", "title: New # same\n"),
    ],
)
def test_a_flag_changes_one_value_and_keeps_every_other_byte(work, reasons, download, before, after):
    top, rest = "---\n# mine   \n", "second:    'as typed'\n\n\n# end\nfirst: x"
    reasons.write_text(top + before + rest)
    work.run("batch", download, "--title", "New")
    assert reasons.read_text() == top + after + rest


def test_a_verdict_and_a_finding_go_into_the_reasons_file(work, tmp_path):
    arm(tmp_path / "base", 70), arm(tmp_path / "cand", 71)
    finding = "# Why\n\n- it: waits  \n\n      code\n---\n...\n\tété"
    (work.root / "finding.md").write_text(finding + "\n", encoding="utf-8-sig", newline="\r\n")
    command = "ab", tmp_path / "base", tmp_path / "cand"
    record = work.report(*command, "--finding", "finding.md", "--verdict", "no: #1 *risk*")
    (work.root / "finding.md").write_text("\n")
    assert "is empty" in work.run(*command, "--finding", "finding.md").err
    assert written(work.reasons(record)) == {"finding": finding, "verdict": "no: #1 *risk*"}


def test_a_finding_edited_by_hand_is_retired_when_the_flag_replaces_it(work, tmp_path):
    arm(tmp_path / "base", 70), arm(tmp_path / "cand", 71)
    (work.root / "finding.md").write_text("It waits.\n\nThen it kills.")
    command = "ab", tmp_path / "base", tmp_path / "cand", "--finding", "finding.md", "--name", "run"
    reasons = work.reasons(work.report(*command))
    work.run(*command)
    assert retired(work) == ""
    reasons.write_text(reasons.read_text().replace("It waits.", "It waits in Storage."))
    assert "reasons/retired/run.yml" in work.run(*command).err
    assert written(work.root / "reasons" / "retired" / "run.yml") == {
        "finding": "It waits in Storage.\n\nThen it kills."
    }


@pytest.mark.parametrize(("owner", "name"), [(filing, "with_pages"), (storage, "encode_tables")])
def test_a_reason_saved_during_a_run_is_kept(work, reasons, download, monkeypatch, owner, name):
    real = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args: append(reasons, "quiet: Just saved.\n") or real(*args))
    work.run("batch", download, "--title", "New")
    assert written(reasons) == {"quiet": "Just saved.", "title": "New"}
