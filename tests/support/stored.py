"""The archives in tests/fixtures, as users stored them. Never regenerate them: every release must open them."""

import json
import shutil

from tests.support.cli import Workplace
from tests.support.recordings import PROJECT

FIXTURES = PROJECT / "tests" / "fixtures"


def open_fixture(fixture, folder):
    """A copy of the fixture as an archive that has passed `check` and is rendered."""
    work = Workplace(folder / "archive")
    work.run("init", "--source", "git+https://example.com/crewrift-gen")
    shutil.copytree(FIXTURES / fixture, work.root, dirs_exist_ok=True)
    work.run("check")
    work.run("render")
    return work


def stored_record(fixture, name):
    return json.loads((FIXTURES / fixture / "content" / "records" / f"{name}.json").read_bytes())


def within(old, new):
    """Whether `new` has every value of `old`. It may have more keys."""
    if isinstance(old, dict):
        return all(key in new and within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == new


def lost_addresses(fixture, work):
    """The pages that the release which stored the fixture made, and that a build now lacks."""
    work.spawn("mkdocs", "build", "--strict")
    pages = (FIXTURES / f"{fixture}-pages.txt").read_text().split()
    addresses = [page.removesuffix("index.md").replace(".md", "/") for page in pages]
    return [address for address in addresses if not (work.root / "site" / address).exists()]


def changed_files(fixture, work):
    files = [path.relative_to(FIXTURES / fixture) for path in (FIXTURES / fixture).glob("*/**/*.*")]
    return [file for file in files if (work.root / file).read_bytes() != (FIXTURES / fixture / file).read_bytes()]
