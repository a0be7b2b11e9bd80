"""The tables that `crewrift-gen query` offers, described for someone who is about to write SQL."""

from generator.measures.sql.schema import EPISODE, Schema, SqlColumn, game_tables

TABLES = {
    "episodes": "An episode, clean or excluded, once however many reports hold it",
    "seats": "A seat of a clean episode",
    "kills": "A kill",
    "meetings": "A meeting",
    "votes": "A living seat at a meeting",
    "chats": "A chat message",
    "tasks": "A completed task",
    "task_attempts": "A task that a seat started, and how that ended",
    "stays": "A living seat's stretch of play in one room",
    "rewards": "A seat's reward points for one reason",
    "moments": "A stretch of one seat's game that shows a behaviour",
    "settings": "One setting of an episode's game",
    "positions": "A seat at every 12th tick of play. It needs snapshots",
    "sightings": "A stretch in which a living seat had a player or a body in view. It needs snapshots",
    "vents": "A use of a vent. It needs snapshots",
    "log": "A line of a seat's telemetry. It needs --episodes, since logs are never stored",
    "own_metrics": "A seat's value for one of your own metrics, from its log or from metrics.json",
    "report_episodes": "An episode's place in a report",
    "figures": "A report's value and interval for one policy, role and metric",
    "findings": "A batch's finding: a difference between its subject and the field",
}
"""What a row of each table is."""

_REPORT = SqlColumn("VARCHAR", "The report's name")
_ARM = SqlColumn("BIGINT", "0 in a batch and for a baseline; the candidates count from 1")
_SUBJECT = {
    "game": SqlColumn("VARCHAR", "The game or variant, in a batch that has several; otherwise null"),
    "policy": SqlColumn("VARCHAR", "The policy, as name:vN"),
    "role": SqlColumn("VARCHAR", "crew, imposter, or all for a metric of both roles together"),
    "metric": SqlColumn("VARCHAR", "The metric's key"),
    "value": SqlColumn("DOUBLE", "The policy's figure. A rate is a fraction"),
}
REPORT_TABLES: Schema = {
    "report_episodes": {"report": _REPORT, "arm": _ARM, "episode": EPISODE},
    "figures": {
        "report": _REPORT,
        "arm": _ARM,
        **_SUBJECT,
        "low": SqlColumn("DOUBLE", "The lower end of its 95% interval"),
        "high": SqlColumn("DOUBLE", "The upper end of its 95% interval"),
        "episodes": SqlColumn("BIGINT", "The episodes in which it was measured"),
        "field": SqlColumn("DOUBLE", "The field's figure, for a batch's subject"),
    },
    "findings": {
        "report": _REPORT,
        "finding": SqlColumn("BIGINT", "Its number, as `plan --finding` takes it"),
        **_SUBJECT,
        "field": SqlColumn("DOUBLE", "The field's figure"),
        "low": SqlColumn("DOUBLE", "The lower end of the 95% interval of value less field"),
        "high": SqlColumn("DOUBLE", "The upper end of that interval"),
        "p": SqlColumn("DOUBLE", "Its p-value, adjusted for the other tests of its kind"),
        "kind": SqlColumn("VARCHAR", "behaviour or outcome"),
        "good": SqlColumn("BOOLEAN", "Whether it is on the metric's better side; null for a plain difference"),
        "label": SqlColumn("VARCHAR", "The metric's name on pages"),
    },
}
"""The tables that describe reports, where the others describe games."""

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


def query_tables() -> Schema:
    """Every table's columns, in the order of `TABLES`."""
    columns = {**game_tables(), **REPORT_TABLES}
    return {table: columns[table] for table in TABLES}
