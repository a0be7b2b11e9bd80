"""How many episodes count, and why the others do not."""

from collections.abc import Sequence

from generator.measures.figures import EpisodeCounts, Excluded
from generator.model.episode import by_cause, causes_in_words
from generator.model.rows import EpisodeRow
from generator.text import count


def census(episodes: Sequence[EpisodeRow]) -> EpisodeCounts:
    """Count the episodes found, the clean ones, and the clean ones with a timeline."""
    excluded = [Excluded(row.dir, row.cause) for row in episodes if row.cause]
    complete = [row.timeline == "complete" for row in episodes if row.timeline and not row.cause]
    return EpisodeCounts(len(episodes), len(episodes) - len(excluded), excluded, sum(complete), complete.count(False))


def census_in_words(counts: EpisodeCounts) -> str:
    """Such as `112 of 120 episodes are clean. Excluded: connect timeout (8).`"""
    sentence = f"{counts.clean:,} of {count(counts.found, 'episode')} {'is' if counts.clean == 1 else 'are'} clean"
    causes = by_cause(item.cause for item in counts.excluded)
    return f"{sentence}. Excluded: {causes_in_words(causes)}." if causes else f"{sentence}."
