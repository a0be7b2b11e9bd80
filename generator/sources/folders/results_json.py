"""results.json."""

import hashlib
import re
from functools import lru_cache

import msgspec

from generator.errors import BadFile
from generator.model.episode import Results, SeatFlags
from generator.sources.folders.json_files import decode
from generator.sources.folders.names import original_name
from generator.sources.folders.sharing import sharer

_DECODER = msgspec.json.Decoder(Results, strict=False)
_REPEAT = re.compile(r" \(\d+\)$")
_shared_scores, _shared_counts = sharer(), sharer()
"""Win points, kills and missed votes fall out in few ways."""


def parse_results(text: str | msgspec.Raw, path: str) -> Results:
    """Decode results, whose arrays must all have one length. Raises BadFile."""
    results = decode(text, _DECODER, path)
    if not results.scores:
        raise BadFile(path, "has no scores")
    if len({len(column) for column in msgspec.structs.astuple(results) if column is not None}) > 1:
        sizes = {name: len(column) for name, column in msgspec.structs.asdict(results).items() if column is not None}
        odd = next(name for name, size in sizes.items() if size != sizes["scores"])
        raise BadFile(path, f"has {sizes['scores']} scores but {sizes[odd]} values of {odd}")
    return results


@lru_cache(maxsize=4096)
def sides(seats: int, imposter: SeatFlags | None, crew: SeatFlags | None, win: SeatFlags | None) -> tuple[str, str]:
    """Each seat's role and win as a letter, for `Episode.roles` and `Episode.wins`, from three columns of results."""
    unknown = (None,) * seats
    roles = "".join(_role(*marks) for marks in zip(imposter or unknown, crew or unknown, strict=True))
    return roles, "".join("?" if won is None else "1" if won else "0" for won in win or unknown)


def _role(imposter: int | None, crew: int | None) -> str:
    # Where only one of the two columns is there, its zeros mean the other role.
    is_imposter = bool(imposter) if imposter is not None else crew == 0
    is_crew = bool(crew) if crew is not None else imposter == 0
    return "?" if is_imposter == is_crew else "i" if is_imposter else "c"


def counts_only(results: Results) -> Results:
    """Without the columns that an Episode holds in another form. They are half of its size."""
    return Results(
        _shared_scores(results.scores),
        tasks=results.tasks,
        kills=_shared_counts(results.kills),
        vote_players=results.vote_players,
        vote_skip=results.vote_skip,
        vote_timeout=_shared_counts(results.vote_timeout),
    )


def display_name(results: Results, slot: int) -> str:
    """The last resort for a seat's label. The platform turns a repeated name into `Name (2)`."""
    name = results.names[slot] if results.names else None
    return _REPEAT.sub("", name or "").strip() or f"seat {slot}"


def fingerprint(results: Results, folder_name: str) -> str:
    """An identity for results that have no id. A copy has the same one, however it was saved or marked as a copy."""
    letters = sides(len(results.scores), results.imposter, results.crew, results.win)
    facts = msgspec.json.encode([original_name(folder_name), results.names, results.scores, letters, results.counts])
    return hashlib.sha256(facts).hexdigest()[:20]
