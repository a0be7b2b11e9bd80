"""Who beat whom, counted in games."""

from typing import TYPE_CHECKING

from generator.reports.batch.schema import Matchup

if TYPE_CHECKING:
    from generator.measures.database import Database

_MATCHUPS = """
    WITH sides AS (SELECT episode, policy, role, bool_or(won) AS won FROM seats GROUP BY ALL)
    SELECT own.policy, own.role, other.policy, count(*) FILTER (own.won), count(*)
    FROM sides own JOIN sides other ON own.episode = other.episode AND own.role != other.role
    WHERE own.won IS NOT NULL AND other.won IS NOT NULL
    GROUP BY ALL ORDER BY ALL
"""


def matchups(database: "Database") -> list[Matchup]:
    """Each policy's wins in each role against each opponent. A policy's second seat on a side adds no game."""
    return [Matchup(*row) for row in database.rows(_MATCHUPS)]
