"""An episode as a report lists it and as its page shows it."""

import shlex
from collections.abc import Callable
from functools import cached_property

from msgspec import Struct

from generator.archive.records.schema import Record
from generator.measures.figures import Example, Flagged, Pick
from generator.measures.flags import COMMON, FLAG_BY_KEY
from generator.measures.seats import Seats
from generator.model.rows import EpisodeRow
from generator.rendering import paths
from generator.rendering.prose.passages import Prose
from generator.reports.episode import drafts, story
from generator.reports.episode.chronicle import SeatEvent, chronicle, event_at, most_telling
from generator.reports.episode.game import Game

_PICK_LABELS: dict[Pick, str] = {
    "best": "Best as {role}",
    "typical": "Typical as {role}",
    "worst": "Worst as {role}",
    "changed": "{metric} as {role}",
    "rarest_flag": "Rarest flag",
    "own_timeout": "Own timeout",
}


class Entry(Struct, frozen=True, dict=True):
    record: Record
    index: int
    """The episode's number in the tables."""
    flagged: Flagged | None
    """Why the report lists it. None for an episode that is only excluded, or only written about."""
    arm: int
    subjects: list[str]
    """The policy versions that the report is about in that arm."""
    href: str | None
    """The address of its page from the report's, if it has one."""
    reason: str | None
    """What a person wrote about it."""
    prose: Prose
    """Converts that to HTML."""
    edit_url: str | None
    has_fresh_draft: bool
    """Whether this run stored its draft, which then need not be worded again."""
    paged_seats: Callable[[], Seats]
    """Gives the seats of all the report's episodes with pages, which are measured together."""

    @property
    def row(self) -> EpisodeRow:
        return self.record.stored.rows[self.index]

    @property
    def replay(self) -> str | None:
        return self.record.stored.link(self.row)

    @cached_property
    def stem(self) -> str:
        return paths.episode_stem(self.row)

    @cached_property
    def game(self) -> Game:
        """The seat that it was chosen for is the first of its own, and the subject's others follow."""
        tables = self.record.stored.tables
        chosen = [self.flagged.slot] if self.flagged and self.flagged.slot is not None else []
        subjects = [seat.slot for seat in tables.seats(self.index) if seat.policy in self.subjects]
        own_slots, metrics = list(dict.fromkeys(chosen + subjects)), self.record.figures.metrics
        return Game(tables, self.index, own_slots, self.examples, metrics, self.paged_seats if self.href else None)

    @property
    def culprits(self) -> str:
        return story.culprits(self.game)

    @cached_property
    def draft(self) -> str:
        """The automatic reason. Empty for an episode that the report did not choose."""
        item, figures = self.flagged, self.record.figures
        if item is None:
            return ""
        if self.has_fresh_draft:
            return item.draft
        if figures.from_format_1:
            return drafts.draft_of_format_1(self.game, item)
        return drafts.draft(self.game, item, figures.metrics)

    @property
    def beyond_draft(self) -> list[str]:
        """A sentence for each other thing that it was chosen for."""
        item, figures = self.flagged, self.record.figures
        if item is None:
            return []
        if figures.from_format_1:
            return [text for flag, text in item.why if flag not in COMMON and text.rstrip(".") not in item.draft]
        return drafts.beyond_draft(self.game, item, figures.metrics)

    @property
    def examples(self) -> list[Example]:
        return self.flagged.examples if self.flagged else []

    @property
    def example_labels(self) -> list[str]:
        """The metrics that it shows, each in quotation marks."""
        metrics = self.record.figures.metrics
        return list(dict.fromkeys(f"“{metrics[example.metric].label}”" for example in self.examples))

    def shown(self, example: Example) -> str:
        """A sentence on what an example's seat did in this game."""
        return drafts.example_sentence(self.game, example, self.record.figures.metrics)

    def moment_of(self, example: Example) -> SeatEvent | None:
        """Where to start watching an example. None if no event shows it."""
        return drafts.example_event(self.game, example, self.record.figures.metrics)

    @cached_property
    def key_moment(self) -> SeatEvent | None:
        """The event that shows best what the episode was chosen for."""
        item = self.flagged
        if item is None or self.row.cause or self.row.timeline is None:
            return None
        if item.examples:
            return self.moment_of(item.examples[0])
        kinds = [kind for mark in item.marks if mark.slot == item.slot for kind in FLAG_BY_KEY[mark.flag].shown_by]
        found = most_telling(self.game, item.slot or 0, kinds)
        return event_at(chronicle(self.game, item.slot or 0), *found) if found else None

    @property
    def pick_label(self) -> str | None:
        """What a comparison chose it as, such as `Best as crew`."""
        item = self.flagged
        if item is None or item.pick is None:
            return None
        metric = self.record.figures.metrics[item.examples[0].metric].label if item.examples else ""
        return _PICK_LABELS[item.pick].format(role=self.game.seats[item.slot or 0].role, metric=metric)

    @cached_property
    def chosen_slots(self) -> set[int]:
        """The seats whose moments its page lists: those that it was chosen for, or else the subject's first."""
        marks = self.flagged.marks if self.flagged else []
        return {*self.game.own_slots[:1], *(each.slot for each in self.examples), *(mark.slot for mark in marks)}

    @property
    def log_command(self) -> str:
        """A record keeps no path, so the reader must put in the part before the episode's own folder."""
        folder = f"PATH/TO/{shlex.quote(self.row.dir)}"
        return f"crewrift-gen episode {folder} {shlex.join(['--policy', self.game.own[0].policy])}"
