"""The empty entries that a run adds for people to fill, and telling them from what people wrote."""

import re

from generator.archive.reasons.editing import HEADER
from generator.archive.reasons.parsing import LINE_END
from generator.archive.records.schema import Record
from generator.measures.figures import Flagged
from generator.text import one_line

_EMPTY_KEY = re.compile(r'"(?:[^"\\]|\\.)*": \|-')


def stub_comment(record: Record, row: int, flagged: Flagged | None) -> str:
    """The comment above an episode's stub: its flags, what happened and its replay."""
    facts = [", ".join(flagged.flags) or flagged.pick or "example", flagged.draft] if flagged else ["not flagged"]
    link = record.stored.link(record.stored.rows[row])
    return one_line(" · ".join([*filter(None, facts), link or "no replay"]))


def generated_lines(record: Record | None) -> set[str]:
    """The heading and the comments that a run writes into this record's reasons file."""
    comments = [f"# {stub_comment(record, item.row, item)}" for item in record.figures.listed] if record else []
    return {"", *HEADER.splitlines(), *comments}


def has_own_words(text: str, generated: set[str]) -> bool:
    """Whether any line is not exactly one that we write. A note typed into a stub's comment makes that line so."""
    lines = map(str.rstrip, LINE_END.split(text.lstrip("\ufeff")))
    return any(line not in generated and not _EMPTY_KEY.fullmatch(line) for line in lines)
