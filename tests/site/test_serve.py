"""`mkdocs serve`, which makes a page when it is asked for."""

import re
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
        assert "Napped in the vent." not in preview.get("batches/first/first-game/")
        reasons.write_text(f"{stub}  Napped in the vent.\n")
        preview.wait_for("batches/first/first-game/", "Napped in the vent.")
        visitor = visit()
        assert visitor.search(preview.address, "napped vent")[0] == "batches/first/first-game/"
        assert visitor.search(preview.address, "second-game")[0] == "batches/second/second-game/"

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


def git(work, *arguments):
    work.spawn("git", *arguments, cwd=work.root.parent)


def forgive_error_statuses(visitor):
    visitor.faults[:] = [fault for fault in visitor.faults if "Failed to load resource" not in fault]


def test_an_open_page_follows_a_switch_to_a_branch_without_the_archive_and_back(two_reports, visit):
    work, reasons = two_reports, two_reports.root / "reasons" / "first.yml"
    git(work, "init", "-b", "bare")
    git(work, "commit", "--allow-empty", "-m", "Nothing")
    git(work, "switch", "-c", "reports")
    git(work, "add", work.root.name)
    git(work, "commit", "-m", "Reports")
    git(work, "clean", "-fdX", work.root.name)  # so that the switch removes the very folder that the server runs in
    with mkdocs_serve(work.root) as preview:
        visitor = visit()
        page = visitor.open(f"{preview.address}batches/first/")
        git(work, "switch", "bare")
        assert not work.root.exists()
        page.get_by_text("The site cannot be built").wait_for()
        git(work, "switch", "reports")
        page.get_by_role("heading", name="crewborg:v70 in first").wait_for()
        reasons.write_text("verdict: Saved after the switch.\n")
        page.get_by_text("Saved after the switch.").wait_for()
    forgive_error_statuses(visitor)


def test_a_missing_page_has_a_search_box_and_reloads_when_its_report_returns(two_reports, visit):
    record = two_reports.root / "content" / "records" / "first.json"
    aside = record.rename(two_reports.root / "aside")
    with mkdocs_serve(two_reports.root) as preview:
        visitor = visit()
        assert preview.response("batches/first/").status_code == 404
        found = visitor.search(f"{preview.address}batches/first/", "second-game")
        assert found[0] == f"{preview.address}batches/second/second-game/"
        aside.rename(record)
        visitor.page.get_by_role("heading", name="crewborg:v70 in first").wait_for()
    forgive_error_statuses(visitor)


def test_images_and_own_pages_show_whenever_they_arrive(two_reports):
    root = two_reports.root
    (root / "reasons" / "first.yml").write_text('summary: "![A plot](plots/wins.png)"\n')
    with mkdocs_serve(root) as preview:
        assert "plots/wins.png" in preview.get("batches/first/")
        for content in (b"after its reason", b"after its folder was gone"):
            (root / "plots").mkdir()
            (root / "plots" / "wins.png").write_bytes(content)
            preview.wait_for("batches/first/", b64encode(content).decode())
            shutil.rmtree(root / "plots")
            preview.wait_for("batches/first/", "plots/wins.png")
        for text in ("New here", "Changed here"):
            (root / "content/batches/first/notes.md").write_text(f"# {text}\n")
            preview.wait_for("batches/first/notes/", text)
        (root / "content/batches/second/index.md").write_text("# In its place\n")
        preview.wait_for("batches/second/", "In its place")


def test_whatever_is_broken_the_page_names_its_file_and_line(two_reports, configure):
    root = two_reports.root
    configure("  - Glossary: report-assets/glossary.md\n", "  - batches/first/index.md\n")
    (root / "site_templates" / "batch").mkdir()
    with mkdocs_serve(root) as preview:
        for path, text, said in (
            ("site_templates/batch/page.md.j2", "# Ours\n{% if %}\n", "page.md.j2:2: template error"),
            ("site_templates/batch/page.md.j2", "# Ours\n\n{{ report.nothing }}\n", "page.md.j2:3: template error"),
            ("site_templates/batch/page.md.j2", "{{ 1 // report.title.count('?') }}", "page.md.j2:1: template error"),
            ("site_templates/theme/main.html", "\n{% if %}\n", "main.html:2: template error"),
            ("reasons/first.yml", "title: Fine\nverdcit: Ship.\n", 'first.yml:2: "verdcit" matches no'),
        ):
            (root / path).write_text(text)
            preview.wait_for("batches/first/", said)
            if path.endswith(".j2"):
                assert "Latest reports" in preview.get("")
            (root / path).unlink()
        preview.wait_for("batches/first/", "crewborg:v70 in first")


def test_properdocs_builds_and_serves_the_same_site(two_reports):
    def built(program):
        two_reports.spawn(program, "build", "--strict", "--site-dir", program)
        files = two_reports.files().items()
        return {path.removeprefix(program): data for path, data in files if path.startswith(f"{program}/")}

    def without_generator(files):
        del files["/sitemap.xml.gz"]  # which holds the time of the build
        return {path: re.sub(rb'<meta name="generator"[^>]*>', b"", data) for path, data in files.items()}

    assert without_generator(built("properdocs")) == without_generator(built("mkdocs"))
    with mkdocs_serve(two_reports.root, program="properdocs") as preview:
        (two_reports.root / "reasons" / "first.yml").write_text("verdict: Saved just now.\n")
        preview.wait_for("batches/first/", "Saved just now.")
