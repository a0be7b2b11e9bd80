"""Runs expressions in a process of their own, which is the only way to stop one for certain."""

import io
import pickle
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass

from generator import limits
from generator.errors import CrewriftError
from generator.model.tables import Tables
from generator.model.timeline import Role
from generator.stats.estimates import Floats

TOO_MUCH = (
    f"was stopped at the limit of {limits.SQL_SECONDS} seconds or {limits.SQL_MEMORY_BYTES // limits.MIB:,} MiB "
    "of memory."
)


@dataclass(frozen=True)
class Expression:
    text: str
    role: Role | None
    """The role whose seats it is for, or None for both."""


@dataclass(frozen=True)
class Values:
    numbers: Floats
    """One for each clean seat. NaN stands for a null, a division by zero, or a seat of the other role."""
    is_condition: bool


Outcome = Values | str
"""An expression's values, or why it is refused, in words that follow its name."""


@dataclass(frozen=True)
class Job:
    tables: Tables
    expressions: list[Expression]
    seconds: float


def evaluate(expressions: Iterable[Expression], tables: Tables) -> dict[Expression, Outcome]:
    """Each expression over the seats of these tables. Those after one that had to be stopped are left out."""
    distinct = list(dict.fromkeys(expressions))
    if not distinct:
        return {}
    job = Job(Tables(tables.episodes, [], {"seats": tables.others["seats"]}), distinct, limits.SQL_SECONDS)
    # -P keeps the current folder off the module path, where a file named like a library would be run.
    command = [sys.executable, "-P", "-m", "generator.measures.expressions.worker"]
    done = subprocess.run(command, input=pickle.dumps(job), capture_output=True, check=False)
    stream, outcomes = io.BytesIO(done.stdout), []
    while stream.tell() < len(done.stdout):
        outcomes.append(pickle.load(stream))
    if done.stderr.startswith(b"Traceback") and b"MemoryError" not in done.stderr:
        last_line = done.stderr.decode(errors="replace").strip().splitlines()[-1]
        raise CrewriftError(f"The process that works out sql metrics failed: {last_line}")
    return dict(zip(distinct, [*outcomes, TOO_MUCH], strict=False))
