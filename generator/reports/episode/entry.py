"""An episode as a report lists it and as its page shows it."""

import shlex
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from generator.measures.figures import Example, Flagged, Norms, Pick
from generator.measures.flags import COMMON, FLAG_BY_KEY
from generator.model.rows import EpisodeRow
from generator.model.seat_events import SeatEvent, key_event
from generator.rendering import paths
from generator.reports.episode import drafts, story
from generator.reports.episode.game import WatchedGame

if TYPE_CHECKING:
    from generator.reports.view import Report

_PICK_LABELS: dict[Pick, str] = {
    "best": "Best as {role}",
    "typical": "Typical as {role}",
    "worst": "Worst as {role}",
    "changed": "{metric} as {role}",
    "rarest_flag": "Rarest flag",
    "own_timeout": "Own timeout",
}


@dataclass(frozen=True)
class KeyMoment:
    """Where to start watching."""

    tick: int
    slot: int
    text: str
    """What the seat did then, to follow "it"."""


@dataclass(frozen=True)
class Entry:
    report: "Report"
    index: int
    """The episode's number in the tables."""
    row: EpisodeRow
    flagged: Flagged | None
    """Why the report lists it. None for an episode that is only excluded, or only written about."""

    @property
    def reason(self) -> str | None:
        """What a person wrote about it."""
        return self.report.words.episodes.get(self.index)

    @property
    def replay(self) -> str | None:
        return self.report.record.stored.link(self.row)

    @cached_property
    def stem(self) -> str:
        return paths.episode_stem(self.row)

    @cached_property
    def href(self) -> str | None:
        """The address of its page from the report's, if it has one."""
        if self.index not in self.report.paged:
            return None
        return f"#episode-{self.stem}" if self.report.single_file else f"{self.stem}.md"

    @property
    def arm(self) -> int:
        return self.flagged.arm if self.flagged else self.report.record.stored.tables.first_arm[self.index]

    @cached_property
    def game(self) -> WatchedGame:
        """The seat that it was chosen for is the first of its own, and the subject's others follow."""
        stored, subjects = self.report.record.stored, self.report.subjects_in(self.arm)
        chosen = [self.flagged.slot] if self.flagged and self.flagged.slot is not None else []
        details, game_map = stored.details_of(self.index), stored.game_map(self.index)
        return WatchedGame(stored.tables, self.index, chosen, subjects, details, game_map)

    @property
    def culprits(self) -> str:
        return story.culprits(self.game)

    @cached_property
    def draft(self) -> str:
        """The automatic reason. Empty for an episode that the report did not choose."""
        item, figures = self.flagged, self.report.record.figures
        if item is None:
            return ""
        if self.report.just_made:
            return item.draft
        if figures.from_format_1:
            return drafts.draft_of_format_1(self.game, item)
        return drafts.draft(self.game, item, figures.metrics)

    @property
    def beyond_draft(self) -> list[str]:
        """A sentence for each other thing that it was chosen for."""
        item, figures = self.flagged, self.report.record.figures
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
        metrics = self.report.record.figures.metrics
        return list(dict.fromkeys(f"“{metrics[example.metric].label}”" for example in self.examples))

    def shown(self, example: Example) -> str:
        """A sentence on what an example's seat did in this game."""
        return drafts.example_sentence(self.game, example, self.report.record.figures.metrics)

    def moment_of(self, example: Example) -> KeyMoment | None:
        """Where to start watching an example. None if no event shows it."""
        return self._key_moment(drafts.example_event(self.game, example))

    @cached_property
    def key_moment(self) -> KeyMoment | None:
        """The event that shows best what the episode was chosen for."""
        item = self.flagged
        if item is None or self.row.cause or self.row.timeline is None:
            return None
        if item.examples:
            return self.moment_of(item.examples[0])
        kinds = [kind for mark in item.marks if mark.slot == item.slot for kind in FLAG_BY_KEY[mark.flag].shown_by]
        return self._key_moment(key_event(self.game.events(item.slot or 0), kinds))

    def _key_moment(self, event: SeatEvent | None) -> KeyMoment | None:
        return KeyMoment(event.tick, event.slot, story.describe(self.game, event)) if event else None

    @property
    def pick_label(self) -> str | None:
        """What a comparison chose it as, such as `Best as crew`."""
        item = self.flagged
        if item is None or item.pick is None:
            return None
        metric = self.report.record.figures.metrics[item.examples[0].metric].label if item.examples else ""
        return _PICK_LABELS[item.pick].format(role=self.game.seats[item.slot or 0].role, metric=metric)

    @cached_property
    def chosen_slots(self) -> set[int]:
        """The seats whose moments its page lists: those that it was chosen for, or else the subject's first."""
        marks = self.flagged.marks if self.flagged else []
        return {*self.game.own_slots[:1], *(each.slot for each in self.examples), *(mark.slot for mark in marks)}

    @property
    def lacks_details(self) -> bool:
        """Whether the record has no tracks and chat for it, as when a reason is written after the report."""
        return self.report.record.stored.details_of(self.index) is None

    @property
    def norms(self) -> Norms | None:
        """How the policy that the page is about usually does in that role."""
        seat = next(iter(self.game.own), None)
        return (
            self.report.norms(seat.policy, seat.role, self.arm) if seat and seat.role and not self.row.cause else None
        )

    @property
    def log_command(self) -> str:
        """A record keeps no path, so the reader must put in the part before the episode's own folder."""
        folder = f"PATH/TO/{shlex.quote(self.row.dir)}"
        return f"crewrift-gen episode {folder} {shlex.join(['--policy', self.game.own[0].policy])}"
