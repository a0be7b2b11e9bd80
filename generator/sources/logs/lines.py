"""A log's bytes to its lines, in constant memory. Some collectors save a whole log as one Python bytes literal."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO, Any

from generator.limits import LOG_LINE_BYTES

_OPENING = re.compile(rb"""(?:\xef\xbb\xbf)?b(["'])""")
_LATER_OPENING = re.compile(rb"""\n(?=(?:\xef\xbb\xbf)?b["'])""")
_ESCAPE = rb"""\\(?:x[0-9a-fA-F]{2}|[\\'"nrt])"""
# The second branch takes an escape that the end of a piece may have cut in two.
_TOKEN = re.compile(_ESCAPE + rb"""|(?P<cut>\\(?:x[0-9a-fA-F]?)?\Z)|["']""")
_LETTERS = {b"\\n": b"\n", b"\\r": b"\r", b"\\t": b"\t"}


def read_lines(stream: IO[bytes]) -> Iterator[str]:
    """The lines that are not blank, without their ends. One that was cut ends in an ellipsis."""
    for block in read_blocks(stream):
        for line in block.split(b"\n"):
            if text := line[:LOG_LINE_BYTES].decode(errors="replace").rstrip():
                yield text + "…" if len(line) > LOG_LINE_BYTES else text


def read_blocks(stream: IO[bytes]) -> Iterator[bytes]:
    """The log, many lines at a time, each with its line feed. A line past the limit loses its middle."""
    start = b""
    for piece in _pieces(io.BufferedReader(stream, LOG_LINE_BYTES)):
        whole, line_feed, start = (start + piece).rpartition(b"\n")
        start = start[: LOG_LINE_BYTES + 1]
        if line_feed:
            yield whole.replace(codecs.BOM_UTF8, b"") + line_feed
    yield start.replace(codecs.BOM_UTF8, b"") + b"\n" if start else b""


def _pieces(stream: "io.BufferedReader[Any]") -> Iterator[bytes]:
    """The log with its literals unescaped."""
    while ahead := stream.peek():
        # Whole lines with no literal among them need no work, and nearly every log has only those.
        literal = _OPENING.match(ahead) or _LATER_OPENING.search(ahead)
        if plain := literal.start() if literal else ahead.rfind(b"\n") + 1:
            yield stream.read(plain)
            continue
        piece = stream.readline(LOG_LINE_BYTES)
        opening = _OPENING.match(piece)
        quote = opening[1] if opening else b""
        piece = piece[opening.end() :] if opening else piece
        while True:
            more = b"" if piece.endswith(b"\n") else stream.readline(LOG_LINE_BYTES)
            cut = b""
            if quote:
                piece, cut, quote = _unescape(piece, quote)
            yield piece
            if not more:
                break
            piece = cut + more


def _unescape(piece: bytes, quote: bytes) -> tuple[bytes, bytes, bytes]:
    """The plain bytes, an unfinished escape, and the quote if the literal is still open."""
    plain = bytearray()
    done = 0
    for match in _TOKEN.finditer(piece):
        token = match[0]
        plain += piece[done : match.start()]
        done = match.end()
        if match["cut"]:
            return bytes(plain), token, quote
        if token == quote:
            return bytes(plain) + piece[done:], b"", b""
        plain += bytes([int(token[2:], 16)]) if len(token) == 4 else _LETTERS.get(token, token[-1:])
    return bytes(plain) + piece[done:], b"", quote
