"""Which SQL a query may run, and which of it may reach the user's files."""

import json
import re

import duckdb

from generator.errors import CrewriftError
from generator.measures.sql.database import nodes_of

ONLY_READS = "A query only reads. To save its result, add `--format csv > FILE`, or use --export."

_TYPE = duckdb.StatementType
_READING_STATEMENTS = (_TYPE.SELECT, _TYPE.MULTI, _TYPE.EXPLAIN, _TYPE.PRAGMA)
"""DESCRIBE, SHOW and SUMMARIZE count as SELECT, and a PIVOT as MULTI."""
_READING_NODES = ("SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE")
_READING_FUNCTIONS = re.compile(r"read_\w+|parquet_\w+|sniff_csv|glob|range|generate_series|unnest|json_(each|tree)")


def check_statements(sql: str) -> None:
    """Raise CrewriftError unless the SQL holds a statement, and each is of a kind that reads."""
    statements = duckdb.extract_statements(sql)
    if not statements:
        raise CrewriftError("The SQL holds no query. Try: SELECT * FROM seats LIMIT 5")
    if any(statement.type not in _READING_STATEMENTS for statement in statements):
        raise CrewriftError(ONLY_READS)


def may_reach_files(sql: str) -> bool:
    """Whether its syntax tree shows that it can do nothing but read.

    A statement's kind does not: EXPLAIN ANALYZE, a WITH and `query('...')` can each hold a COPY, which would replace
    whatever is at its path. Such SQL still runs, but with no access to files, so that DuckDB itself refuses to write.
    """
    tree = json.loads(duckdb.execute("SELECT json_serialize_sql(?)", [sql]).fetchall()[0][0])
    for node in nodes_of(tree):
        kind = node.get("type")
        if "cte_map" in node and kind not in _READING_NODES:
            return False
        if kind == "TABLE_FUNCTION" and not _READING_FUNCTIONS.fullmatch(node["function"]["function_name"].lower()):
            return False
    return not tree["error"]
