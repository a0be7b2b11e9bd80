"""The tables that `crewrift-gen query` offers, described for someone who is about to write SQL."""

from generator.measures.database import SqlColumn, sql_columns

TABLES = {
    "episodes": "An episode, clean or excluded, once however many reports hold it",
    "seats": "A seat of a clean episode",
    "kills": "A kill",
    "meetings": "A meeting",
    "votes": "A living seat at a meeting",
    "tasks": "A completed task",
    "rewards": "A seat's reward points for one reason",
    "moments": "A stretch of one seat's game that shows a behaviour",
    "own_metrics": "A seat's value for one of your own metrics, from its log or from metrics.json",
    "report_episodes": "An episode's place in a report",
}
"""What a row of each table is."""

_EPISODE = SqlColumn("VARCHAR", "The episode's identity, by which the tables join")
REPORT_EPISODES = {
    "report": SqlColumn("VARCHAR", "The report's name"),
    "arm": SqlColumn("BIGINT", "0 in a batch and for a baseline; the candidates count from 1"),
    "episode": _EPISODE,
}

EXAMPLES = {
    "Wins by policy and role": (
        "SELECT policy, role, count(*) AS seats, avg(won::INT) AS win_rate FROM seats GROUP BY ALL ORDER BY ALL"
    ),
    "How the games ended": "SELECT winner, ended_by, count(*) AS games FROM episodes WHERE cause IS NULL GROUP BY ALL",
    "Where each policy is killed": (
        "SELECT s.policy, k.room, count(*) AS deaths FROM kills k "
        "JOIN seats s ON s.episode = k.episode AND s.slot = k.victim_slot GROUP BY ALL ORDER BY deaths DESC LIMIT 10"
    ),
}


def columns_of_table(table: str) -> dict[str, SqlColumn]:
    return REPORT_EPISODES if table == "report_episodes" else {"episode": _EPISODE, **sql_columns(table)}
