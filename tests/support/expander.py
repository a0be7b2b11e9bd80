"""A stand-in for the game's `expand_replay`. It plays back recorded output, and is run as a program."""

import hashlib
import json
import os
import re
import shlex
import sys
import time
from pathlib import Path


class StandIn:
    """An executable `expand_replay` in `folder`, which knows the replays that it has been taught."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True)
        self.program = self.folder / "expand_replay"
        command = shlex.join([sys.executable, "-IS", __file__, str(self.folder)])
        self.program.write_text(f'#!/bin/sh\n{command} "$@"\n')  # not exec: users' programs are often wrappers too
        self.program.chmod(0o755)

    def teach(self, replay, events=b"", exit_status=0, stderr="", company=1):
        """`company` is how many runs must have started before this one answers."""
        key = _key(replay)
        (self.folder / f"{key}.jsonl").write_bytes(events)
        answer = {"exit_status": exit_status, "stderr": stderr, "company": company}
        (self.folder / f"{key}.json").write_text(json.dumps(answer))

    def take_events(self, episode, **answer):
        """Swap the episode's events.jsonl for a replay that expands to it."""
        (episode / "replay.json").write_bytes(b"CREWRIFT" + os.fsencode(episode))
        self.teach(episode / "replay.json", (episode / "events.jsonl").read_bytes(), **answer)
        (episode / "events.jsonl").unlink()
        return episode

    def learn_example(self, example):
        """From a folder of expander-examples/."""
        status = json.loads((example / "status.json").read_text())
        self.teach(example / "replay.json", (example / "events.jsonl").read_bytes(), **status)

    @property
    def runs(self):
        """The process id of each run so far."""
        return [int(path.stem) for path in self.folder.glob("*.run")]


def _key(replay):
    return hashlib.sha256(Path(replay).read_bytes()).hexdigest()


def _play_back(folder, arguments):
    *options, replay = arguments
    assert options in (["--format", "jsonl"], ["--format", "jsonl", "--snapshot-every", "12"])
    (folder / f"{os.getpid()}.run").touch()
    key = _key(replay)
    answer = json.loads((folder / f"{key}.json").read_text())
    give_up = time.monotonic() + 60
    while len(list(folder.glob("*.run"))) < answer["company"] and time.monotonic() < give_up:
        time.sleep(0.01)
    lines = (folder / f"{key}.jsonl").read_bytes().splitlines(keepends=True)
    if "--snapshot-every" not in options:
        lines = [line for line in lines if not re.search(rb'"key": ?"(player|body)_(state|visible_interval)"', line)]
    sys.stdout.buffer.writelines(lines)
    sys.stderr.write(answer["stderr"])
    return answer["exit_status"]


if __name__ == "__main__":
    sys.exit(_play_back(Path(sys.argv[1]), sys.argv[2:]))
