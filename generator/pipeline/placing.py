"""Whether a run updates a stored report or creates a new one.

A run updates the report that was made from folders of the same names and has mostly the same episodes, or that has
exactly the same episodes. Another subject or another target makes another report. `--name` chooses outright.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from generator import limits
from generator.archive.layout import Archive
from generator.archive.naming import record_named
from generator.archive.records.schema import Head, Record
from generator.archive.updates.merging import Merged
from generator.errors import BadFile, CrewriftError, NewerFormat
from generator.files import read_bytes
from generator.pipeline.match import Match, Run, is_recognisable
from generator.pipeline.options import ReportOptions
from generator.reports.kinds import load_record
from generator.reports.question import Question
from generator.text import count, listing


class UpdateTarget(Struct, frozen=True):
    """Where a run's report goes, and what it is made from."""

    question: Question
    """With the options that an update keeps."""
    episodes: Merged
    folders: list[str]
    name: str | None = None
    """None for a new report that takes its default name."""
    earlier: Record | None = None
    replaces: bool = False
    """Whether it takes the place of a report without keeping that report's episodes."""
    keeps_subject: bool = False
    """Whether it is about the earlier report's subject where a new report would be about another."""
    near: Match | None = None
    """Another report that the user may have meant to update."""


def find_target(archive: Archive, run: Run, reports: Sequence[Head], options: ReportOptions) -> UpdateTarget:
    """Decide which report the run is. Nothing is written."""
    name, replace = options.name, options.replace
    if name is not None and (path := record_named(archive, name)):
        return _target_by_name(run, path, replace)
    if name is None:
        _require_no_broken_twin(archive, run, reports)
    reports = [head for head in reports if head.kind == run.question.kind]
    likely = [head for head in reports if name is None and _may_be_updated(head, run)]
    matches = [Match(run, load_record(archive.record_path(head.name))) for head in likely]
    if updatable := [match for match in matches if match.difference is None]:
        best, *twins = _preferred(updatable, gives_verdict=options.words.get("verdict") is not None)
        if replace:
            return UpdateTarget(best.question, Merged(run.dataset), run.folders, best.name, best.record, replaces=True)
        return _as_update(best, near=next(iter(twins), None))
    return UpdateTarget(
        run.question, Merged(run.dataset), run.folders, name, near=_nearest(archive, run, reports, matches)
    )


def _target_by_name(run: Run, path: Path, replace: bool) -> UpdateTarget:
    try:
        earlier = load_record(path)
    except BadFile as error:
        if not replace or isinstance(error, NewerFormat):
            raise
        earlier = None
    if replace or earlier is None:
        return UpdateTarget(run.question, Merged(run.dataset), run.folders, path.stem, earlier, replaces=True)
    match = Match(run, earlier)
    if match.obstacle:
        raise CrewriftError(f"The report {match.name} {match.obstacle}. Choose another --name, or add --replace.")
    return _as_update(match)


def _as_update(match: Match, near: Match | None = None) -> UpdateTarget:
    if match.merged.lacking and not any(match.run.question.arms):
        raise CrewriftError(
            f"The report {match.name} used {match.merged.lacking}, which a record in format 1 does not keep, so it is "
            "left as it is. Give its folders of episodes too, or add --replace to report on the stored results alone."
        )
    if match.merged.lacking:
        raise CrewriftError(
            f"The report {match.name} used {match.merged.lacking}, which this run lacks and its record does not keep, "
            "so it is left as it is. Bring those files back, give a new --name, or add --replace to report on what is "
            "there now."
        )
    kept = match.knows_its_subjects and not match.has_default_subjects
    return UpdateTarget(
        match.question, match.merged, match.folders, match.name, match.record, keeps_subject=kept, near=near
    )


def _may_be_updated(head: Head, run: Run) -> bool:
    """Whether the report is worth loading. An archive may hold hundreds from one reused folder."""
    if not run.checksums_shared_with(head):
        # Episodes change their identities when they gain or lose their episode.json, which also dates them.
        had_ids = head.card.first is not None
        return run.has_folders_of(head) and (
            not head.card.id_checksums
            or any(bool(episode.id) != had_ids for episode in run.episodes if is_recognisable(episode))
        )
    if run.has_folders_of(head):
        return True
    distinct = {(episode.identity, episode.cause) for episode in run.episodes}
    return head.card.found == len(distinct) or head.card.clean == sum(cause is None for _, cause in distinct)


def _preferred(matches: list[Match], gives_verdict: bool) -> list[Match]:
    """The best of several reports that a run could update, the fullest first. They must answer one question.

    A run that names no target prefers a report that has none. But a verdict is never put on a report by a guess.
    """
    if len(matches) == 1:
        return matches
    best = max(match.preference for match in matches)
    tied = [match for match in matches if match.preference == best]
    if not gives_verdict:
        tied = [match for match in tied if match.card.target is None] or tied
    questions = {match.name: (*match.card.subjects, match.card.target, match.card.plan) for match in tied}
    if len(set(questions.values())) > 1 or (gives_verdict and len(tied) > 1):
        names = [f"{name} ({', '.join(filter(None, question))})" for name, question in questions.items()]
        raise CrewriftError(f"This run could update {listing(names)}. Choose one with --name, or give a new --name.")
    return sorted(tied, key=lambda match: (-match.shared, not match.has_same_episodes, match.name))


def _require_no_broken_twin(archive: Archive, run: Run, reports: Sequence[Head]) -> None:
    """Stop if a record that does not load, as during a merge conflict, mentions any of the run's episodes.

    It may be the report that the run should update, and going on would make a twin of it.
    """
    loaded = {head.name for head in reports}
    for path in archive.record_paths():
        if path.stem not in loaded:
            try:
                words = set(re.findall(rb"[\w-]+", read_bytes(path, limits.RECORD_BYTES)))
            except BadFile:
                continue
            names = [*(row.identity for row in run.episodes), *map(str, run.id_checksums)]
            if not words.isdisjoint(name.encode(errors="replace") for name in names):
                problem = "does not load, and holds some of these episodes, so this run may be its update"
                raise BadFile(path, f"{problem}. Resolve its conflict or restore it from git, or give a new --name")


def _nearest(archive: Archive, run: Run, reports: Sequence[Head], matches: list[Match]) -> Match | None:
    """The report that shares most episodes with a run that updates none."""
    loaded = {match.name for match in matches}
    others = [head for head in reports if head.name not in loaded and run.checksums_shared_with(head)]
    if others:
        head = max(others, key=run.checksums_shared_with)
        with suppress(BadFile):  # a broken record is no reason to refuse another report
            matches = [*matches, Match(run, load_record(archive.record_path(head.name)))]
    near = [match for match in matches if match.is_near]
    return max(near, key=lambda match: (not match.obstacle, match.shared), default=None)


def describe(target: UpdateTarget, name: str) -> list[str]:
    """What the run did to the archive, for the user. `name` is the report's final name."""
    merged = target.episodes
    if target.replaces:
        remarks = [f"Updated the report {name}, replacing it with what the folders hold now."]
    elif target.earlier:
        remarks = [
            f"Updated the report {name}" + (f", with {count(merged.added, 'new episode')}." if merged.added else ".")
        ]
    else:
        remarks = [f"Created the report {name}."]
    kept = []
    if merged.gone:
        kept.append(f"{count(merged.gone, 'episode')} that the folders no longer hold")
    if merged.completed:
        kept.append(f"the results, events or other facts that this run lacks for {count(merged.completed, 'episode')}")
    if kept:
        remarks.append(f"Kept from its record: {listing(kept)}. Add --replace to report on this run alone.")
    if target.keeps_subject and target.earlier:
        remarks.append(f"It is still about {listing(target.earlier.head.card.subjects)}.")
    if near := target.near:
        but = f", but {near.difference}" if near.difference else ""
        how = f"replace it, run again with --name {near.name} --replace"
        if not near.obstacle:
            how = f"update it, run again with --name {near.name}"
        remarks.append(f"Near match: {near.name} has {near.shared:,} of these episodes{but}. To {how}.")
    return remarks
