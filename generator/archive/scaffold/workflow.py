"""The GitHub Actions workflow, which must install this tool from where the user got it."""

import json
import re
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from generator.archive import git
from generator.archive.layout import NEW, Archive
from generator.errors import Warn, shown
from generator.files import read_text, write

_SOURCE_SETTING = re.compile(r"(?<=CREWRIFT_GEN_SOURCE: )[^\r\n]*")


def write_workflow(archive: Archive, source: str | None, warn: Warn) -> list[Path]:
    """Write the workflow unless it is there, in which case only a given `source` changes. Returns the paths written."""
    path = archive.repository / ".github" / "workflows" / "pages.yml"
    existing = read_text(path, "utf-8") if path.exists() else None
    if existing is None:
        folder = archive.root.relative_to(archive.repository).as_posix()
        text = (NEW / "pages.yml").read_text(encoding="utf-8").replace("@FOLDER@", _quoted(folder))
        source = source or _origin()
    elif _SOURCE_SETTING.search(existing):
        text = existing
        if "repository.private" not in text:
            warn(
                f"{shown(path)} would publish a private repository's reports on a public site. "
                "Delete it and run `init` again to get one that asks first."
            )
        elif not re.search(r"^concurrency:", text, re.MULTILINE):
            warn(
                f"{shown(path)} lets a slow build of an older commit deploy over a newer one. "
                "Delete it and run `init` again to get one that runs them in turn."
            )
    else:
        if source or "crewrift-gen" not in existing:
            warn(f"{shown(path)} is another workflow, and is left as it is. Rename it and run `init` again for ours.")
        return []
    if not source:
        return []
    installable, copies = _for_the_runner(archive, _without_login(source), warn)
    text = _SOURCE_SETTING.sub(lambda _: _quoted(installable), text)
    if text == existing:
        return copies
    write(path, text.encode())
    return [*copies, path]


def _for_the_runner(archive: Archive, source: str, warn: Warn) -> tuple[str, list[Path]]:
    """What GitHub's runner should give to pip, and any file that was copied into the archive for it."""
    local = Path(url2pathname(urlsplit(source).path) if source.startswith("file:") else source)
    if local.is_file():  # a wheel or a source archive, which the runner can have only if the repository does
        copy = archive.root / "tools" / local.name
        is_current = copy.exists() and copy.read_bytes() == local.read_bytes()
        write(copy, local.read_bytes())
        return f"./tools/{local.name}", [] if is_current else [copy]
    if local.resolve() == archive.root.resolve():
        return ".", []
    if not re.match(r"(git\+)?https?://", source):
        warn(
            f"The workflow installs this tool from {source}, which GitHub's runners cannot reach. Set its "
            "CREWRIFT_GEN_SOURCE to a public address, as with `init --source git+https://github.com/OWNER/crewrift-gen`."
        )
    return source, []


def _quoted(value: str) -> str:
    """Quoted, and with any `${{` broken up, the value is data to both YAML and Actions."""
    return json.dumps(value.replace("${{", "$%7B%7B"), ensure_ascii=False)


def _origin() -> str:
    """What pip recorded. A local checkout is followed to its own origin."""
    recorded = json.loads(distribution("crewrift-gen").read_text("direct_url.json") or "{}")
    url: str = recorded.get("url", "<an unknown place>")  # nothing that pip could take for the name of a package
    commit = recorded.get("vcs_info", {}).get("commit_id")
    folder = Path(url2pathname(urlsplit(url).path))
    if url.startswith("file:") and folder.is_dir() and not git.ask(folder, "rev-parse", "--show-prefix"):
        remote = re.sub(r"^([\w.-]+@[\w.-]+):", r"ssh://\1/", git.ask(folder, "remote", "get-url", "origin") or "")
        if re.match(r"(https?|ssh)://", remote):
            url, commit = remote, commit or git.ask(folder, "rev-parse", "HEAD")
    url = re.sub(r"^ssh://git@github\.com/", "https://github.com/", url)  # a runner has no key
    within = f"#subdirectory={recorded['subdirectory']}" if "subdirectory" in recorded else ""
    return (f"git+{_without_login(url)}@{commit}" if commit else url) + within


def _without_login(url: str) -> str:
    """A token in an address must not be committed."""
    return re.sub(r"\?[^#]*", "", re.sub(r"://(?!git@)[^/]*@", "://", url)) if "://" in url else url
