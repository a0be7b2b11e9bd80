"""A whole download: list the episodes, fill their folders, and follow a request that is still running."""

import time
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from generator import files
from generator.errors import CrewriftError, ObservatoryError, Warn
from generator.progress import progress
from generator.sources.observatory import listing
from generator.sources.observatory.client import Client, Refused, RetryPolicy
from generator.sources.observatory.folder import EpisodeFolder, FetchedEpisode, OptionalFiles, write_json
from generator.sources.observatory.listing import EpisodeList
from generator.sources.observatory.login import find_login
from generator.sources.observatory.rows import ApiRow
from generator.text import slug

RETRY_POLICY = RetryPolicy(attempts=4, timeout_seconds=30, longest_wait_seconds=300)
FIRST_POLL_SECONDS = 1.0
LONGEST_POLL_SECONDS = 15.0
LAG_SECONDS = (1.0, 2.0)
"""Waits before asking again for files that a completed episode should have: they can lag its status."""

_IGNORE_EVERYTHING = b"# Downloads hold private logs and user ids, so git takes nothing from this folder.\n*\n"
_LISTINGS = {"request": listing.of_request, "round": listing.of_round, "policy": listing.of_policy}


class Selection(Struct, frozen=True):
    """Which episodes to download: those of a request, a round or a policy, or only the newest `most` of them."""

    kind: Literal["request", "round", "policy"]
    name: str
    most: int | None

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"


class Download(Struct, frozen=True):
    """How a whole download went. `planned` is the size of the request, if it was one."""

    selection: Selection
    planned: int | None
    outcomes: list[FetchedEpisode]

    @property
    def worth_repeating(self) -> bool:
        """Whether some file is missing for a cause that may pass, such as a server error."""
        return any(gap.refusal.transient for outcome in self.outcomes for gap in outcome.gaps)


def download(
    selection: Selection,
    wanted: OptionalFiles,
    out: Path,
    *,
    server: str | None,
    jobs: int,
    watch: bool,
    elevated: bool,
    tell: Warn,
) -> Download:
    """Save the selected episodes under `out`, asking only for the files that are not there yet."""
    if selection.kind == "request" and selection.name != slug(selection.name, 100):
        raise CrewriftError(f"{selection.name!r} is not the id of an experience request, such as xreq_1a2b3c4d-...")
    login = find_login(server)
    with Client(login, RETRY_POLICY, jobs, elevated=elevated) as client:
        run = _Run(client, selection, wanted, out)
        try:
            found = run.look()
        except Refused as refusal:
            cure = "Check the server's address, or try later" if refusal.transient else "Check the name and your login"
            raise ObservatoryError(f"cannot list {selection} at {login.server}: {refusal}. {cure}") from None
        if watch:
            found = run.follow(found, tell)
        run.wait_for_late_files()
    return Download(selection, found.planned, [run.outcomes[row.id] for row in found.rows])


class _Run:
    def __init__(self, client: Client, selection: Selection, wanted: OptionalFiles, out: Path) -> None:
        self._client = client
        self._selection = selection
        self._wanted = wanted
        self._out = out
        self.outcomes: dict[str, FetchedEpisode] = {}

    def look(self) -> EpisodeList:
        """List the episodes, and download those that an earlier look has not settled."""
        selection = self._selection
        found = _LISTINGS[selection.kind](self._client, selection.name, selection.most)
        if (found.rows or found.planned) and not self._out.exists():
            files.write(self._out / ".gitignore", _IGNORE_EVERYTHING)
        if found.planned:
            size = {"id": selection.name, "episode_count": found.planned}
            write_json(self._out / f"{selection.name}.request.json", size)
        self._fill([row for row in found.rows if row.id not in self.outcomes or _unsettled(self.outcomes[row.id])])
        return found

    def follow(self, found: EpisodeList, tell: Warn) -> EpisodeList:
        """Wait on the episodes, not on the request: it can turn `failed` while some of them still run."""
        pause, told = FIRST_POLL_SECONDS, None
        while (ended := sum(row.ended for row in found.rows)) < len(found.rows) or found.more_to_come:
            if ended != told:
                total = min(filter(None, (found.planned, self._selection.most)), default=0)
                tell(f"{ended} of {total} episodes have ended; watching")
                told = ended
            time.sleep(pause)
            pause = min(pause * 1.5, LONGEST_POLL_SECONDS)
            try:
                found = self.look()
            except Refused as refusal:
                if not refusal.transient:
                    raise ObservatoryError(f"cannot list {self._selection} any more: {refusal}") from None
                tell(f"cannot list {self._selection} just now: {refusal}; still watching")
        return found

    def wait_for_late_files(self) -> None:
        """Ask again for the files that were not found, since they can lag an episode's status."""
        for pause in LAG_SECONDS:
            if late := [o.row for o in self.outcomes.values() if any(gap.refusal.status == 404 for gap in o.gaps)]:
                time.sleep(pause)
                self._fill(late)

    def _fill(self, rows: list[ApiRow]) -> None:
        outcomes = self._client.each(lambda row: EpisodeFolder(self._client, row, self._out).fill(self._wanted), rows)
        for outcome in progress(outcomes, "Fetching", len(rows)):
            earlier = self.outcomes.get(outcome.row.id, outcome)
            self.outcomes[outcome.row.id] = replace(outcome, downloaded=outcome.downloaded or earlier.downloaded)


def _unsettled(outcome: FetchedEpisode) -> bool:
    return not outcome.row.ended or any(gap.refusal.transient for gap in outcome.gaps)
