"""`crewrift-gen check`"""

import pytest

from tests.archive.helpers import commit, fill, git
from tests.support.cli import Workplace

WRITTEN = "first: One.\nsecond: Two.\n"


def test_unwritten_reasons_are_warnings_that_strict_makes_failures(work, reasons):
    reasons.write_text("first: One.\n\nsecond: |-\n")
    assert 'warning: reasons/daily.yml:3: "second" has no reason' in work.run("check").out
    assert "error: reasons/daily.yml:3: " in work.run("check", "--strict", status=1).out
    reasons.write_text(WRITTEN)
    assert work.run("check", "--strict").out == "Checked 1 report: 0 errors, 0 warnings.\n"


def test_all_unwritten_reasons_share_one_warning_and_strict_lists_them(work, reasons, download):
    work.run("batch", download, "--name", "twin")
    reasons.write_text("first: One.\n\nsecond: |-\n")
    warning, last = work.run("check").out.splitlines()
    assert warning.startswith("warning: reasons/daily.yml:3: 3 shortlisted episodes in 2 reports have no reason")
    assert last == "Checked 2 reports: 0 errors, 1 warning."
    assert work.run("check", "--strict", status=1).out.count("has no reason written yet") == 3


def test_a_sentence_used_twice_is_a_warning_unless_it_is_about_one_episode(work, reasons, download):
    work.run("batch", download, "--name", "twin")
    for path in (reasons, reasons.with_stem("twin")):
        path.write_text(WRITTEN)
    work.run("check", "--strict")
    reasons.write_text(WRITTEN + "quiet: one\n")
    assert "warning: reasons/daily.yml:3: the same sentence as daily.yml:1" in work.run("check").out
    work.run("check", "--strict", status=1)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('"first": Again.', '3: duplicate key "first", first on line 1'),
        ("quiet: voted out #3 early", "3: the sentence is cut short"),
        ("quiet: voted\n  out # 3 early", "4: the sentence is cut short"),
        ("quiet: voted out\n  #3 early", "4: the sentence is cut short"),
        ("quiet: #3 left", "3: the sentence is cut short"),
        ("quiet: |- #3 left", "3: the sentence is cut short"),
        ("quiet: &co did it", "3: YAML takes a first word"),
        ("quiet: !wow that", "3: YAML takes a first word"),
        ("qiuet: Typo.", '3: "qiuet" matches no episode; did you mean "quiet"?'),
        ("verdcit: Typo.", '3: "verdcit" matches no episode; did you mean "verdict"?'),
        ("---\nquiet: Second document.", "4: must be one mapping"),
    ],
)
def test_a_silent_misreading_fails_with_its_line(work, reasons, text, said):
    reasons.write_text(f"{WRITTEN}{text}\n")
    assert f"error: reasons/daily.yml:{said}" in work.run("check", status=1).out


def test_a_real_comment_or_a_quoted_hash_is_no_fault(work, reasons):
    reasons.write_text('first: "out #3" # why\nsecond: |- # why\n  out #4\nquiet: # later\ntitle: C#\n# the end\n')
    work.run("check", "--strict")


@pytest.mark.parametrize("name", ["dialy.yml", "dialy.yaml", "daily.YML", "old/daily.yml"])
def test_a_reasons_file_with_no_report_fails(work, reasons, name):
    stray = reasons.parent / name
    stray.parent.mkdir(exist_ok=True)
    reasons.rename(stray)
    assert f"reasons/{name}:1: has no report; did you mean reasons/daily.yml?" in work.run("check", status=1).out


@pytest.mark.parametrize(
    ("damage", "line"),
    [
        (lambda text: text[:-50], 1),
        (lambda text: text.replace("\n", "\n<<<<<<< HEAD\n", 1), 2),
        (lambda text: text.replace('"row":', '"row":9'), 1),
        (lambda text: "", 1),
    ],
    ids=["cut", "conflict", "edited", "empty"],
)
def test_a_record_that_does_not_load_fails(work, record, damage, line):
    path = work.root / "content" / "records" / "daily.json"
    path.write_text(damage(path.read_text()))
    assert f"error: content/records/daily.json:{line}: does not load" in work.run("check", status=1).out


@pytest.mark.parametrize("in_git", [True, False])
def test_a_file_of_the_users_under_an_ignored_path_fails(work, record, in_git):
    if in_git:
        git(work, "init")
    for name in ("notes.md", "batches/.DS_Store", "batches/daily/first.md~"):
        (work.root / "content" / name).write_text("Mine.")
    work.run("check")
    (work.folder(record) / "notes é.md").write_text(work.page(record))
    assert "error: content/batches/daily/notes é.md:1: is your own file" in work.run("check", status=1).out
    if in_git:
        git(work, "add", "--force", "content/batches/daily/notes é.md")
        work.run("check")


def test_annotations_name_files_from_the_top_of_the_repository(work, download):
    git(work, "init")
    (work.root / ".gitignore").write_text("records/\n")
    inner = Workplace(work.root / "team, reports")
    reasons = inner.reasons(inner.report("batch", download, "--name", "daily"))
    reasons.write_text('first: One.\n"50%\\n::x": Two.\n')
    assert "::error" not in inner.run("check", status=1).out
    lines = inner.run("check", status=1, env={"GITHUB_ACTIONS": "true"}).out.splitlines()
    assert [line.split("::")[1] for line in lines if line.startswith("::")] == [
        "error file=team%2C reports/reasons/daily.yml,line=2",
        "error file=team%2C reports/content/records/daily.json,line=1",
        "warning file=team%2C reports/reasons/daily.yml,line=1",
    ]
    assert '::"50%25 ::x" matches no episode' in lines[1]


def test_a_clone_passes_and_check_writes_nothing(work, reasons, tmp_path):
    fill(reasons, "first", "One.")
    git(work, "init")
    commit(work)
    git(work, "clone", ".", tmp_path / "clone")
    clone = Workplace(tmp_path / "clone")
    clone.run("check")
    assert git(clone, "status", "--porcelain", "--ignored") == ""


def test_a_template_copied_from_its_old_place_is_pointed_to_its_new_one(work, record, download):
    (work.root / "site_templates" / "batch.md.j2").write_text("Mine.")
    assert "a copy of batch/page.md.j2" in work.run("check", status=1).out
    assert "a copy of batch/page.md.j2" in work.run("batch", download).err
