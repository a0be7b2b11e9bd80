"""Runs the commands that users type, in a folder of their own."""

import contextlib
import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

from generator.cli.main import cli

BIN = Path(sys.executable).parent


@dataclass
class Done:
    status: int
    out: str
    err: str


class Workplace:
    def __init__(self, root):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)

    def run(self, *args, status=0, env=None):
        """`crewrift-gen ARGS` in this process, which saves the start-up. `status=None` accepts any."""
        with contextlib.chdir(self.root):
            result = CliRunner().invoke(cli, [str(arg) for arg in args], env=env, catch_exceptions=False)
        assert status in (None, result.exit_code), result.output
        return Done(result.exit_code, result.stdout, result.stderr)

    def spawn(self, program, *args, status=0, env=None, cwd=None, **options):
        """A real process: crewrift-gen, mkdocs, zensical or git."""
        done = subprocess.run(
            [program, *map(str, args)],
            cwd=cwd or self.root,
            env=environment(env),
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            **options,
        )
        assert status in (None, done.returncode), done.stdout + done.stderr
        return Done(done.returncode, done.stdout, done.stderr)

    def report(self, *args, **options):
        """Run `batch` or `ab`, and return what `--json` wrote."""
        target = self.root.parent / f"{self.root.name}.json"
        self.last = self.run(*args, "--json", target, **options)
        return json.loads(target.read_text(encoding="utf-8"))

    def query(self, sql, *args):
        """The rows of `query`, as dictionaries."""
        return json.loads(self.run("query", sql, "--format", "json", *args).out)

    def folder(self, record):
        return self.root / "content" / {"batch": "batches", "ab": "ab"}[record["kind"]] / record["name"]

    def page(self, record, name="index"):
        """A rendered page's Markdown, without the tags that only tell a table how to sort."""
        text = (self.folder(record) / f"{name}.md").read_text(encoding="utf-8")
        return re.sub(r'<data value="[^"]*">(.*?)</data>', r"\1", text)

    def reasons(self, record):
        return self.root / "reasons" / f"{record['name']}.yml"

    def files(self):
        """Every file's bytes, outside git's and the cache's folders."""
        paths = (path for path in self.root.rglob("*") if path.is_file())
        return {str(p.relative_to(self.root)): p.read_bytes() for p in paths if not {".git", ".cache"} & set(p.parts)}


def environment(extra=None):
    return {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "NO_MKDOCS_2_WARNING": "1", **(extra or {})}
