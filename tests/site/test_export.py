"""One file to send."""

import json
from base64 import b64decode


def test_an_exported_batch_draws_from_a_file_with_the_network_off(work, recordings, visit):
    record = work.report("batch", recordings / "league", "--max-pages", 3, "--out", "out/my report.html")
    page = visit(offline=True).open((work.root / "out" / "my report.html").as_uri())
    assert "won 34 of 75 as crew" in page.inner_text("article")
    assert page.locator("section input[type=range]").count() == 3
    links = page.eval_on_selector_all("a[href]", "all => all.map(a => a.getAttribute('href'))")
    anchors = page.eval_on_selector_all("[id]", "all => all.map(e => '#' + e.id)")
    inside = [link.partition("?")[0] for link in links if not link.startswith(("https:", "data:"))]
    assert [link for link in inside if link not in anchors] == []
    embedded = page.get_by_role("link", name="record", exact=True).get_attribute("href")
    assert json.loads(b64decode(embedded.partition(",")[2])) == record

    interesting = json.loads((work.root / "out" / "my report.interesting.json").read_text())
    assert interesting == [
        {key: item[key] for key in ("episode_dir", "flags", "viewer_url")} for item in record["flagged"]
    ]


def test_export_writes_what_out_wrote_from_the_archive_alone(work, recordings):
    arms = recordings / "ab-base", recordings / "ab-cand"
    work.run("ab", *arms, "--name", "hunt", "--verdict", "Ship it.", "--no-events", "--out", "first.html")
    work.run("export", "hunt", "--out", "second.html")
    assert (work.root / "first.html").read_bytes() == (work.root / "second.html").read_bytes()
    assert "Ship it." in (work.root / "second.html").read_text(encoding="utf-8")
    assert not (work.root / "second.interesting.json").exists()
    assert "Did you mean hunt?" in work.run("export", "hnut", "--out", "third.html", status=2).err
