"""A new archive's files. Nothing that exists is overwritten."""

from pathlib import Path

from generator.archive.layout import NEW, RENDERED, Archive
from generator.files import write


def create(archive: Archive) -> list[Path]:
    """Write what is missing, and return those paths."""
    files = {
        archive.root / ".gitignore": "/site/\n.DS_Store\n",
        # These rules sit beside what they cover, so that they hold in a repository that has its own at the top.
        archive.content / ".gitignore": "# Rendered from records and reasons.\n"
        + "".join(f"/{name}\n" for name in RENDERED)
        + ".*.partial\n",
        archive.records / ".gitattributes": "*.json linguist-generated=true\n",
        archive.reasons / ".gitignore": "# Left by an interrupted write.\n.*.partial\n",
        archive.templates / "theme" / ".gitkeep": "",
    }
    if not archive.exists:  # last: it is what makes the folder an archive
        files[archive.root / "mkdocs.yml"] = (NEW / "mkdocs.yml").read_text(encoding="utf-8")
    missing = [path for path in files if not path.exists()]
    for path in missing:
        write(path, files[path].encode())
    return missing
