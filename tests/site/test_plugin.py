"""`mkdocs build` and `mkdocs serve`, and the templates that an archive overrides."""

import pytest

from tests.support.games import game
from tests.support.serving import mkdocs_serve


@pytest.fixture
def two_reports(work):
    for name in ("first", "second"):
        game(work.root.parent / name, kills={0: 0}, imposters=(0, 7), name=f"{name}-game")
        work.run("batch", work.root.parent / name, "--name", name)
    return work


def test_a_saved_reason_shows_under_serve_and_search_keeps_every_page(two_reports):
    reasons = two_reports.root / "reasons" / "first.yml"
    stub = reasons.read_text()
    with mkdocs_serve(two_reports.root) as preview:
        reasons.write_text(f"{stub}  Stood in the vent.\n")
        preview.wait_for("batches/first/first-game/", "Stood in the vent.")
        index = preview.wait_for("search/search_index.json", "Stood in the vent.")
        assert "batches/second/second-game/" in index
        assert "made no kill" in preview.get("batches/second/second-game/")

        reasons.write_text(f"{stub}  Fine.\ntitle: not: yaml\n")
        assert f"first.yml:{stub.count(chr(10)) + 2}" in preview.wait_for("batches/first/", "shows no reasons")
        reasons.write_text(f"{stub}  Mended.\n")
        preview.wait_for("batches/first/", "Mended.")

        two_reports.run("rm", "second")
        preview.wait_for("batches/", "1 report,")
        assert "second-game" not in preview.get("search/search_index.json")


def test_a_build_stops_at_a_broken_reasons_file_and_names_its_line(two_reports):
    (two_reports.root / "reasons" / "first.yml").write_text("title: Fine\nverdict: not: yaml\n")
    error = two_reports.spawn("mkdocs", "build", status=1).err
    assert "first.yml:2:" in error
    assert "Traceback" not in error


def test_a_build_ignores_stale_pages_on_disk_and_keeps_the_users_own(two_reports):
    root = two_reports.root
    (root / "content" / "records" / "second.json").unlink()  # as after pulling a colleague's `rm`
    (root / "content" / "notes.md").write_text("# Notes\n\nSee [the report](batches/first/index.md).\n")
    (root / "content" / "index.md").write_text("# Our own home\n")
    before = two_reports.files()
    two_reports.spawn("mkdocs", "build", "--strict")
    assert not (root / "site" / "batches" / "second").exists()
    assert "Our own home" in (root / "site" / "index.html").read_text(encoding="utf-8")
    assert "../batches/first/" in (root / "site" / "notes" / "index.html").read_text(encoding="utf-8")
    assert {path: data for path, data in two_reports.files().items() if not path.startswith("site/")} == before


def test_an_archives_own_template_theme_file_and_font_setting_win(two_reports):
    root = two_reports.root
    (root / "site_templates" / "episode").mkdir()
    (root / "site_templates" / "episode/page.md.j2").write_text("# Ours: {{ entry.row.dir }}\n")
    style = root / "site_templates" / "theme" / "assets" / "crewrift" / "style.css"
    style.parent.mkdir(parents=True)
    style.write_text("body { color: teal }")
    (root / "mkdocs.yml").write_text(
        (root / "mkdocs.yml").read_text().replace("hosted_fonts: false", "hosted_fonts: true")
    )
    two_reports.spawn("mkdocs", "build", "--strict")
    page = (root / "site" / "batches" / "first" / "first-game" / "index.html").read_text(encoding="utf-8")
    assert "Ours: first-game" in page
    assert "fonts.googleapis.com" in page
    assert (root / "site" / "assets" / "crewrift" / "style.css").read_text() == "body { color: teal }"

    (root / "site_templates" / "episode/page.md.j2").write_text("# Ours\n{% if %}\n")
    assert "episode/page.md.j2:2: template error" in two_reports.run("render", status=2).err
