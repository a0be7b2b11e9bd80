"""Follows docs/tutorial.md, and checks that each command prints what the page shows. `make snapshots` rewrites it."""

import os
import re

import yaml

from tests.support.recordings import PROJECT

TUTORIAL = PROJECT / "docs" / "tutorial.md"
STEP = re.compile(r"<!-- write (?P<path>\S+) -->\n```\w+\n(?P<text>.*?)```|```console\n(?P<session>.*?)```", re.DOTALL)


def test_the_tutorial_shows_real_output(work):
    def follow(step):
        if step["path"]:
            proposed, kept = (yaml.safe_load(text) for text in ((work.root / step["path"]).read_text(), step["text"]))
            assert all(kept[key] == proposed[key] for key in ("primary", "guards", "mechanism"))  # none is hand-picked
            (work.root / step["path"]).write_text(step["text"], encoding="utf-8")
            return step[0]
        commands = re.findall(r"^\$ (.*)", step["session"], re.MULTILINE)
        printed = [
            work.spawn("bash", "-o", "pipefail", "-c", line, env={"CLONE": str(PROJECT)}).out for line in commands
        ]
        return "```console\n" + "".join(f"$ {line}\n{out}" for line, out in zip(commands, printed, strict=True)) + "```"

    page = TUTORIAL.read_text(encoding="utf-8")
    followed = STEP.sub(follow, page)
    if os.environ.get("UPDATE_SNAPSHOTS"):
        TUTORIAL.write_text(page := followed, encoding="utf-8")
    assert followed == page
    assert "Next: Continue to 80 episodes per arm" in page
    assert "Next: Ship crewborg:v82" in page
    work.spawn("mkdocs", "build", "--strict")
