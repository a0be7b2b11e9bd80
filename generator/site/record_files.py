"""A record as the site offers it for download."""

from functools import cache
from types import GenericAlias
from typing import Any

import deflate
import msgspec
from msgspec import UNSET, Struct

from generator.reports.kind import PublicKeys, keys
from generator.reports.kinds import KINDS
from generator.site.data_files import Files


def record_files(name: str, record: bytes) -> Files:
    """The public keys as plain JSON at the record's address, and the whole record compressed beside it.

    As plain JSON, whole records would be nearly half of the site.
    """
    text = record.decode("utf-8-sig")
    public = msgspec.json.decode(text, type=_public_type(msgspec.json.decode(text, type=_Start).kind))
    return {
        f"records/{name}.json": msgspec.json.encode(public) + b"\n",
        f"records/{name}.json.gz": bytes(deflate.gzip_compress(record)),
    }


class _Start(Struct):
    kind: str


@cache
def _public_type(kind: str) -> Any:
    return _type_with(keys("format kind name", **KINDS[kind].public_keys))


def _type_with(public: PublicKeys | None) -> Any:
    """A type for msgspec that keeps only these keys of an object, or of each object in a list."""
    if public is None:
        return Any
    if "*" in public:
        one: Any = GenericAlias(dict, (str, _type_with(public["*"])))
    else:
        one = msgspec.defstruct("Public", [(key, _type_with(inner), UNSET) for key, inner in public.items()])
    return one | GenericAlias(list, one) | None
