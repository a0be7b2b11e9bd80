"""Which server to ask, and with which token."""

import os
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from msgspec import Struct

from generator import safe_yaml
from generator.errors import BadFile, CrewriftError
from generator.sources.observatory.rows import instant

DEFAULT_SERVER = "https://softmax.com/api"
HOW_TO_LOG_IN = "run `softmax login`, or set SOFTMAX_TOKEN"

_SERVER = re.compile(r"https?://(?:[A-Za-z0-9_.-]+|\[[0-9A-Fa-f:]+\])(?::\d{1,5})?(?:/[A-Za-z0-9._~/-]*)?")


class Login(Struct, frozen=True):
    """The API's address, and the user's token for it if there is one."""

    server: str
    token: str | None

    def __repr__(self) -> str:
        """Without the token, which must reach no message."""
        return f"Login({self.server!r})"


def find_login(server: str | None) -> Login:
    """The login for `server`, or for the usual server if that is None.

    The token comes from SOFTMAX_TOKEN, or else from the file that `softmax login` writes. Raises CrewriftError for an
    address or a token that cannot be right.
    """
    server = (server or os.environ.get("COGAMES_API_URL") or DEFAULT_SERVER).rstrip("/").removesuffix("/observatory")
    if not _SERVER.fullmatch(server):
        # Not quoted: what makes it invalid may be a password.
        raise CrewriftError(f"the server must be an address such as {DEFAULT_SERVER}, with no user name or query")
    token = os.environ.get("SOFTMAX_TOKEN", "").strip() or _saved_token(server)
    if token and not re.fullmatch(r"[!-~]+", token):
        raise CrewriftError(f"the token holds a space or a character that no token has; {HOW_TO_LOG_IN}")
    return Login(server, token)


def _saved_token(server: str) -> str | None:
    """The active player's token while it lasts, else the user's: the choice that Softmax's own tools make."""
    path = Path(os.environ.get("SOFTMAX_CONFIG_DIR") or "~/.softmax").expanduser() / "credentials.yaml"
    if not path.exists():
        return None
    try:
        saved = safe_yaml.load(path)
    except BadFile as error:
        # The parser's own words can quote a piece of the file.
        raise BadFile(path, f"cannot be read as a login file; {HOW_TO_LOG_IN}", error.line) from None
    active = _text(saved, "player_sessions", server, "active") or ""
    player = ("player_sessions", server, "cache", active)
    expires = instant(_text(saved, *player, "expires_at"))
    unexpired = expires is not None and expires > datetime.now(UTC)
    return (_text(saved, *player, "token") if unexpired else None) or _text(saved, "tokens", server)


def _text(value: Any, *keys: str) -> str | None:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value.strip() if isinstance(value, str) and value not in safe_yaml.NULLS else None
