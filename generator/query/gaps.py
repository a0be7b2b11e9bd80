"""What an answer must say about the episodes that its tables lack."""

from collections.abc import Iterator

import numpy as np

from generator.measures.sql.schema import Reads, game_tables, source_of
from generator.query.pool import PooledEpisodes, PoolPart
from generator.stats.estimates import Mask
from generator.text import count, listing


def bias(pool: PooledEpisodes, reads: Reads) -> str | None:
    """A warning if the query reads events from a report that kept them only for the episodes that it singled out."""
    names = []
    for part, counts in zip(pool.parts, pool.counts, strict=True):
        rows = part.tables.episodes
        # Only a timeline from format 1 has no ending. It may have been carried into a later record by an update.
        singled_out = np.array(
            [not row.cause and row.timeline == "complete" and not row.ended_by for row in rows], bool
        )
        has_rest = all(row.cause or row.timeline for row in rows)
        if part.record and not has_rest and (singled_out & counts).any() and _depends_on_events(part, reads):
            names.append(part.record.stem)
    if not names:
        return None
    return (
        f"This answer may be biased: {listing(names, 3)} kept events only for episodes with pages, which were chosen "
        "for being unusual. To fill in the rest, run the report again on its folders."
    )


def _depends_on_events(part: PoolPart, reads: Reads) -> bool:
    stored = {table: columns for table, columns in reads.columns.items() if table in game_tables() and table != "log"}
    sources = {source_of(part.tables, table, columns)[0] for table, columns in stored.items()}
    return bool(sources & {"events", "snapshots"}) or "timeline" in stored.get("episodes", ())


def shortfalls(pool: PooledEpisodes, reads: Reads) -> Iterator[str]:
    """A sentence for each table that the query reads and that has no rows for some clean episodes."""
    clean: list[Mask] = []
    for part, counts in zip(pool.parts, pool.counts, strict=True):
        clean.append(counts & np.array([row.cause is None for row in part.tables.episodes], bool))
    total = sum(int(mask.sum()) for mask in clean)
    lacking: dict[tuple[str, int], list[str]] = {}
    for table in reads.columns:
        if table in game_tables() and table not in ("episodes", "seats", "log"):
            sources = [source_of(part.tables, table, ()) for part in pool.parts]
            without = sum(int((mask & ~has_it).sum()) for mask, (_, has_it) in zip(clean, sources, strict=True))
            if without:
                lacking.setdefault((sources[0][0], without), []).append(table)
    for (source, without), tables in lacking.items():
        yield f"{without:,} of {count(total, 'clean episode')} lack the {source} for {listing(tables)}."
