"""How many episodes count, and why the others do not."""

from collections import Counter
from collections.abc import Iterable, Sequence

from generator.analysis.figures import Counts, Excluded
from generator.episodes.episode import CAUSES, Cause, Episode
from generator.text import count, listing


def census(episodes: Sequence[Episode]) -> Counts:
    excluded = [Excluded(episode.source.name, episode.cause) for episode in episodes if episode.cause]
    complete = [e.timeline.complete for e in episodes if e.timeline and not e.cause]
    return Counts(len(episodes), len(episodes) - len(excluded), excluded, sum(complete), complete.count(False))


def by_cause(causes: Iterable[Cause | None]) -> dict[Cause, int]:
    counted = Counter(causes)
    return {cause: counted[cause] for cause in CAUSES if counted[cause]}


def causes_in_words(causes: dict[Cause, int]) -> str:
    return listing([f"{CAUSES[cause][0]} ({number:,})" for cause, number in causes.items()])


def census_in_words(counts: Counts) -> str:
    sentence = f"{counts.clean:,} of {count(counts.found, 'episode')} {'is' if counts.clean == 1 else 'are'} clean"
    causes = by_cause(item.cause for item in counts.excluded)
    return f"{sentence}. Excluded: {causes_in_words(causes)}." if causes else f"{sentence}."
