"""The whole loop with real git, and the way out to Zensical."""

import shutil

from tests.support.cli import Workplace
from tests.support.serving import static_site

SENTENCE = "Ejected witness #3 with the last task in sight."


def test_a_reason_goes_from_a_branch_to_the_published_site(work, recordings, tmp_path, visit):
    def git(place, *args):
        return place.spawn("git", *args).out

    episodes = shutil.copytree(recordings / "league", tmp_path / "download")
    git(work, "init", "--bare", "-b", "main", tmp_path / "remote.git")
    git(work, "init", "-b", "main")
    git(work, "remote", "add", "origin", tmp_path / "remote.git")
    work.run("init", "--source", "git+https://example.com/crewrift-gen")
    record = work.report("batch", episodes, "--max-pages", 3)
    git(work, "add", "-A")
    git(work, "commit", "-m", "Report on the league")
    work.run("batch", episodes, "--max-pages", 3)
    assert git(work, "status", "--porcelain") == ""
    assert not [path for path in git(work, "ls-files").splitlines() if path.endswith(".md")]
    shutil.rmtree(episodes)

    git(work, "switch", "-c", "reasons")
    folder, reasons = record["flagged"][0]["episode_dir"], work.reasons(record)
    stubs, stub = reasons.read_text(), f'"{folder}": |-\n'
    reasons.write_text(stubs.replace(stub, f'"{folder}": {SENTENCE}\n'))
    line = stubs[: stubs.index(stub)].count("\n") + 1
    assert f"{reasons.name}:{line}: the sentence is cut short" in work.run("check", status=1).out
    reasons.write_text(stubs.replace(stub, f"{stub}  {SENTENCE}\n"))
    work.run("check")
    assert git(work, "diff", "--numstat") == f"1\t0\treasons/{reasons.name}\n"
    git(work, "commit", "-am", "Say why")
    git(work, "switch", "main")
    git(work, "merge", "--no-ff", "reasons", "-m", "Merge the reasons")
    git(work, "push", "origin", "main")

    git(work, "clone", tmp_path / "remote.git", tmp_path / "clone")
    clone = Workplace(tmp_path / "clone")
    clone.run("check")
    clone.spawn("mkdocs", "gh-deploy", "--strict")
    assert git(clone, "status", "--porcelain") == ""
    git(work, "clone", "--branch", "gh-pages", tmp_path / "remote.git", tmp_path / "pages" / "reports")

    visitor = visit()
    with static_site(tmp_path / "pages" / "reports") as address:
        first = visitor.search(address, "witness last task sight")[0]
        assert first == f"batches/{record['name']}/{folder}/"
        page = visitor.open(address + first)
        assert SENTENCE in page.inner_text("article")
        assert page.locator("figure.chart svg").count() == 1  # the other two are folded away
        assert page.locator(".map .player").count() == 8


def test_zensical_builds_a_working_site_from_the_rendered_pages(work, recordings, visit):
    title = "<b>August</b> [field] 🎉"
    record = work.report("batch", recordings / "league", "--max-pages", 2, "--name", "league", "--title", title)
    work.run("ab", recordings / "ab-base", recordings / "ab-cand", "--name", "hunt")
    work.run("render")
    work.spawn("zensical", "build", "--strict")
    assert list((work.root / "site").rglob("*.py*")) == []
    visitor, folder = visit(), record["flagged"][0]["episode_dir"]
    with static_site(work.root / "site") as address:
        page = visitor.open(address)
        page.get_by_role("navigation", name="Sections").get_by_role("link", name="Batches").click()
        page.get_by_role("link", name=title).click()
        assert page.inner_text("h1") == title
        assert "won 34 of 75 as crew" in page.inner_text("article")
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 253, 244)"
        for path in ("batches/league/", f"batches/league/{folder}/", "policies/crewborg/"):
            assert visitor.open(address + path).locator("figure.chart svg").count() >= 1, path
        visitor.open(address + "ab/hunt/")
        assert visitor.unfold("Seat by seat, in both arms").locator("figure.chart svg").count() >= 1
        page.keyboard.press("/")
        page.keyboard.type(folder[-8:])
        page.locator(f"a[href*='{folder}']").first.wait_for()
