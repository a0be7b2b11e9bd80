"""Where each page is, relative to content/."""

import hashlib

from generator.archive.layout import REPORT_FOLDERS, is_plain_name
from generator.archive.records.schema import Head
from generator.model.rows import EpisodeRow
from generator.text import slug

ASSETS = "report-assets"
GLOSSARY = f"{ASSETS}/glossary.md"
POLICIES = "policies/index.md"
CSV = "table.csv"
CSV_OPENINGS = ("\ufeffpolicy,seats,crew_seats,", "\ufeffmetric,role,base,cand,")
"""How each kind of report's CSV begins, which marks it as rendered."""

Pages = dict[str, str]
"""Text by path within content/."""


def report_folder(head: Head) -> str:
    return f"{REPORT_FOLDERS[head.kind]}/{head.name}"


def report_page(head: Head) -> str:
    return f"{report_folder(head)}/index.md"


def changed_by(name: str) -> list[str]:
    """The folders in which writing or removing this report can leave pages that no longer belong."""
    return ["policies", *(f"{folder}/{name}" for folder in REPORT_FOLDERS.values())]


def episode_stem(row: EpisodeRow) -> str:
    return row.dir if row.key == row.dir != CSV and is_plain_name(row.dir) else _made_safe(row.dir, row.key)


def policy_file(name: str) -> str:
    return f"{name if is_plain_name(name) and name == name.lower() else _made_safe(name, name)}.md"


def _made_safe(name: str, unique: str) -> str:
    return f"{slug(name, 80)}-{hashlib.sha256(unique.encode()).hexdigest()[:10]}".lstrip("-")


def stamp(path: str) -> str:
    """Near the top of each rendered file. It names the file, so a copy that a user makes is the user's."""
    return f"crewrift-gen renders {path} and replaces any edit to it"
