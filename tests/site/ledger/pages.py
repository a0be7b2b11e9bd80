"""Reading the rendered indexes and policies' pages, and games to fill them with."""

import html
import json
import re
from datetime import timedelta

from tests.support.games import RIVALS, START, game


def text_of(work, path):
    """A rendered page's Markdown, with tags and the targets of links left out."""
    return html.unescape(_escaped_text(work, path))


def _escaped_text(work, path):
    page = (work.root / "content" / f"{path}.md").read_text(encoding="utf-8")
    return re.sub(r"<[^>]*>|(?<=\])\([^)]*\)", "", page.replace("<br>", " "))


def rows(work, path, heading="#"):
    """The rows of the first table after a heading, as dictionaries."""
    table = re.search(r"(?:^\|.*\n)+", _escaped_text(work, path).partition(heading)[2], re.MULTILINE)[0]
    names, _, *lines = ([html.unescape(cell.strip()) for cell in line.split("|")[1:-1]] for line in table.splitlines())
    return [dict(zip(names, line, strict=True)) for line in lines]


def log(work, name="crewborg"):
    """The version log, by each row's first cell without its date or remark."""
    return {row["Version"].partition(" *")[0]: row for row in rows(work, f"policies/{name}", "## Versions")}


def chart(work, metric, name="crewborg"):
    """The chart's points for a metric, each with its `version` and `date`."""
    page = (work.root / "content" / "policies" / f"{name}.md").read_text(encoding="utf-8")
    drawing = json.loads(re.search(r"data-chart='([^']*)'", page)[1])
    columns, *lines = drawing["tables"]["rows"]
    points = [dict(zip(columns, line, strict=True)) for line in lines]
    labels, index = drawing["params"]["labels"], drawing["choices"]["metric"].index(metric)
    return [
        point | {"version": labels[point["point"]][0], "date": labels[point["point"]][1]}
        for point in points
        if point["metric"] == index
    ]


def play(into, policy, count, wins=0, day=0, **options):
    """Games as crew, of which the policy wins the first `wins`, so many days after the start."""
    options = {"policies": (policy, *RIVALS), "when": START + timedelta(days=day), **options}
    for number in range(count):
        game(into, winner="crew" if number < wins else "imposter", **options)
    return into
