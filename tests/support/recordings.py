"""The bundled recordings, for tests and benchmarks."""

import json
import tarfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]


def unpack(into, names=("episodes", "causes")):
    """Unpack these archives of sample/; `into` then holds league/, ab-base/, case-01/, truth/ and the rest."""
    for name in names:
        with tarfile.open(PROJECT / "sample" / f"{name}.tar.xz") as archive:
            archive.extraction_filter = getattr(tarfile, "data_filter", None)  # Python has it from 3.11.4
            archive.extractall(into)
    return Path(into)


def unpack_real(into, name):
    """Unpack one set of sample/real/, such as `bug-2`, unless that is done already, and return its folder."""
    if not Path(into, name).exists():
        unpack(into, [f"real/{name}"])
    return Path(into, name)


def truths(recordings, name):
    """Ground truth for one set, by episode folder."""
    return {path.stem: json.loads(path.read_text()) for path in sorted((recordings / "truth" / name).glob("*.json"))}


def planted_truth(causes, name):
    """Ground truth for one set of causes.tar.xz: its `subject`, its `faults` and, by folder, its `episodes`."""
    return json.loads((causes / "truth" / f"{name}.json").read_text())
