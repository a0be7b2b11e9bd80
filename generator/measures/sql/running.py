"""From metrics' queries to a value for each seat."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import Struct

from generator.errors import BadMetric, Warn
from generator.measures.declared import Declared
from generator.measures.seats import Seats
from generator.measures.sql.sandbox import BadQuery, Sandbox, Totals, open_sandbox
from generator.measures.sql.schema import Reads, source_of, table_arrays
from generator.model.episode import Source
from generator.sources.logs.telemetry import SeatLog, copy_telemetry
from generator.stats.estimates import Floats, Mask
from generator.text import listing

WHOLE_LOG = "a whole log"
_COLUMNS = ("episode", "slot", "value", "per", "tick")


class SeatValues(Struct, frozen=True):
    """What a query, or metrics.json, gives each clean seat. NaN is unknown."""

    value: Floats
    per: Floats | None
    """None if it gives no denominators."""
    tick: Floats
    """The moment that shows the seat's value best."""
    sources: dict[str, Mask] = {}
    """For each thing that it reads beside the results, by its plain name, the seats that have it."""
    is_condition: bool = False

    @property
    def sourced(self) -> Mask:
        """The seats that have all of its sources."""
        return np.asarray(np.all([np.ones(len(self.value), bool), *self.sources.values()], axis=0))


def run_queries(
    declared: Mapping[str, Declared], seats: Seats, sources: Sequence[Source | None], warn: Warn
) -> dict[str, dict[str, SeatValues]]:
    """For each metric, the values of each of its `queries`. Raises BadMetric for the first that fails.

    `sources` has, by episode number, where its files are, or None if they are not at hand.
    """
    if not any(each.queries for each in declared.values()):
        return {key: {} for key in declared}
    with open_sandbox() as sandbox:
        return run_in(sandbox, declared, seats, sources, warn)


def run_in(
    sandbox: Sandbox, declared: Mapping[str, Declared], seats: Seats, sources: Sequence[Source | None], warn: Warn
) -> dict[str, dict[str, SeatValues]]:
    """As `run_queries`, in a sandbox whose tables are empty."""
    queries = {(key, setting): sql for key, each in declared.items() for setting, sql in each.queries.items()}
    values: dict[str, dict[str, SeatValues]] = {key: {} for key in declared}
    reads: dict[tuple[str, str], Reads] = {}
    try:
        for (key, setting), sql in queries.items():
            reads[key, setting] = sandbox.reads(sql)
        _fill_tables(sandbox, list(reads.values()), seats)
        log_readers = [(declared[key], each) for (key, _), each in reads.items() if "log" in each.columns]
        has_log = _fill_log(sandbox, log_readers, seats, sources, warn)
        for (key, setting), sql in queries.items():
            totals = sandbox.totals(sql)
            if ignored := [name for name in totals.columns if name not in _COLUMNS]:
                warn(f"The metric {key} makes no use of {listing(ignored, 5)}: it takes only {listing(_COLUMNS)}.")
            values[key][setting] = _by_seat(totals, _sources(reads[key, setting], seats, has_log), seats)
    except BadQuery as error:
        raise BadMetric(key, f"cannot be used: its {setting} {error}") from None
    return values


def _fill_tables(sandbox: Sandbox, reads: Sequence[Reads], seats: Seats) -> None:
    identities = np.array([row.identity for row in seats.tables.episodes], object)
    for table, columns in Reads.of_all(reads).columns.items():
        if table != "log":
            arrays = table_arrays(seats, table, columns)
            sandbox.fill(table, arrays | {"episode": identities[arrays["episode"]]})


def _fill_log(
    sandbox: Sandbox,
    readers: Sequence[tuple[Declared, Reads]],
    seats: Seats,
    sources: Sequence[Source | None],
    warn: Warn,
) -> Mask:
    """Read each log once for all the metrics, and return which seats have a whole one."""
    wanted, has_log = np.zeros(len(seats), bool), np.zeros(len(seats), bool)
    for declared, _ in readers:
        # A count needs only its own seat's log. A query may also look at another's.
        wanted |= seats.playing(declared.only_role) if declared.log_event and declared.only_role else True
    logs = {}
    for seat in wanted.nonzero()[0].tolist():
        number = seats.episode[seat]
        if source := sources[number]:
            logs[seat] = SeatLog(seats.tables.episodes[number].identity, int(seats.slot[seat]), source)
    events = Reads.of_all([reads for _, reads in readers]).log_events
    has_log[list(logs)] = copy_telemetry(list(logs.values()), events, sandbox.log_folder, warn)
    sandbox.fill_log()
    return has_log


def _sources(reads: Reads, seats: Seats, has_log: Mask) -> dict[str, Mask]:
    sources: dict[str, Mask] = {}
    for table, columns in sorted(reads.columns.items()):
        if table == "log":
            sources[WHOLE_LOG] = has_log
        else:
            name, episodes = source_of(seats.tables, table, columns)
            sources[name] = episodes[seats.episode] & sources.get(name, True)
    return {name: mask for name, mask in sources.items() if name != "results"}


def _by_seat(totals: Totals, sources: dict[str, Mask], seats: Seats) -> SeatValues:
    """A seat with no row counts 0. One that lacks a source, or whose every row is null, is unknown."""
    rows = totals.arrays
    # A copy may have the identity of the clean episode that it duplicates, so the clean ones come last.
    in_order = sorted(enumerate(seats.tables.episodes), key=lambda pair: pair[1].cause is None)
    numbers = {row.identity: number for number, row in in_order}
    if not numbers.keys() >= set(rows["episode"]):
        raise BadQuery("gives an `episode` that is no episode's identity. Pass on a table's own column `episode`.")
    places = {place: seat for seat, place in enumerate(zip(seats.episode.tolist(), seats.slot.tolist(), strict=True))}
    named = zip(rows["episode"], rows["slot"].tolist(), strict=True)
    found = np.array([places.get((numbers[identity], slot), -1) for identity, slot in named], np.intp)

    def column(name: str, default: float) -> Floats:
        values = np.full(len(seats), default)
        values[found[found >= 0]] = rows[name][found >= 0]
        for has_source in sources.values():
            values[~has_source] = np.nan
        return values

    per = column("per", 0.0) if "per" in totals.columns else None
    return SeatValues(column("value", 0.0), per, column("tick", np.nan), sources, totals.is_condition)
