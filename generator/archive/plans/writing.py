"""A new plan's file: valid as it is written, with comments that explain each part."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec import to_builtins

from generator import limits
from generator.archive.layout import Archive, is_plain_name
from generator.archive.plans.reading import parse_plan
from generator.errors import BadFile, CrewriftError
from generator.experiment.plans.schema import Bounds, Plan
from generator.text import one_line

_GUIDE = """\
An experiment's rules. Commit this file before the games are played, and judge them with:
  crewrift-gen ab BASE_DIR CAND_DIR... --plan {name}
Name a metric as key or key:role. The site's glossary lists them, and `crewrift-gen check` finds mistakes."""

_OUTLINE = """\
{heading}

# What you change, and what you expect of it, in a sentence.
hypothesis:{hypothesis}

# Episodes in each arm. The run is interim until they are all finished.
episodes:{episodes}

# The run may be judged again as it grows, at any size up to this. It stops as soon as the answer is clear.
up_to:{up_to}

# Each of these must improve. Name one, or at most two.
primary: [{primary}]

# What must not get worse. A guard replaces its metric's default test on the side that it bounds.
# The bounds are at_least, at_most, max_drop, max_rise and max_ratio. On a rate, max_drop: 10% means 10 points.
# A metric with "ticks" in its name takes its bound in ticks, 24 per second.
guards:
{guards}

# Did the change take effect at all? Use any bound, or moves: up or down.
mechanism:
{mechanism}

# Metrics of your own, for use above: SQL over one seat, the count of an event in its log, or any `query`.
metrics:{directions}
  # nearly_done: {{sql: "tasks >= 7", role: crew, direction: higher}}
  # flees: {{log_event: domain.post_kill_flee, role: imposter}}
"""
_LOOKS = 4
"""How many stages a new plan allows, unless its start says."""
_GUARD_EXAMPLES = "  # ejected_rate:imposter: {max_rise: 15%}\n  # misejections_mean: {max_ratio: 1.5x}"
_MECHANISM_EXAMPLE = "  # passed_up_share: {moves: down}"


def new_plan_path(archive: Archive, name: str) -> Path:
    """Where the plan of this name goes. `NAME`, `NAME.yml` and `plans/NAME.yml` are the same plan."""
    stem = re.sub(r"\.ya?ml$", "", name.removeprefix("plans/"))
    if not is_plain_name(stem):
        raise CrewriftError(f"{name!r} cannot be a plan's name. Use up to 120 letters, digits, dots and dashes.")
    for path in archive.plan_paths():
        # Case aside, because macOS and Windows would take two such files for one.
        if path.parent == archive.plans and path.stem.lower() == stem.lower():
            raise BadFile(path, "exists already, and is left as it is. Choose another name.")
    return archive.plans / f"{stem}.yml"


def write_plan(archive: Archive, path: Path, start: Plan, origin: str) -> None:
    """Write a new plan with the rules of `start`. `origin` says where they came from, and becomes a comment.

    A `start` that was read from a file is copied whole, with its author's comments.
    """
    name, note = f"plans/{path.name}", textwrap.fill(one_line(origin), 110)
    if start.text:
        text = f"{_comment(note)}\n\n{start.text.replace(f'--plan {start.name}', f'--plan {name}')}"
    else:
        text = _OUTLINE.format(
            heading=_comment(f"{_GUIDE.format(name=name)}\n\n{note}".strip()),
            hypothesis=f" {json.dumps(one_line(start.hypothesis), ensure_ascii=False)}" if start.hypothesis else "",
            episodes=f" {start.episodes}" if start.episodes else "",
            up_to=f" {start.up_to or min(_LOOKS * start.episodes, limits.EPISODES)}" if start.episodes else "",
            primary=", ".join(map(_as_yaml, start.primary)),
            guards="\n".join(_check_lines(start.guards)) or _GUARD_EXAMPLES,
            mechanism="\n".join(_check_lines(start.mechanism)) or _MECHANISM_EXAMPLE,
            directions="".join(f"\n  {key}: {{direction: {each.direction}}}" for key, each in start.metrics.items()),
        )
    try:
        parse_plan(text, path, archive.config.settings.metrics)
    except BadFile as error:  # it names a metric that mkdocs.yml no longer declares
        raise CrewriftError(f"That report's rules no longer make a valid plan. {error.problem}") from None
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8", newline="\n") as file:
        file.write(text)


def _comment(text: str) -> str:
    return "\n".join(f"# {line}".rstrip() for line in text.split("\n"))


def _as_yaml(name: str) -> str:
    """A user's own metric may have any key."""
    return name if re.fullmatch(r"\w+(:\w+)?", name) else json.dumps(name, ensure_ascii=False)


def _check_lines(checks: Mapping[str, Bounds]) -> Iterator[str]:
    for name, bounds in checks.items():
        stated = ", ".join(f"{bound}: {limit}" for bound, limit in to_builtins(bounds).items())
        yield f"  {_as_yaml(name)}: {{{stated}}}"
