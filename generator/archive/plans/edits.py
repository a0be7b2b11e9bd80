"""Whether a plan's file still says what a record kept of it."""

from generator.archive.layout import Archive
from generator.archive.plans.reading import read_plan
from generator.errors import BadFile
from generator.experiment.plans.schema import Plan


def is_edited(archive: Archive, stored: Plan) -> bool:
    """True if the archive has the plan's file, and it holds another text now."""
    path = archive.root / stored.name
    try:
        return path.is_file() and read_plan(archive, path).text != stored.text
    except BadFile:
        return True
