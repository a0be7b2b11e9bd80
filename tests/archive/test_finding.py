"""Finding or creating the archive, and its settings."""

import textwrap

import pytest
import yaml

from tests.archive.helpers import append, commit, git, reports
from tests.support.cli import Workplace

THEIRS = (
    "site_name: Ours\nmarkdown_extensions:\n  - toc:\n      slugify: !!python/name:markdown.extensions.toc.slugify\n"
)


def test_the_first_report_creates_an_archive_here_and_says_so_once(work, download):
    assert "Created an archive" in work.run("batch", download).err
    assert work.run("batch", download).err == ""
    assert (work.root / "mkdocs.yml").exists()


def test_the_nearest_archive_upward_is_used(work, record, download):
    below = Workplace(work.root / "notes" / "deep")
    below.run("batch", download, "--name", "other")
    assert reports(work) == ["daily", "other"]
    assert below.files() == {}


def test_a_named_archive_is_made_where_it_is_named_even_inside_another(work, record, download):
    work.run("batch", download, "--name", "inner", "--archive", "my reports/é")
    assert reports(work) == ["daily"]
    assert "inner" in work.run("list", "--archive", "my reports/é").out


@pytest.mark.parametrize("command", [["check"], ["list"], ["render"], ["rm", "daily"]])
def test_other_commands_create_no_archive(work, command):
    assert "There is no archive" in work.run(*command, status=2).err
    assert list(work.root.iterdir()) == []


def test_a_refused_run_creates_nothing(work, download):
    work.run("batch", download, "--policy", "nobody", status=2)
    assert list(work.root.iterdir()) == []


@pytest.mark.parametrize("config", [THEIRS, "", "- a list\n", "extra: text\n"])
def test_someone_elses_site_is_left_alone(work, download, config):
    (work.root / "mkdocs.yml").write_text(config)
    for command in (["batch", download], ["init"]):
        assert "--archive" in work.run(*command, status=2).err
    assert work.files() == {"mkdocs.yml": config.encode()}


def test_following_the_advice_gives_a_site_that_builds_and_keeps_its_own_home_page(work, download):
    (work.root / "mkdocs.yml").write_text(THEIRS)
    (work.root / "docs").mkdir()
    (work.root / "docs" / "index.md").write_text("# Our own home\n")
    append(work.root / "mkdocs.yml", textwrap.dedent(work.run("batch", download, status=2).err.split("\n\n")[1]))
    work.run("batch", download, "--name", "daily")
    work.run("check")
    git(work, "init")
    commit(work)
    tracked = git(work, "ls-files").split()
    assert [path for path in tracked if path.endswith(".md")] == ["docs/index.md"]
    assert "docs/records/daily.json" in tracked
    work.spawn("mkdocs", "build", "--strict")
    assert "Our own home" in (work.root / "site" / "index.html").read_text(encoding="utf-8")
    assert (work.root / "site" / "batches" / "daily" / "first" / "index.html").exists()


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ("{polcy: x}", "polcy"),
        ("{policy: [a, b]}", "policy"),
        ("{expand_seconds: soon}", "expand_seconds"),
        ("{expand_seconds: 0}", "expand_seconds"),
        ("{metrics: {follows: {role: ghost}}}", "ghost"),
        ("crewborg", "Expected `object`"),
        ("{policy: 'open", "mkdocs.yml:2"),
        ("*nowhere", "mkdocs.yml:2"),
    ],
)
def test_a_wrong_setting_is_named(work, download, settings, named):
    (work.root / "mkdocs.yml").write_text(f"extra:\n  crewrift: {settings}\n")
    error = work.run("batch", download, status=2).err
    assert "mkdocs.yml" in error
    assert named in error


@pytest.mark.parametrize("settings", ["", "~", "{}", "{policy: null, metrics: }"])
def test_empty_settings_are_the_defaults(work, download, settings):
    (work.root / "mkdocs.yaml").write_text(f"site_name: x\nextra:\n  crewrift: {settings}\n")
    assert work.report("batch", download)["episodes"]["clean"] == 3
    assert not (work.root / "mkdocs.yml").exists()


def test_the_default_policy_is_read_from_a_file_saved_on_windows(work, download):
    config = {"docs_dir": "content", "extra": {"crewrift": {"policy": "rival-b"}}}
    (work.root / "mkdocs.yml").write_text(yaml.dump(config), encoding="utf-8-sig", newline="\r\n")
    assert work.report("batch", download)["subject"] == "rival-b"


@pytest.mark.parametrize("command", ["batch", "episode"])
def test_a_default_policy_in_another_case_is_still_that_policy(work, download, command):
    (work.root / "mkdocs.yml").write_text("extra: {crewrift: {policy: Rival-B}}\n")
    if command == "batch":
        assert work.report("batch", download)["subject"] == "rival-b"
    else:
        assert work.report("episode", download / "first")["subject_slots"] == [2]


@pytest.mark.parametrize(("env", "folder"), [({}, "content"), ({"PAGES": "written"}, "written")])
def test_a_docs_dir_from_the_environment_is_where_reports_go_and_are_built_from(work, download, env, folder):
    work.run("init")
    config = work.root / "mkdocs.yml"
    config.write_text(config.read_text().replace("docs_dir: content", "docs_dir: !ENV [PAGES, content]"))
    work.run("batch", download, "--name", "daily", env=env)
    assert (work.root / folder / "records" / "daily.json").exists()
    work.spawn("mkdocs", "build", "--strict", env=env)
    assert (work.root / "site" / "batches" / "daily" / "index.html").exists()


def test_inherited_settings_are_merged_under_the_archives_own(work, download):
    work.run("init")
    (work.root / "mkdocs.yml").rename(work.root / "base.yml")
    own = "INHERIT: base.yml\nextra:\n  ours: &ours {policy: !ENV SUBJECT}\n  crewrift: {<<: *ours}\n"
    (work.root / "mkdocs.yml").write_text(own)
    assert work.report("batch", download, "--name", "daily", env={"SUBJECT": "rival-b"})["subject"] == "rival-b"
    assert reports(work) == ["daily"]
    work.spawn("mkdocs", "build", "--strict")
    assert (work.root / "site" / "batches" / "daily" / "index.html").exists()


@pytest.mark.parametrize(("parent", "said"), [("mkdocs.yml", "in a circle"), ("gone.yml", "gone.yml")])
def test_an_inherit_that_leads_nowhere_is_named(work, parent, said):
    (work.root / "mkdocs.yml").write_text(f"INHERIT: {parent}\n")
    assert said in work.run("list", status=2).err
