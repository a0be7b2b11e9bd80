"""The bundled recordings, for tests and benchmarks."""

import json
import tarfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]


def unpack(into):
    """Unpack the recordings; `into` then holds league/, ab-base/, truth/ and the rest."""
    with tarfile.open(PROJECT / "sample" / "episodes.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # Python has it from 3.11.4
        archive.extractall(into)
    return Path(into)


def truths(recordings, name):
    """Ground truth for one set, by episode folder."""
    return {path.stem: json.loads(path.read_text()) for path in sorted((recordings / "truth" / name).glob("*.json"))}
