"""`mkdocs serve`, which makes a page when it is asked for."""

import shutil
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.serving import mkdocs_serve


def copy_report(work, name, copies):
    records = work.root / "content" / "records"
    for number in range(copies):
        shutil.copy(records / f"{name}.json", records / f"copy-{number}.json")


def test_a_saved_reason_shows_on_its_page_and_in_search(two_reports, visit):
    reasons = two_reports.root / "reasons" / "first.yml"
    stub = reasons.read_text()
    with mkdocs_serve(two_reports.root) as preview:
        assert "Stood in the vent." not in preview.get("batches/first/first-game/")
        reasons.write_text(f"{stub}  Stood in the vent.\n")
        preview.wait_for("batches/first/first-game/", "Stood in the vent.")
        visitor = visit()
        assert visitor.search(preview.address, "stood vent")[0] == "batches/first/first-game/"
        assert visitor.search(preview.address, "second-game")[0] == "batches/second/second-game/"
        visitor.page.close()

        reasons.write_text(f"{stub}  Fine.\ntitle: not: yaml\n")
        preview.wait_for("batches/first/", f"first.yml:{stub.count(chr(10)) + 2}")
        assert "first.yml:" in preview.get("batches/first/a-page-that-only-a-reason-gave/")
        reasons.write_text(f"{stub}  Mended.\n")
        preview.wait_for("batches/first/", "Mended.")


def test_it_serves_what_a_build_writes_and_nothing_else(two_reports, configure, tmp_path):
    configure("site_url: https://example.com/reports/\n")
    copy_report(two_reports, "first", 8)  # enough for search to start worker processes
    (two_reports.root / "content" / "private.log").write_text("secret")
    two_reports.spawn("mkdocs", "build", "--strict")
    site = {path.removeprefix("site/"): data for path, data in two_reports.files().items() if path.startswith("site/")}
    ours = [path for path in site if not path.startswith(("assets/", "sitemap", "404"))]
    with mkdocs_serve(two_reports.root, under="reports/", env={"XDG_CACHE_HOME": str(tmp_path / "empty")}) as preview:
        for path in sorted(ours, key=lambda path: "search" not in path):
            served = preview.response(path.removesuffix("index.html")).content
            served = served.replace(preview.address.encode(), b"https://example.com/reports/")
            assert served.startswith(site[path].split(b"</body>")[0]), path  # its reload script comes next
        for path in ("batches/first/no-game/", "batches/third/", "records/third.json", "private.log", "ab/first/"):
            assert preview.response(path).status_code == 404, path


def test_an_address_without_its_last_slash_is_redirected(two_reports):
    with mkdocs_serve(two_reports.root) as preview:
        for path in ("batches/first", "batches/second/second-game", "policies"):
            assert preview.response(path).headers["location"] == f"/{path}/"


def test_pages_in_a_new_folder_and_a_broken_template_show_without_a_restart(two_reports):
    root = two_reports.root
    with mkdocs_serve(root, "--dirty") as preview:
        assert preview.response("batches/first/").status_code == 200
        (root / "content" / "notes").mkdir()
        (root / "content" / "notes" / "may.md").write_text("# May\n\n[The game](../batches/first/first-game.md)\n")
        preview.wait_for("notes/may/", 'href="../../batches/first/first-game/"')

        (root / "site_templates" / "batch").mkdir()
        (root / "site_templates" / "batch" / "page.md.j2").write_text("# Ours\n{% if %}\n")
        preview.wait_for("batches/first/", "page.md.j2:2: template error")
        (root / "site_templates" / "batch" / "page.md.j2").write_text("# Our own page\n")
        preview.wait_for("batches/first/", "Our own page")
        assert "Traceback" not in preview.log()


def test_a_changed_image_outside_the_watched_folders_shows(two_reports):
    reasons, image = two_reports.root / "reasons" / "first.yml", two_reports.root / "plot.png"
    reasons.write_text(f'summary: "![A plot](plot.png)"\n{reasons.read_text()}')
    image.write_bytes(b"one")
    with mkdocs_serve(two_reports.root) as preview:
        assert b64encode(b"one").decode() in preview.get("batches/first/")
        image.write_bytes(b"another")
        preview.wait_for("batches/first/", b64encode(b"another").decode())


def test_removing_reports_while_pages_are_asked_for_breaks_nothing(two_reports):
    copy_report(two_reports, "second", 12)
    two_reports.run("render")
    with mkdocs_serve(two_reports.root) as preview, ThreadPoolExecutor(1) as pool:
        removals = [pool.submit(two_reports.spawn, "crewrift-gen", "rm", f"copy-{number}") for number in range(4)]
        while not removals[-1].done():
            for path in ("", "policies/crewborg/", "batches/first/", "report-assets/search/contents.js"):
                assert preview.response(path).status_code == 200, path
            assert preview.response("batches/copy-2/").status_code in (200, 404)
        preview.wait_for("batches/", "10 reports")
        assert preview.response("batches/copy-2/").status_code == 404
        assert "Traceback" not in preview.log()


@pytest.mark.parametrize("option", ["--no-livereload", "--watch-theme"])
def test_it_serves_every_page_under_its_options(two_reports, option):
    with mkdocs_serve(two_reports.root, option) as preview:
        assert "second-game" in preview.get("batches/second/second-game/")
