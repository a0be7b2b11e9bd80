"""One episode's folder. Every file appears whole or not at all, so a file that exists needs no request."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Struct

from generator import files, limits
from generator.errors import BadFile
from generator.model.episode import REFUSAL_NOTE, RETRY_NOTE
from generator.sources.observatory.client import Client, Refused, decode, route
from generator.sources.observatory.rows import ApiRow, without_secrets

_LOG_RECEIPT = ".logs"
"""Names the logs that the user could read, which may be none: the folder alone cannot show that."""


class OptionalFiles(Struct, frozen=True):
    """Which of an episode's optional files to download."""

    replay: bool
    logs: bool


class MissingPart(Struct, frozen=True):
    """A part of an episode that the server did not deliver."""

    part: str
    refusal: Refused


class FetchedEpisode(Struct, frozen=True):
    """How the download of one episode went."""

    row: ApiRow
    has_results: bool
    downloaded: bool
    gaps: tuple[MissingPart, ...]


class _ReadableSeat(msgspec.Struct):
    position: Annotated[int, msgspec.Meta(ge=0, lt=limits.SEATS)]
    policy_version_id: str | None = None
    has_log: bool | None = None
    has_artifact: bool | None = None


def write_json(path: Path, value: object) -> None:
    """Save a value as indented JSON, whole or not at all."""
    files.write(path, files.readable_json(value))


class EpisodeFolder:
    """Downloads one episode's files into its folder under `out`."""

    def __init__(self, client: Client, row: ApiRow, out: Path) -> None:
        self._client = client
        self._row = row
        self._path = out / row.folder_name
        self._route = route("v2", "episode-requests", row.id)
        self._gaps: list[MissingPart] = []
        self._downloaded = False

    def fill(self, wanted: OptionalFiles) -> FetchedEpisode:
        """Download what the folder lacks."""
        for partial in self._path.rglob(files.PARTIAL_FILES):
            partial.unlink(missing_ok=True)
        with self._noting("episode.json"):
            self._describe()
            if self._row.ended:
                self._results()
                if not self._row.completed:
                    self._error_info()
                if wanted.replay:
                    self._replay()
                if wanted.logs:
                    self._logs()
        return FetchedEpisode(self._row, self._has("results.json"), self._downloaded, tuple(self._gaps))

    def _describe(self) -> None:
        # Only an experience request lists whole rows: a round's lack the settings, and a policy's the seats too.
        if not (self._row.has_seats and "game_config" in self._row.fields):
            if self._already_described():
                return
            try:
                detail = self._client.json(self._route, dict[str, Any])
                self._row = ApiRow(self._row.fields | detail | {"id": self._row.id})
            except Refused as refusal:
                if refusal.transient:
                    raise
                if not self._row.has_seats:
                    self._gaps.append(MissingPart("seat map", refusal))
        write_json(self._path / "episode.json", self._row.storable(self._client.redact))

    def _already_described(self) -> bool:
        try:
            stored = ApiRow(decode(files.read_bytes(self._path / "episode.json", limits.JSON_BYTES), dict[str, Any]))
        except (BadFile, Refused):
            return False
        return stored.ended and stored.has_seats and stored.fields["status"] == self._row.fields.get("status")

    def _results(self) -> None:
        if not self._has("results.json"):
            with self._noting("results.json"):
                data = self._read_results()
                decode(data, dict[str, Any])  # A proxy's error page, once saved, would never be asked for again.
                files.write(self._path / "results.json", data)
                self._downloaded = True

    def _read_results(self) -> bytes:
        """The results as served. A failure leaves a note, from which a report knows whether to wait for them."""
        refused, pending = self._path / REFUSAL_NOTE, self._path / RETRY_NOTE
        try:
            data = self._client.read(f"{self._route}/artifacts/results", limits.JSON_BYTES)
        except Refused as refusal:
            if refusal.status == 403:
                files.write(refused, b"The platform does not let this login read the results of this episode (403).\n")
            if refusal.transient:
                files.write(pending, b"The server failed to deliver the results. Run the same fetch again.\n")
            else:
                pending.unlink(missing_ok=True)
            raise
        refused.unlink(missing_ok=True)
        pending.unlink(missing_ok=True)
        return data

    def _error_info(self) -> None:
        if not self._has("error_info.json"):
            with self._noting("error_info.json"):
                info = self._client.json(f"{self._route}/artifacts/error-info", dict[str, Any])
                write_json(self._path / "error_info.json", without_secrets(info, self._client.redact))
                self._downloaded = True

    def _replay(self) -> None:
        with self._noting("replay"):
            try:
                self._save("/artifacts/replay", "replay.json")
            except Refused as refusal:
                try:
                    self._client.save_from_storage(str(self._row.fields.get("replay_url")), self._path / "replay.json")
                except Refused as second:
                    raise (second if second.transient else refusal) from None
                self._downloaded = True

    def _logs(self) -> None:
        receipt = self._path / _LOG_RECEIPT
        if receipt.exists() and all(map(self._has, files.read_text(receipt).split())):
            return
        with self._noting("logs"):
            paths = {}
            for seat in self._client.json(f"{self._route}/policy-artifacts", list[_ReadableSeat]):
                n = seat.position
                if seat.has_log:
                    paths[f"logs/policy_agent_{n}.log"] = route(seat.policy_version_id, "policy-logs", n)
                if seat.has_artifact:
                    paths[f"artifacts/policy_artifact_{n}.zip"] = route(seat.policy_version_id, "policy-artifact", n)
            for name, path in paths.items():
                with self._noting("logs"):
                    self._save(path, name)
            # While the results lag, the list of logs may too.
            if self._has("results.json") or not self._row.completed:
                files.write(receipt, "".join(f"{name}\n" for name in paths).encode())

    def _save(self, path: str, name: str) -> None:
        if not self._has(name):
            self._client.save(self._route + path, self._path / name)
            self._downloaded = True

    def _has(self, name: str) -> bool:
        return (self._path / name).is_file()

    @contextmanager
    def _noting(self, part: str) -> Iterator[None]:
        try:
            yield
        except Refused as refusal:
            # A game that failed or was cancelled need not have left anything.
            if refusal.status != 404 or self._row.completed:
                self._gaps.append(MissingPart(part, refusal))
