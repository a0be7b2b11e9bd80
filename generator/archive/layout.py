"""Where an archive keeps things."""

import difflib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, urljoin

from msgspec import Struct

from generator.archive import git
from generator.archive.settings import Config, read_config
from generator.errors import BadFile, CrewriftError, OtherSite
from generator.files import PARTIAL_FILES, write

NEW = Path(__file__).with_name("scaffold") / "new"
"""What a new archive is made from."""
REPORT_FOLDERS = {"batch": "batches", "ab": "ab"}
"""Within content/, where the pages of each kind of report go."""
RENDERED = ("index.md", *REPORT_FOLDERS.values(), "policies", "report-assets")
"""Within content/, the renderer's part, which git ignores."""
_NAME = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9._-]{0,118}[A-Za-z0-9_-])?")


def is_plain_name(name: str) -> bool:
    """Whether it can be a file's name and part of an address, as it is and on any system."""
    return _NAME.fullmatch(name) is not None and name.lower() not in ("index", "index.md", "index.html", "readme")


def check_name(name: str) -> None:
    if not is_plain_name(name):
        raise CrewriftError(
            f"{name!r} cannot be a report's name. Use up to 120 letters, digits, dots, dashes and underscores, "
            "and not `index`. Any text can be its --title."
        )


class Archive(Struct, frozen=True, dict=True):
    root: Path
    config: Config

    @classmethod
    def at(cls, config_file: Path) -> "Archive":
        return cls(config_file.parent, read_config(config_file))

    @classmethod
    def locate(cls, folder: Path | None) -> "Archive":
        """The named folder, else the nearest one with a mkdocs.yml, else a new one here, not yet on disk."""
        start = Path(os.path.abspath(folder or "."))
        if config_file := _config_file(start) if folder else _nearest_config_file(start):
            return cls.at(config_file)
        return cls(start, read_config(NEW / "mkdocs.yml"))

    @classmethod
    def nearby(cls, folder: Path | None) -> "Archive":
        """For a command that only borrows settings: someone else's site here is no reason to refuse."""
        try:
            return cls.locate(folder)
        except OtherSite:
            return cls(Path.cwd(), read_config(NEW / "mkdocs.yml"))

    @classmethod
    def nearest(cls, path: Path) -> "Archive | None":
        """The archive that `path` lies in, if there is one whose settings load."""
        config_file = _nearest_config_file(Path(os.path.abspath(path)))
        try:
            return cls.at(config_file) if config_file else None
        except CrewriftError:
            return None

    @classmethod
    def open(cls, folder: Path | None) -> "Archive":
        archive = cls.locate(folder)
        if not archive.exists:
            raise CrewriftError(
                f"There is no archive in {archive.root}{'' if folder else ' or above it'}. "
                "Make one with `crewrift-gen batch DIR` or `crewrift-gen init`, or name one with --archive."
            )
        return archive

    @property
    def exists(self) -> bool:
        return _config_file(self.root) is not None

    @cached_property
    def content(self) -> Path:
        return Path(os.path.normpath(self.root / self.config.docs_dir))

    @cached_property
    def site(self) -> Path:
        """Where MkDocs builds the site."""
        return Path(os.path.normpath(self.root / self.config.site_dir))

    @cached_property
    def records(self) -> Path:
        return self.content / "records"

    @cached_property
    def reasons(self) -> Path:
        return self.root / "reasons"

    @property
    def plans(self) -> Path:
        return self.root / "plans"

    @property
    def config_file(self) -> Path:
        return _config_file(self.root) or self.root / "mkdocs.yml"

    @property
    def templates(self) -> Path:
        return self.root / "site_templates"

    @cached_property
    def repository(self) -> Path:
        """The top of the git work tree, which the archive may be a folder of."""
        return next((place for place in (self.root, *self.root.parents) if (place / ".git").exists()), self.root)

    @cached_property
    def _default_branch(self) -> str:
        return git.default_branch(self.root)

    def record_path(self, name: str) -> Path:
        return self.records / f"{name}.json"

    def find_record(self, name: str) -> Path:
        """The record of the report with this name or record path. Any other path of a report gets a hint."""
        records = {path.stem: path for path in self.record_paths()}
        if found := records.get(name) or records.get(Path(name).name.removesuffix(".json")):
            return found
        in_path = [part for part in (Path(name).stem, *reversed(Path(name).parts)) if part in records][:1]
        near = in_path or [known for known in records if name in known] or difflib.get_close_matches(name, records)
        hint = f"Did you mean {' or '.join(near[:3])}?" if near else "`crewrift-gen list` shows the names."
        raise CrewriftError(f"There is no report {name}. {hint}")

    def record_paths(self) -> list[Path]:
        return _visible(self.records, (".json",))

    def reasons_path(self, name: str) -> Path:
        path, other = self.reasons / f"{name}.yml", self.reasons / f"{name}.yaml"
        if not other.exists():
            return path
        if path.exists():
            raise BadFile(other, f"is for the same report as {path.name}; merge the two files")
        return other

    def reasons_paths(self) -> list[Path]:
        return _visible(self.reasons, (".yml", ".yaml"))

    def plan_paths(self) -> list[Path]:
        """Also those in subfolders, or with a suffix in capitals: `--plan` can name any of them."""
        return sorted(path for path in self.plans.rglob("[!.]*") if path.suffix.lower() in (".yml", ".yaml"))

    def edit_url(self, reasons: Path) -> str | None:
        """As in MkDocs, `edit_uri` is the address for editing the content folder."""
        if not self.config.repo_url:
            return None
        within = Path(os.path.relpath(self.content, self.repository)).as_posix()
        content = self.config.edit_uri or f"edit/{quote(self._default_branch)}/{quote(within)}"
        folder = urljoin(f"{self.config.repo_url.rstrip('/').removesuffix('.git')}/", f"{content.rstrip('/')}/")
        return urljoin(folder, Path(os.path.relpath(reasons, self.content)).as_posix())

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One writer at a time. The system frees the lock when its holder dies."""
        from filelock import FileLock

        cache = self.root / ".cache"
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / "crewrift.lock"):
            writing = cache / "writing"
            if writing.exists():  # the last writer was killed
                self._remove_partial_files()
            writing.touch()
            try:
                write(cache / ".gitignore", b"*\n", durable=False)
                yield
            finally:
                writing.unlink(missing_ok=True)

    def _remove_partial_files(self) -> None:
        trees = self.content, self.reasons, self.templates
        folders = self.root, self.root / ".cache", self.root / "tools", self.repository / ".github" / "workflows"
        left = [path for tree in trees for path in tree.rglob(PARTIAL_FILES)]
        left += [path for folder in folders for path in folder.glob(PARTIAL_FILES)]
        for path in left:
            path.unlink(missing_ok=True)


def _config_file(folder: Path) -> Path | None:
    return next((path for path in (folder / "mkdocs.yml", folder / "mkdocs.yaml") if path.is_file()), None)


def _nearest_config_file(start: Path) -> Path | None:
    return next(filter(None, map(_config_file, (start, *start.parents))), None)


def _visible(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    names = sorted(os.listdir(folder)) if folder.is_dir() else []
    return [folder / name for name in names if name.endswith(suffixes) and not name.startswith(".")]
