"""Reading in worker processes: the same report under every start method, and nothing left behind."""

import contextlib
import json
import multiprocessing
import os
import pty
import signal
import subprocess
import time

import pytest

from generator import workers
from generator.sources import loading
from generator.workers import cores, in_processes
from tests.support.cli import environment
from tests.support.games import game
from tests.support.processes import command_line

START_METHODS = multiprocessing.get_all_start_methods()


@pytest.mark.parametrize("start_method", START_METHODS)
def test_workers_give_the_same_report_and_end_quietly_in_a_terminal(
    work, recordings, tmp_path, monkeypatch, start_method
):
    monkeypatch.setattr(loading, "CHUNK_WORK", float("inf"))
    expected = work.report("batch", recordings / "faults", "--archive", tmp_path / "alone")
    screen, terminal = pty.openpty()
    run = [*command_line(start_method), "batch", recordings / "faults", "--json", tmp_path / "told.json"]
    with subprocess.Popen(run, cwd=work.root, env=environment(), stdout=subprocess.DEVNULL, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        with open(screen, "rb", buffering=0) as stream, contextlib.suppress(OSError):
            while more := stream.read(1000):  # until the last process has let go of the terminal
                shown += more
    assert process.returncode == 0, shown
    assert not any(word in shown for word in (b"leaked", b"Warning", b"Traceback"))
    assert json.loads((tmp_path / "told.json").read_text()) == expected


def test_a_folder_whose_name_is_not_utf_8_passes_through_workers(work, tmp_path):
    for name in ("plain", os.fsdecode(b"caf\xe9")):
        try:
            game(tmp_path / "in" / name)
        except OSError:
            pytest.skip("this file system takes only UTF-8 names")
    work.spawn(*command_line("spawn"), "batch", tmp_path / "in", "--json", tmp_path / "told.json")
    assert json.loads((tmp_path / "told.json").read_text())["episodes"]["clean"] == 2


@contextlib.contextmanager
def hanging(work, tmp_path, run):
    """A command whose expanders hang, once they all have started; and the folder of their process ids."""
    started, program = tmp_path / "started", tmp_path / "hang"
    started.mkdir()
    for _ in range(6 if "batch" in run else 1):
        (game(tmp_path / "in") / "replay.json").write_bytes(b"CREWRIFT")
    # The pause lets the command finish its imports, within which Python can lose an interrupt.
    program.write_text(f"#!/bin/sh\nsleep 2\ntouch '{started}'/$$\nexec sleep 50\n")
    program.chmod(0o755)
    with subprocess.Popen(
        [*run, tmp_path / "in" if "batch" in run else next((tmp_path / "in").iterdir()), "--expand-replay", program],
        cwd=work.root,
        env=environment(),
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
    ) as process:
        while len(os.listdir(started)) < (min(6, cores()) if "batch" in run else 1) and process.poll() is None:
            time.sleep(0.02)
        yield process
    for pid in os.listdir(started):
        with pytest.raises(ProcessLookupError):
            os.kill(int(pid), 0)
    assert list(work.root.iterdir()) == []


@pytest.mark.parametrize(
    "run",
    [["crewrift-gen", "episode"], *([*command_line(method), "batch"] for method in START_METHODS)],
    ids=["episode", *START_METHODS],
)
def test_an_interrupt_ends_the_command_its_workers_and_their_expanders(work, tmp_path, run):
    with hanging(work, tmp_path, run) as process:
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        # Workers share the pipe, so it ends only when they all have.
        assert process.communicate(timeout=30)[1].strip() == b"Aborted!"


def test_the_workers_of_a_killed_command_end_with_their_expanders(work, tmp_path):
    with hanging(work, tmp_path, [*command_line("fork"), "batch"]) as process:
        process.kill()
        assert process.communicate(timeout=30)[1] == b""


def test_work_starts_before_the_last_job_is_given(tmp_path):
    def jobs():
        yield from (tmp_path / f"first-{number}" for number in range(cores()))
        deadline = time.monotonic() + 60
        while not (tmp_path / "first-0").exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        yield tmp_path / "first-0" / "within"  # which cannot be made unless that one has been

    with in_processes(os.mkdir, jobs()) as results:
        assert list(results) == [None] * (cores() + 1)


def start_and_wait_for(job):
    """Notes in a folder that this job has started, and waits until `wanted` have. Returns how many have."""
    marker, wanted = job
    marker.touch()
    return wait_for_files(marker.parent, wanted)


def wait_for_files(folder, wanted):
    deadline = time.monotonic() + 60
    while len(os.listdir(folder)) < wanted and time.monotonic() < deadline:
        time.sleep(0.01)
    return len(os.listdir(folder))


def test_a_core_is_left_to_the_caller_until_it_waits_for_results(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "cores", lambda: 3)
    with in_processes(start_and_wait_for, [(tmp_path / str(number), 3) for number in range(3)]) as results:
        wait_for_files(tmp_path, 2)
        time.sleep(0.2)  # in which the third would start, if it could
        assert len(os.listdir(tmp_path)) == 2
        assert list(results) == [3, 3, 3]


def test_a_missing_second_arm_is_refused_cleanly_while_workers_read_the_first(work, recordings, tmp_path):
    run = [*command_line("fork"), "ab", recordings / "ab-base", tmp_path / "mistyped"]
    done = subprocess.run(run, cwd=work.root, env=environment(), capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert "mistyped does not exist" in done.stderr
    assert list(work.root.iterdir()) == []
