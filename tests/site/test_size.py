"""What keeps the site small: old reports' fewer pages, compressed records, and the warning from `check`."""

import gzip
import json
from datetime import timedelta

import pytest

from generator.archive.layout import Archive
from generator.site import size
from tests.support.games import START, game
from tests.support.serving import static_site


@pytest.fixture
def old_and_new(work):
    """Two reports of eight games with the same flag. Five are shortlisted, and `old` has words on another."""
    for name, when in (("old", START), ("new", START + timedelta(days=1))):
        for number in range(8):
            game(work.root.parent / name, kills={0: 0}, imposters=(0, 7), when=when, name=f"{name}-{number}")
        record = work.report("batch", work.root.parent / name, "--name", name)
        stubs = work.reasons(record).read_text()
        if name == "old":
            work.shortlisted = {f"old-{number}" for number in range(8) if f'"old-{number}"' in stubs}
            work.annotated, work.dropped, *_ = sorted({f"old-{number}" for number in range(8)} - work.shortlisted)
            work.reasons(record).write_text(f"{stubs}\n{work.annotated}: Hid in the vent.\n")
    return work


def test_old_reports_keep_only_shortlisted_and_annotated_pages(old_and_new, configure, visit):
    work = old_and_new
    configure("# full_reports: 200", "full_reports: 1")
    work.spawn("mkdocs", "build", "--strict")
    work.run("render")
    for folder, pattern in (("site", "*-?"), ("content", "*-?.md")):
        old, new = ({page.stem for page in work.root.glob(f"{folder}/batches/{n}/{pattern}")} for n in ("old", "new"))
        assert (old, len(new)) == ({*work.shortlisted, work.annotated}, 8)
    with static_site(work.root / "site") as address:
        assert visit().search(address, work.dropped)[0] == f"batches/old/#episode-{work.dropped}"


def test_check_names_the_setting_when_the_site_nears_the_limit(old_and_new, configure, monkeypatch):
    assert "full_reports" not in old_and_new.run("check").out
    estimate = size.estimated_bytes(Archive.open(old_and_new.root))
    monkeypatch.setattr(size, "HOSTED_BYTES", estimate / 0.81)
    assert "Set extra.crewrift.full_reports" in old_and_new.run("check").out
    configure("# full_reports: 200", "full_reports: 0")
    assert "GitHub Pages" not in old_and_new.run("check").out


def test_a_report_takes_about_as_much_of_the_site_as_check_estimates(work, recordings):
    work.run("batch", recordings / "league", "--name", "league")
    work.spawn("mkdocs", "build", "--strict")
    files = [path for path in work.root.glob("site/**/*") if path.is_file()]
    built = sum(path.stat().st_size for path in files if {"league", "records", "search"} & set(path.parts[-3:]))
    assert size.estimated_bytes(Archive.open(work.root)) == pytest.approx(built, rel=0.2)


def test_the_site_has_a_records_public_keys_at_its_address_and_all_of_it_compressed(two_reports):
    two_reports.spawn("mkdocs", "build", "--strict")
    stored, published = (two_reports.root / folder / "records" / "first.json" for folder in ("content", "site"))
    assert gzip.decompress(published.with_suffix(".json.gz").read_bytes()) == stored.read_bytes()
    whole, figures = json.loads(stored.read_bytes()), json.loads(published.read_bytes())
    for key in ("format", "kind", "name", "subject", "episodes", "findings", "matchups"):
        assert figures[key] == whole[key]
    assert [item["draft"] for item in figures["flagged"]] == [item["draft"] for item in whole["flagged"]]
    own, published_own = (record["policies"]["crewborg:v70"]["imposter"] for record in (whole, figures))
    assert published_own["wins"] == own["wins"]
    assert published_own["metrics"]["win_rate"] == {key: own["metrics"]["win_rate"][key] for key in ("value", "ci")}
    assert "tables" in whole.keys() - figures.keys()


def test_the_site_has_no_file_of_the_theme_that_no_page_loads(two_reports, configure):
    def assets():
        two_reports.spawn("mkdocs", "build", "--strict")
        return [path.name for path in (two_reports.root / "site" / "assets").rglob("*")]

    assert [name for name in assets() if name.endswith(".map") or name.startswith("lunr")] == []
    configure("  - crewrift\n", "  - crewrift\n  - search\n")
    assert "lunr" in assets()


def test_converting_pages_holds_on_to_no_memory(work):
    """A converter that kept each page's syntax tree would grow by over 100 MB here, and with every save in `serve`."""
    program = """
import resource, sys
from generator.site.markup import to_html
page = "| a | b |\\n|---|--:|\\n" + "| *one* | [two](two.md) |\\n" * 1000
peaks = []
for _ in range(100):
    to_html(page)
    peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
print(peaks[-1] - peaks[5])"""
    assert float(work.spawn("python", "-c", program).out) < 10
