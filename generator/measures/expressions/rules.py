"""What an expression may hold. DuckDB's own parser gives its syntax tree, in which anything not listed is refused."""

import json
from collections.abc import Iterator
from typing import Any

import duckdb

from generator import limits
from generator.errors import CrewriftError
from generator.measures.database import sql_columns
from generator.text import nearest_hint

Node = dict[str, Any]

# fmt: off
FUNCTIONS = (
    "abs", "sign", "round", "floor", "ceil", "ceiling", "trunc", "least", "greatest", "mod", "sqrt", "pow", "power",
    "exp", "ln", "log", "log2", "log10", "if", "ifnull", "nullif", "coalesce", "isnan", "isinf", "isfinite",
    "lower", "upper", "length", "contains", "starts_with", "ends_with", "split_part", "regexp_matches",
    "regexp_extract",
)
"""Each gives the same result every time, from its arguments alone. docs/own-metrics.md lists the same names."""
_OPERATORS = (
    "+", "-", "*", "/", "//", "%", "**", "^", "||",
    "~~", "!~~", "~~*", "!~~*", "regexp_full_match", "list_value",  # LIKE, ILIKE, SIMILAR TO and IN [...]
)
_TYPES = ("BOOLEAN", "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "FLOAT", "DOUBLE", "DECIMAL", "VARCHAR")
_AGGREGATES = ("count", "count_star", "count_if", "sum", "avg", "mean", "median", "min", "max", "bool_or", "bool_and")
# fmt: on
_PLAIN_CLASSES = ("CONSTANT", "OPERATOR", "COMPARISON", "CONJUNCTION", "BETWEEN", "CASE", "CAST")
_REFUSED_CLASSES = {"SUBQUERY": "a subquery", "WINDOW": "a window function", "STAR": "a * or COLUMNS"}
_ONE_SEAT = "It must be an expression over the columns of one seat, such as `tasks >= 7`."


def check_expression(connection: duckdb.DuckDBPyConnection, text: str) -> None:
    """Raise CrewriftError unless the text is one plain expression over the columns of `seats`. Nothing is run."""
    if len(text) > limits.SQL_LENGTH:
        raise CrewriftError(f"is longer than the limit of {limits.SQL_LENGTH:,} characters.")
    for node in _nodes(_parse(connection, text)):
        kind = node["class"]
        if kind == "COLUMN_REF":
            _check_column(".".join(node["column_names"]))
        elif kind == "FUNCTION":
            _check_function(".".join(node["qualified_name"]["path"]))
        elif kind == "TYPE":
            if node["type_name"].upper() not in _TYPES:
                raise CrewriftError(f"casts to {node['type_name']}. The types are {', '.join(_TYPES)}.")
        elif kind not in _PLAIN_CLASSES:
            raise CrewriftError(f"holds {_REFUSED_CLASSES.get(kind, f'SQL of the kind {kind}')}. {_ONE_SEAT}")


def _parse(connection: duckdb.DuckDBPyConnection, text: str) -> Node:
    """The expression's syntax tree."""
    if text.lower().split()[0] in ("select", "from", "with", "load", "install", "copy", "attach", "set", "pragma"):
        raise CrewriftError(f"is a statement. {_ONE_SEAT}")
    serialize = "SELECT json_serialize_sql(?, skip_null := true, skip_empty := true, skip_default := true)"
    tree = json.loads(connection.execute(serialize, [f"SELECT {text}"]).fetchall()[0][0])
    if tree.get("error_type") == "parser":
        raise CrewriftError(f"is not valid SQL: {tree['error_message'].splitlines()[0]}. {_ONE_SEAT}")
    if tree["error"] or len(tree["statements"]) != 1:
        raise CrewriftError(f"holds a second statement. {_ONE_SEAT}")
    query = tree["statements"][0]["node"]
    expressions = query.pop("select_list", [])
    bare = {"type": "SELECT_NODE", "from_table": {"type": "EMPTY"}, "aggregate_handling": "STANDARD_HANDLING"}
    has_clauses = {key: value for key, value in query.items() if value} != bare
    if has_clauses or len(expressions) != 1 or "alias" in expressions[0]:
        raise CrewriftError(f"is more than one expression. {_ONE_SEAT}")
    return dict(expressions[0])


def _nodes(tree: object) -> Iterator[Node]:
    """Every expression within a part of the tree, outermost first."""
    if isinstance(tree, dict) and "class" in tree:
        yield tree
    for part in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from _nodes(part)


def _check_column(name: str) -> None:
    columns = ["episode", *sql_columns("seats")]
    if name.lower().removeprefix("seats.") not in columns:
        raise CrewriftError(f"names `{name}`, which is no column of seats. {nearest_hint(name, columns)}")


def _check_function(name: str) -> None:
    name = name.lower().removeprefix("main.")
    if name in _AGGREGATES:
        raise CrewriftError(
            f"calls the aggregate {name.removesuffix('_star')}(). {_ONE_SEAT} The report adds the seats up."
        )
    if name not in (*FUNCTIONS, *_OPERATORS):
        raise CrewriftError(f"calls {name}(), which a metric may not. The functions are {', '.join(FUNCTIONS)}.")
