"""A record as the site offers it for download."""

import gzip

import msgspec

from generator.site.data_files import Files

_EPISODE_KEYS = {"tables", "arm_episodes", "details", "maps", "rows", "timelines"}
"""What a record holds beside its figures, in either format. None of it is a public key."""


def record_files(name: str, record: bytes) -> Files:
    """The figures as plain JSON at the record's address, and the whole record compressed beside it.

    As plain JSON, the episodes' tables would be nearly half of the site.
    """
    values = msgspec.json.decode(record.decode("utf-8-sig"), type=dict[str, msgspec.Raw])
    figures = msgspec.json.encode({key: value for key, value in values.items() if key not in _EPISODE_KEYS})
    return {f"records/{name}.json": figures + b"\n", f"records/{name}.json.gz": gzip.compress(record, 6, mtime=0)}
