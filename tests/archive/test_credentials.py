"""A credential that a person pastes into a reason or a plan is not published."""

import html
import json

import pytest

from tests.archive.helpers import append, arm, fill, reports

SECRET = "FAKE0a1b2c3d4e5f6a7b8c"
PASTED = [
    f"wss://example.com/player?slot=0&token={SECRET}",
    f"https://example.com/a.replay?X-Amz-Signature={SECRET}&b=1",
    f"https://ci:{SECRET}@example.com/repository",
    f"curl -H 'Authorization: Bearer {SECRET}'",
    f"OPENAI_API_KEY={SECRET}",
    f"ghp_{SECRET}",
]
ORDINARY = [
    "The key: vote early. First pass: 20260810T0650_1027c4d1.",
    "Fewer tokens: 1200, and the secret: follow-the-leader.",
    "Built from 3f2a9c1d4e5b6a7f8091a2b3c4d5e6f708192a3b at ssh://git@example.com:22/bot.",
    "The task-2026-08-10-low-risk-variant-3 of hf_policy_with_a_long_name, with ?token=$TOKEN.",
]


def test_a_credential_in_a_reason_fails_the_check_and_reaches_no_page(work, record, reasons, download):
    fill(reasons, "first", PASTED[0])
    append(reasons, f"title: {PASTED[5]}\nverdict: {PASTED[4]}\nsummary: |-\n  Watch it.\n  " + "\n  ".join(PASTED))
    line = reasons.read_text().splitlines().index("  Watch it.") + 2
    assert f':{line}: "summary" holds a credential' in work.run("check", status=1).out
    work.run("batch", download, "--out", "one.html")
    work.run("render")
    work.run("list", "--json", "list.json")
    work.spawn("mkdocs", "build")
    holders = [name for name, data in work.files().items() if SECRET.lower().encode() in data.lower()]
    assert holders == [f"reasons/{reasons.name}"]
    page = html.unescape((work.root / "site/batches/daily/index.html").read_text(encoding="utf-8"))
    assert "player?slot=0&token=[redacted]" in page
    assert "OPENAI_API_KEY=[redacted]" in page


@pytest.mark.parametrize("pasted", PASTED)
def test_a_plan_with_a_credential_is_refused(work, tmp_path, pasted):
    arm(tmp_path / "base", 70), arm(tmp_path / "cand", 71)
    (work.root / "plan.yml").write_text(f"primary: [win_rate]\n# {pasted}\n")
    error = work.run("ab", tmp_path / "base", tmp_path / "cand", "--plan", "plan.yml", status=2).err
    assert "plan.yml:2: holds a credential" in error
    assert SECRET not in error
    assert reports(work) == []


@pytest.mark.parametrize("words", ORDINARY)
def test_ordinary_words_are_left_alone(work, record, reasons, words):
    append(reasons, f"verdict: |-\n  {words}\n")
    work.run("check")
    assert json.loads(work.run("list", "--json", "-").out)[0]["verdict"] == words
