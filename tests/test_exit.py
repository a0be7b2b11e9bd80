"""A command's process ends without Python's own teardown, and loses nothing by that."""

import subprocess
import sys

import pytest

from tests.support.cli import environment


@pytest.mark.parametrize(("argument", "status"), [("--help", 0), ("mistyped", 2)])
def test_exit_handlers_run_and_buffered_output_arrives_with_the_status(argument, status):
    script = "import atexit; atexit.register(print, 'Last words', end='')\nfrom generator.cli.main import main\nmain()"
    env = environment({"PYTHONUNBUFFERED": ""})
    done = subprocess.run([sys.executable, "-c", script, argument], env=env, capture_output=True, text=True)
    assert (done.returncode, done.stdout[-10:]) == (status, "Last words")
