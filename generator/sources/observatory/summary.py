"""What a download got, and what is missing and why, as Markdown. It quotes none of the server's prose."""

from collections import defaultdict
from pathlib import Path

from generator.sources.observatory.download import Download
from generator.text import count, listing, one_line

_EXAMPLES = 3
_WHO_MAY_READ_RESULTS = (
    "Results may be read only by whoever requested the games, and by the platform's staff with `--elevated`, so "
    "waiting will not bring them. `batch` and `ab` still count these games: roles and wins come from the rewards in "
    "episode.json, and everything else from the replays if you add `--expand-replay`."
)


def summary(download: Download, out: Path) -> str:
    """What `fetch` prints when it is done."""
    outcomes = download.outcomes
    ready = [outcome for outcome in outcomes if outcome.has_results]
    new = sum(outcome.downloaded for outcome in ready)
    lines = [
        f"**{one_line(str(download.selection))}**: {len(ready):,} of {count(len(outcomes), 'episode')} with results"
    ]
    lines[0] += f" ({new:,} downloaded, {len(ready) - new:,} already here)."

    notes = []
    if download.planned and download.planned > len(outcomes):
        notes.append(f"The request has {count(download.planned, 'episode')} in all.")
    if running := sum(not outcome.row.ended for outcome in outcomes):
        watch = ", or add `--watch`" if download.selection.kind == "request" else ""
        notes.append(f"{count(running, 'episode')} not finished yet. Run this again later{watch}.")
    if failed := sum(o.row.ended and not o.row.completed and not o.has_results for o in outcomes):
        notes.append(f"{count(failed, 'episode')} failed or cancelled, with no results.")

    # Part and cause, to folder, to request id.
    missing: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for outcome in outcomes:
        for gap in outcome.gaps:
            missing[gap.part, gap.refusal.cause][outcome.row.folder_name] = gap.refusal.request_id
    for (part, cause), folders in sorted(missing.items()):
        examples = listing([f"`{name}`" for name in folders], _EXAMPLES)
        request_id = next((f" (request id `{id}`)" for id in folders.values() if id), "")
        notes.append(f"Missing {part} for {count(len(folders), 'episode')}, {cause}: {examples}{request_id}.")
    if any(gap.part == "results.json" and gap.refusal.status == 403 for o in outcomes for gap in o.gaps):
        notes.append(_WHO_MAY_READ_RESULTS)

    if notes:
        lines += ["", *(f"- {note}" for note in notes)]
    return "\n".join([*lines, "", f"Folder: {out}"])
