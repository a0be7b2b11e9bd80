"""A record as the site offers it for download."""

import gzip
from typing import Any

import msgspec

from generator.reports.kind import PublicKeys
from generator.reports.kinds import KINDS
from generator.site.data_files import Files


def record_files(name: str, record: bytes) -> Files:
    """The public keys as plain JSON at the record's address, and the whole record compressed beside it.

    As plain JSON, whole records would be nearly half of the site.
    """
    texts = msgspec.json.decode(record.decode("utf-8-sig"), type=dict[str, msgspec.Raw])
    keys = {"format": None, "kind": None, "name": None, **KINDS[msgspec.json.decode(texts["kind"])].public_keys}
    public = {key: _only(msgspec.json.decode(texts[key]), inner) for key, inner in keys.items() if key in texts}
    return {
        f"records/{name}.json": msgspec.json.encode(public) + b"\n",
        f"records/{name}.json.gz": gzip.compress(record, 6, mtime=0),
    }


def _only(value: Any, keys: PublicKeys | None) -> Any:
    if keys is None or value is None:
        return value
    if isinstance(value, list):
        return [_only(item, keys) for item in value]
    return {key: _only(item, keys.get(key, keys.get("*"))) for key, item in value.items() if key in keys or "*" in keys}
