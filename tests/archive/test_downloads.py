"""Git takes no part of a download inside the archive, and all of a person's own files."""

import json
import shutil
import zipfile

import pytest

from tests.archive.helpers import append, commit, git
from tests.support.cli import Workplace
from tests.support.games import game
from tests.support.observatory import Observatory

HASH = "9f" * 32
RESULTS = json.dumps({"scores": [1, 0], "win": [True, False]})
RUN_CONFIG = json.dumps({"tasksPerPlayer": 2, "tokens": ["FAKE-SEAT-TOKEN"]})
ROW = json.dumps({"id": "ereq_1", "requester_user_id": "user_1"})
KNOWN_BY_NAME = {
    "index.json": '{"episodes": [{"ref_id": "1", "dir": "one"}]}',
    "xreq_1.request.json": "{}",
    "one/episode.json": ROW,
    "one/results.json": RESULTS,
    "one/metrics.json": "{}",
    "one/events.jsonl": "{}",
    "one/replay.json": "CREWRIFT",
    "one/.logs": "",
    "one/logs/policy_agent_0.log": "private",
    "one/artifacts/policy_artifact_0.zip": "private",
    "local/config.json": RUN_CONFIG,
    "local/replay": "CREWRIFT",
    "local/policy_artifact_1.zip": "private",
    "local/logs/game.stdout.log": "listening",
    "crashed/config.json": RUN_CONFIG,
    "flat/ereq_1.replay": "CREWRIFT",
    "flat/ereq_1-policy_agent_0.log": "private",
    "flat/ereq_1-policy_agent_1.log.gz": "private",
    "flat/policy_agent_2.txt": "private",
    "flat/ereq_1-policy_agent_0.zip": "private",
    "flat/ereq_1-game.log": "private",
    "flat/.downloads/receipt": "{}",
    "official/manifest.jsonl": "{}",
    f"official/{HASH}/anything.bin": "private",
}
KNOWN_BY_CONTENT = {
    "saved [1]/game one.json": RESULTS,
    "saved [1]/row.json": ROW,
    "saved [1]/tokens.json": RUN_CONFIG,
    "saved [1]/trace.jsonl": '{"kind": "trace", "tick": 1}',
    "expanded/game one.jsonl": '{"ts": 1, "player": 0, "key": "chat", "value": {}}',
    "one/status.json": "{}",
    "saved [1]/row.json.bak": ROW,
}
ODD = ("artifacts/policy_artifact_0/trace.csv", "logs/stderr.txt", "episode.json.bak", "notes.md", "a/b/plot.png")
"""Files that only the episode's folder around them shows to be private."""
OWN = {
    "config.json": '{"threshold": 3}',
    "bot/config.json": '{"threshold": 4}',
    "bot/replay/reader.py": "",
    "content/notes/results.json": '{"mine": 1}',
    "content/notes/build.log": "Compiled.",
    "content/notes/20260810T0744_4be03db0/plot.png": "",
    "content/notes.md": 'A log line reads {"kind": "trace"}.',
    "v71/README.md": "What these games are.",
}


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def taken(work):
    git(work, "add", "-A")
    return set(git(work, "ls-files", "-z").split("\0"))


@pytest.fixture
def repository(work, record):
    git(work, "init")
    commit(work)
    return work


@pytest.fixture
def released(repository):
    """With the .gitignore that the first release wrote."""
    (repository.root / ".gitignore").write_text("/site/\n.DS_Store\n.*.partial\n")
    return repository


@pytest.mark.parametrize("place", ["v71", "content/v71", "."])
def test_git_takes_no_download_that_arrives_later_and_is_never_reported_on(repository, place):
    before = taken(repository)
    put(repository.root / place, KNOWN_BY_NAME)
    assert taken(repository) == before
    repository.run("check")


@pytest.mark.parametrize("in_git", [True, False], ids=["in a repository", "before git init"])
def test_a_run_tells_renamed_downloads_from_own_files_and_only_reads_them(work, download, in_git):
    if in_git:
        git(work, "init")
    put(work.root / "v71", KNOWN_BY_NAME | KNOWN_BY_CONTENT)
    put(work.root, OWN)
    shutil.make_archive(work.root / "v71" / "zipped", "zip", download)
    shutil.make_archive(work.root / "v71" / "tarred", "gztar", download)
    with zipfile.ZipFile(work.root / "content" / "slides.zip", "w") as slides:
        slides.writestr("one.txt", "Mine.")
    files = Workplace(work.root / "v71").files()
    work.run("batch", download, "--name", "results")
    git(work, "init")
    assert {*OWN, "content/slides.zip", "content/records/results.json"} <= taken(work)
    assert [name for name in taken(work) if name.startswith("v71/")] == ["v71/README.md"]
    assert Workplace(work.root / "v71").files() == files
    work.run("check")


def test_the_rules_do_not_change_again_even_where_the_downloads_are_gone(repository, download):
    put(repository.root, OWN)
    for _ in range(40):
        (game(repository.root / "many") / "status.json").write_text("{}")
    repository.run("batch", download)
    commit(repository)
    shutil.rmtree(repository.root / "many")
    repository.run("batch", download)
    assert git(repository, "status", "--porcelain") == ""


def test_an_own_file_that_becomes_a_run_config_is_ignored_again(repository, download):
    for text, is_ignored in (("{}", False), (RUN_CONFIG, True)):
        put(repository.root, {"run/config.json": text})
        repository.run("batch", download)
        assert ("run/" not in git(repository, "status", "--porcelain")) == is_ignored


def test_what_a_person_chose_to_ignore_stays_ignored(work, download):
    git(work, "init")
    put(
        work.root,
        {".gitignore": "config.json\n", "reports/.gitignore": "/old/\nreplay/\n", ".git/info/exclude": "index.json"},
    )
    put(
        work.root / "reports",
        dict.fromkeys(("config.json", "old/results.json", "replay/a.json", "index.json", "metrics.json"), "{}"),
    )
    work.run("batch", download, "--archive", "reports", "--name", "daily")
    assert {name for name in taken(work) if name.endswith(".json")} == {
        "reports/metrics.json",
        "reports/content/records/daily.json",
    }


@pytest.mark.parametrize("command", ["init", "batch"])
def test_an_archive_of_the_first_release_gets_the_rules(released, download, command):
    put(released.root / "v71", KNOWN_BY_NAME)
    assert "v71/local/config.json:1: holds a run's seat tokens, and git does not" in released.run("check", status=1).out
    released.run(command, *[download] * (command == "batch"))
    assert not [name for name in taken(released) if "v71" in name]
    released.run("check")


def test_fetch_adds_the_rules_before_it_downloads_into_an_archive(released, recordings):
    with Observatory() as platform:
        platform.add_request("xreq_1", recordings / "ab-base", 2)
        released.run("fetch", "--xreq", "xreq_1", "--server", platform.url, "--out", "v71", env=platform.env)
    assert len(list(released.root.glob("v71/*/episode.json"))) == 2
    assert not [name for name in taken(released) if "v71" in name]


def test_check_fails_on_each_tracked_log_run_config_and_user_id(released):
    put(released.root / "v71", KNOWN_BY_NAME)
    put(released.root, OWN)
    commit(released)
    lines = released.run("check", status=1).out.splitlines()
    assert {line.split(":")[1].removeprefix(" v71/") for line in lines if "git tracks it" in line} == {
        name
        for name in KNOWN_BY_NAME
        if name.endswith((".log", ".gz", ".txt", ".zip", "config.json", "episode.json", ".bin", "receipt"))
    }


@pytest.mark.parametrize("theirs", [b"*.pyc", b"\xef\xbb\xbf# caf\xe9\r\n*.pyc\r\n"])
def test_an_existing_gitignore_is_added_to_once_and_keeps_every_line(work, theirs):
    git(work, "init")
    rules = work.root / ".gitignore"
    rules.write_bytes(theirs)
    work.run("init")
    append(rules, "!kept.log\n")
    first = rules.read_bytes()
    work.run("init")
    assert (rules.read_bytes(), first.startswith(theirs)) == (first, True)
    put(work.root, {"site/index.html": "", "a.pyc": "", "kept.log": "", "other.log": ""})
    assert taken(work) & {"site/index.html", "a.pyc", "kept.log", "other.log"} == {"kept.log"}


def odd_download(folder, episodes=3):
    """A download whose first episode has files of no known name."""
    first, *_ = [game(folder, name=f"game-{number:03}") for number in range(episodes)]
    put(first, dict.fromkeys(ODD, "SECRET"))
    return first


@pytest.mark.parametrize("in_git", [True, False], ids=["in a repository", "before git init"])
@pytest.mark.parametrize(("place", "episodes"), [("v71", 40), ("content/v71", 1), (".", 2), ("content", 2)])
def test_all_of_an_episodes_folder_is_private_whatever_its_files_are_called(work, download, in_git, place, episodes):
    if in_git:
        git(work, "init")
    work.run("init")
    odd_download(work.root / place, episodes)
    work.run("batch", download)
    put(work.root, {"plans/README.md": "Mine.", "content/later/page.md": "Mine."})
    git(work, "init")
    assert [name for name in taken(work) if "game-" in name] == []
    assert {"plans/README.md", "content/later/page.md"} <= taken(work)
    work.run("check")


def test_a_download_beside_the_archive_is_private_and_the_project_around_it_is_not(work):
    git(work, "init")
    own = {"bot/main.py": "", "bot/config.json": "{}", "train.log": "loss 0.3", "downloads/README.md": ""}
    put(work.root, own)
    odd_download(work.root / "downloads" / "v71")
    put(work.root / "downloads" / "never reported", KNOWN_BY_NAME | KNOWN_BY_CONTENT)
    work.run("batch", "downloads/v71", "--archive", "reports")
    assert {name for name in taken(work) if name and not name.startswith("reports/")} == own.keys()
    work.run("check", "--archive", "reports")

    put(game(work.root / "later"), {"logs/stderr.txt": "SECRET"})
    said = work.run("check", "--archive", "reports", status=1).out
    assert "logs/stderr.txt:1: holds a part of an episode's folder" in said


def test_files_that_come_to_a_download_later_are_private_too(repository):
    first = odd_download(repository.root / "v71")
    assert "Changed .git/info/exclude" in repository.run("batch", "v71").err
    put(first.parent, {"game-001/unpacked/prompts.txt": "SECRET", "game-999/half-written": "SECRET"})
    assert [name for name in taken(repository) if "v71" in name and "game-" in name] == []


def test_branches_with_different_downloads_merge_without_conflict(repository):
    start = git(repository, "rev-parse", "HEAD").strip()
    for name in ("v71", "v72"):
        git(repository, "switch", "-c", name, start)
        odd_download(repository.root / name)
        repository.run("batch", name, "--name", name)
        commit(repository)
    git(repository, "merge", "v71", "-m", "Merge")
    assert git(repository, "diff", start, "--", ".gitignore") == ""
    assert [name for name in taken(repository) if "game-" in name] == []


def test_a_stray_result_does_not_hide_a_folder_of_the_users_work(repository, download):
    put(repository.root, {"bot/main.py": ""})
    commit(repository)
    put(repository.root / "bot", {"results.json": RESULTS, "logs/stderr.txt": "SECRET", "new.py": ""})
    repository.run("batch", download)
    assert {name for name in taken(repository) if name.startswith("bot/")} == {"bot/main.py", "bot/new.py"}
    repository.run("check")


def test_what_an_earlier_release_ignored_stays_ignored(repository, download):
    rules = repository.root / ".gitignore"
    earlier = "# Downloads that those rules miss, and (with !) your own files that they would catch.\n/v70/*/x.txt\n"
    rules.write_text(rules.read_text().replace("# crewrift-gen: end.", f"{earlier}# crewrift-gen: end."))
    put(repository.root, {"v70/one/x.txt": "SECRET"})
    repository.run("batch", download)
    assert "v70/one/x.txt" not in taken(repository)


def test_the_site_has_nothing_of_an_episodes_folder_and_render_refuses_until_it_is_moved(repository):
    content = repository.root / "content"
    odd_download(content / "v71")
    elsewhere = odd_download(repository.root / "v72")
    (content / "linked").symlink_to(elsewhere / "logs")
    (content / "linked.txt").symlink_to(elsewhere / "notes.md")
    repository.spawn("mkdocs", "build", "--strict")
    files = repository.files()
    assert [path for path, data in files.items() if path.startswith("site/") and b"SECRET" in data] == []

    assert "content/linked.txt, content/linked, content/v71/game-000" in repository.run("render", status=2).err
    assert repository.files() == files
    for name in ("v71", "linked", "linked.txt"):
        (content / name).rename(repository.root / name)
    repository.run("render")


def test_no_exception_is_made_for_a_games_data_or_for_a_programs_output(repository, download):
    names = [".runs/config.json", "metrics.json", "x.zip", *(f"runs/{number}/metrics.json" for number in range(31))]
    put(repository.root, dict.fromkeys(names, "{}") | {"results.json": RESULTS})
    repository.run("batch", download)
    assert taken(repository) & {*names, "results.json"} == set()
