"""Ctrl-C while the game's expander hangs."""

import os
import signal
import subprocess
import time

import pytest

from tests.support.cli import environment
from tests.support.games import game


@pytest.mark.parametrize("command", ["batch", "episode"])
def test_an_interrupt_ends_the_command_and_its_expander(work, tmp_path, command):
    folder, started, program = game(tmp_path / "in"), tmp_path / "pid", tmp_path / "hang"
    (folder / "replay.json").write_bytes(b"CREWRIFT")
    # The pause lets the command finish its imports, within which Python can lose an interrupt.
    program.write_text(
        f"#!/bin/sh\nsleep 2\necho $$ > '{started}.new'\nmv '{started}.new' '{started}'\nexec sleep 50\n"
    )
    program.chmod(0o755)
    run = ["crewrift-gen", command, folder, "--expand-replay", program]
    with subprocess.Popen(
        run,
        cwd=work.root,
        env=environment(),
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
    ) as process:
        while not started.exists() and process.poll() is None:
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        assert b"Aborted" in process.communicate(timeout=30)[1]
    with pytest.raises(ProcessLookupError):
        os.kill(int(started.read_text()), 0)
    assert list(work.root.iterdir()) == []
