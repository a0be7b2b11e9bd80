"""A new archive's files. Nothing that exists is overwritten."""

from collections.abc import Callable
from pathlib import Path

from generator.archive.layout import NEW, RENDERED, Archive
from generator.archive.scaffold.ignoring import update_ignore_rules
from generator.files import write


def create_archive_files(archive: Archive, is_rendered: Callable[[Path], bool]) -> list[Path]:
    """Write what is missing and update the rules for git. Returns the paths written."""

    def holds_own_files(top: Path) -> bool:
        return any(path.is_file() and not is_rendered(path) for path in (top, *top.rglob("[!.]*")))

    # Git must go on seeing what the user already has in the renderer's places, such as a home page.
    ignored = [name for name in RENDERED if not holds_own_files(archive.content / name)]
    files = {
        # These rules sit beside what they cover, so that they hold in a repository that has its own at the top.
        archive.content / ".gitignore": "# Rendered from records and reasons.\n"
        + "".join(f"/{name}\n" for name in ignored)
        + ".*.partial\n",
        archive.records / ".gitattributes": "*.json linguist-generated=true\n"
        "*.positions binary linguist-generated=true\n",
        archive.reasons / ".gitignore": "# Left by an interrupted write.\n.*.partial\n",
    }
    if not any((archive.templates / "theme").glob("*.html")):  # git drops an empty folder, and MkDocs needs this one
        files[archive.templates / "theme" / ".gitkeep"] = ""
    if not archive.exists:  # last: it is what makes the folder an archive
        files[archive.root / "mkdocs.yml"] = (NEW / "mkdocs.yml").read_text(encoding="utf-8")
    written = update_ignore_rules(archive)
    missing = [path for path in files if not path.exists()]
    for path in missing:
        write(path, files[path].encode())
    return written + missing
