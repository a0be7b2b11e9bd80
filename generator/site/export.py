"""A report as one page that needs nothing else: the site's templates, style and scripts, inlined."""

import re
from base64 import b64encode
from html import escape, unescape

from markupsafe import Markup
from msgspec.structs import replace

from generator.archive.records import storage
from generator.archive.records.schema import Record
from generator.archive.settings import Config
from generator.files import readable_json
from generator.rendering import paths
from generator.rendering.prose.links import LinkTarget
from generator.rendering.templates import Templates
from generator.reports.view import Report, render_episode
from generator.site.assets import chart_script
from generator.site.markup import locate, to_html

_ID_OR_ANCHOR = re.compile(r'( id="| href="#)([^"<>]+)(?="[^<>]*>)')
"""Only within a tag, since a chat message can say the same."""
_LINK_TO_FILE = re.compile(r'<a ([^<>]*?)href="(?!#|\w+:)([^"]*)"([^<>]*>)(.*?)</a>', re.DOTALL)
_PLAYER = [f"replay/{name}.js" for name in ("time", "game", "marks", "map", "panel", "lanes", "player")]
_SCRIPTS = ("tables.js", "figures.js", *_PLAYER, "page.js")


def export_page(report: Report, templates: Templates) -> str:
    """The report, followed by the episodes that it shortlists or that its words link to."""
    report = replace(report, single_file=True, edit_url=None)
    entries = [report.entry(row) for row in report.paged]
    links, config = report.prose.links, report.prose.archive.config

    def relink(link: re.Match[str]) -> str:
        """A link to a file of the site. With no address for it here or on the published site, its text stays."""
        before, address, after, text = link.groups()
        found = _address_in_export(links.target(unescape(address)), report, config)
        return f'<a {before}href="{escape(found)}"{after}{text}</a>' if found else text

    def section(page: str, prefix: str) -> Markup:
        text = page.split("\n---\n", 1)[1]
        html = to_html(text)
        # Every episode has the same headings, and an id must be unique.
        ids = {id for attribute, id in _ID_OR_ANCHOR.findall(html) if attribute == ' id="'}
        html = _ID_OR_ANCHOR.sub(lambda found: found[1] + prefix * (found[2] in ids) + found[2], html)
        return Markup(_LINK_TO_FILE.sub(relink, html))

    def asset(name: str) -> str:
        return templates.file(f"theme/assets/crewrift/{name}").read_text(encoding="utf-8-sig")

    def embedded(kind: str, content: bytes) -> Markup:
        return Markup(f"data:{kind};base64,{b64encode(content).decode()}")

    episodes = [
        (entry.stem, section(render_episode(report, "", templates, None, entry, None), f"{entry.stem}-"))
        for entry in entries
    ]
    return templates.render(
        "shared/export.html.j2",
        report=report,
        body=section(templates.page(report.template, "", report=report), ""),
        episodes=episodes,
        style=Markup(asset("style.css") + asset("replay/replay.css")),
        scripts=[
            Markup(re.sub(r"<(?=/script|!--)", r"\\x3C", script, flags=re.I))
            for script in (chart_script(), *map(asset, _SCRIPTS))
        ],
        record=embedded("application/json", storage.encode(report.record)),
        table=embedded("text/csv", report.csv.encode()),
    )


def _address_in_export(target: LinkTarget, report: Report, config: Config) -> str | None:
    """An anchor for the report's own pages, and for any other page its address on the published site, if known."""
    if target.row in report.paged:
        stem = report.entry(target.row).stem
        anchor = f"{stem}-{target.anchor}" if target.anchor else f"episode-{stem}"
        return f"#{anchor}?{target.query}" if target.query else f"#{anchor}"
    if target.path == paths.report_page(report.record.head):
        return f"#{target.anchor or 'top'}"
    if not config.site_url:
        return None
    url = locate(target.path, config.use_directory_urls).url.removeprefix("./")
    return f"{config.site_url.rstrip('/')}/{url}{target.ending}"


def interesting(record: Record) -> bytes:
    """The flagged episodes, in the shape that users' scripts read."""
    items = [
        {"episode_dir": f.episode_dir, "flags": f.flags, "viewer_url": f.viewer_url} for f in record.figures.flagged
    ]
    return readable_json(items)
