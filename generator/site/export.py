"""A report as one page that needs nothing else: the site's templates, style and scripts, inlined."""

import re
from base64 import b64encode
from dataclasses import replace

import markdown
from markupsafe import Markup

from generator.archive.records import storage as record_file
from generator.archive.records.schema import Record
from generator.files import readable_json
from generator.rendering.templates import Templates
from generator.reports.episode import chart_data as game_charts
from generator.reports.view import Report
from generator.site.assets import chart_script

_ID_OR_LINK = re.compile(r'( id="| href="#)([^"]+)')


def export_page(report: Report, templates: Templates) -> str:
    """The report, followed by its shortlisted episodes."""
    report = replace(report, single_file=True, edit_url=None)

    def section(template: str, prefix: str, **values: object) -> Markup:
        text = templates.page(template, "", report=report, game_charts=game_charts, **values).split("\n---\n", 1)[1]
        html = markdown.markdown(text, extensions=["tables", "toc"])
        # Every episode has the same headings, and an id must be unique.
        ids = set(re.findall(r' id="([^"]+)"', html))
        return Markup(_ID_OR_LINK.sub(lambda found: found[1] + prefix * (found[2] in ids) + found[2], html))

    def asset(name: str) -> str:
        return templates.file(f"theme/assets/crewrift/{name}").read_text(encoding="utf-8-sig")

    def embedded(kind: str, content: bytes) -> Markup:
        return Markup(f"data:{kind};base64,{b64encode(content).decode()}")

    episodes = [
        (entry.stem, section("episode/page.md.j2", f"{entry.stem}-", entry=entry, before=None, after=None))
        for entry in report.shortlist
    ]
    return templates.render(
        "shared/export.html.j2",
        report=report,
        body=section(report.template, ""),
        episodes=episodes,
        style=Markup(asset("style.css")),
        scripts=[
            Markup(re.sub(r"<(?=/script|!--)", r"\\x3C", script, flags=re.I))
            for script in (chart_script(), *map(asset, ("tables.js", "figures.js", "page.js")))
        ],
        record=embedded("application/json", record_file.encode(report.record)),
        table=embedded("text/csv", report.csv.encode()),
    )


def interesting(record: Record) -> bytes:
    """The flagged episodes, in the shape that users' scripts read."""
    items = [
        {"episode_dir": f.episode_dir, "flags": f.flags, "viewer_url": f.viewer_url} for f in record.figures.flagged
    ]
    return readable_json(items)
