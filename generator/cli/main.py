"""The `crewrift-gen` entry point."""

import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from generator.cli.console import tell
from generator.errors import CrewriftError
from generator.garbage import whole_process

COMMANDS = [
    "batch",
    "ab",
    "plan",
    "episode",
    "fetch",
    "init",
    "render",
    "check",
    "list",
    "show",
    "query",
    "rm",
    "export",
]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"generator.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (CrewriftError, OSError) as error:
            tell(f"error: {error}")
            ctx.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="crewrift-gen")
def cli() -> None:
    """Reports on Crewrift episodes, as a MkDocs site.

    Start with: crewrift-gen batch DIR && mkdocs serve
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Our matrices are small. NumPy's and SciPy's idle threads would spin on the cores that the workers need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with whole_process():
        cli()
