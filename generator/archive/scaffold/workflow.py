"""The GitHub Actions workflow, which must install this tool from where the user got it."""

import json
import re
import subprocess
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from generator.archive.layout import NEW, Archive
from generator.errors import Warn, shown
from generator.files import write


def write_workflow(archive: Archive, source: str | None, warn: Warn) -> list[Path]:
    """Write it unless it is there, and return the paths written."""
    path = archive.repository / ".github" / "workflows" / "pages.yml"
    if path.exists():
        if b"crewrift-gen" not in path.read_bytes():
            warn(
                f"{shown(path)} is another workflow, and is left as it is. Rename it and run `init` again to get ours."
            )
        return []
    written = []
    source = _without_login(source or _origin())
    local = Path(url2pathname(urlsplit(source).path) if source.startswith("file:") else source)
    if local.is_file():  # a wheel or a source archive, which the runner can have only if the repository does
        copy = archive.root / "tools" / local.name
        if not copy.exists():
            write(copy, local.read_bytes())
            written.append(copy)
        source = f"./tools/{local.name}"
    elif local.resolve() == archive.root.resolve():
        source = "."
    elif not re.match(r"(git\+)?https?://", source):
        warn(
            f"This tool was installed from {source}, which GitHub's runners cannot reach. Put a public https "
            f"address of it in CREWRIFT_GEN_SOURCE in {path.name}, as in git+https://github.com/OWNER/crewrift-gen."
        )
    text = (NEW / "pages.yml").read_text(encoding="utf-8")
    folder = archive.root.relative_to(archive.repository).as_posix()
    for mark, value in (("@SOURCE@", source), ("@FOLDER@", folder)):
        # Quoted, and with any `${{` broken up, the value is data to both YAML and Actions.
        text = text.replace(mark, json.dumps(value.replace("${{", "$%7B%7B"), ensure_ascii=False))
    write(path, text.encode())
    return [*written, path]


def _origin() -> str:
    """What pip recorded. A local checkout is followed to its own origin."""
    recorded = json.loads(distribution("crewrift-gen").read_text("direct_url.json") or "{}")
    url: str = recorded.get("url", "<an unknown place>")  # nothing that pip could take for the name of a package
    commit = recorded.get("vcs_info", {}).get("commit_id")
    folder = Path(url2pathname(urlsplit(url).path))
    if url.startswith("file:") and folder.is_dir() and not _git(folder, "rev-parse", "--show-prefix"):
        remote = re.sub(r"^([\w.-]+@[\w.-]+):", r"ssh://\1/", _git(folder, "remote", "get-url", "origin"))
        if re.match(r"(https?|ssh)://", remote):
            url, commit = remote, commit or _git(folder, "rev-parse", "HEAD")
    url = re.sub(r"^ssh://git@github\.com/", "https://github.com/", url)  # a runner has no key
    within = f"#subdirectory={recorded['subdirectory']}" if "subdirectory" in recorded else ""
    return (f"git+{_without_login(url)}@{commit}" if commit else url) + within


def _git(folder: Path, *args: str) -> str:
    try:
        return subprocess.run(["git", "-C", folder, *args], capture_output=True, text=True, check=False).stdout.strip()
    except OSError:
        return ""


def _without_login(url: str) -> str:
    """A token in an address must not be committed."""
    return re.sub(r"\?[^#]*", "", re.sub(r"://(?!git@)[^/]*@", "://", url)) if "://" in url else url
