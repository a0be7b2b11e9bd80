"""What every seat did in meetings: its votes and its chat, and how they stand to everyone else's."""

import re
from functools import cached_property

import numpy as np

from generator.measures.play import NOBODY, Acts, Play, one_each
from generator.measures.spans import expand
from generator.stats.estimates import Floats, Indexes, Mask

_WORD_BREAK = re.compile(r"[^a-z]+")


class Ballots:
    """A meeting is an index into what `Play.read` gives of the table `meetings`."""

    def __init__(self, play: Play) -> None:
        self._play, self._seats = play, play.seats

    def _meetings_of(self, table: str) -> Indexes:
        """For each row of `votes` or `chats`, its meeting."""
        first = self._play.read("meetings", "episode").searchsorted(self._play.read(table, "episode"))
        return np.asarray(first + self._play.ticks(table, "meeting") - 1)

    @cached_property
    def _vote_meetings(self) -> Indexes:
        return self._meetings_of("votes")

    @cached_property
    def every(self) -> Acts:
        """An act for each meeting at which a seat was alive. `other` is the player whom it voted for.

        A vote that timed out, or whose time was not stored, has the tick at which its meeting was called.
        """
        play = self._play
        tick = np.maximum(play.ticks("votes"), play.ticks("meetings")[self._vote_meetings])
        return Acts.of(play.seat_in("votes", "voter_slot"), tick, other=play.seat_in("votes", "target_slot"))

    def is_kind(self, votes: Acts, kind: str) -> Mask:
        """Whether each is a `skip`, a `timeout` or for a `player`."""
        return np.asarray(self._play.read("votes", "kind")[votes.row] == kind)

    @cached_property
    def cast(self) -> Acts:
        """The votes for a player, and the skips."""
        return self.every[~self.is_kind(self.every, "timeout")]

    @cached_property
    def named(self) -> Acts:
        """The votes for a player."""
        return self.every[self.every.other != NOBODY]

    def meeting(self, votes: Acts) -> Indexes:
        return self._vote_meetings[votes.row]

    def delay(self, votes: Acts) -> Indexes:
        """The ticks from the call of each vote's meeting until the vote."""
        return votes.tick - self._play.ticks("meetings")[self.meeting(votes)]

    def for_other_side(self, votes: Acts) -> Mask:
        crew = self._seats.crew
        return np.asarray((votes.other != NOBODY) & (crew[votes.other] != crew[votes.seat]))

    def for_own_side(self, votes: Acts) -> Mask:
        return np.asarray((votes.other != NOBODY) & ~self.for_other_side(votes))

    def ejecting(self, votes: Acts) -> Mask:
        """Whether the meeting ejected the player whom each vote named."""
        ejected = self._play.seat_in("meetings", "ejected_slot")[self.meeting(votes)]
        return np.asarray((votes.other != NOBODY) & (votes.other == ejected))

    @cached_property
    def misejections(self) -> Acts:
        """A crewmate's votes for another crewmate whom that meeting ejected."""
        votes = self.named
        wrong = self._seats.crew[votes.seat] & self.for_own_side(votes) & (votes.other != votes.seat)
        return votes[wrong & self.ejecting(votes)]

    def caller(self, votes: Acts) -> Indexes:
        """Who called each vote's meeting."""
        return self._play.seat_in("meetings", "caller_slot")[self.meeting(votes)]

    def beside(self, votes: Acts, others: Acts, their_meetings: Indexes | None = None) -> tuple[Indexes, Acts]:
        """Pairs each vote with each of some other acts of its meeting: the number of the vote, and that act.

        The other acts are votes too, unless `their_meetings` says where they belong.
        """
        meetings = self.meeting(others) if their_meetings is None else their_meetings
        order = np.argsort(meetings, kind="stable")
        in_order, own = meetings[order], self.meeting(votes)
        which, other = expand(in_order.searchsorted(own), in_order.searchsorted(own, "right"))
        return which, others[order[other]]

    def count_others(self, votes: Acts, *, when: int = 0, same: bool = False) -> Floats:
        """For each vote, how many others were cast in its meeting.

        `when` keeps only those before it (-1) or after it (1), and `same` only those for the same player.
        """
        which, theirs = self.beside(votes, self.named if same else self.cast)
        counted = theirs.seat != votes.seat[which]
        if when:
            counted &= np.sign(theirs.tick - votes.tick[which]) == when
        if same:
            counted &= theirs.other == votes.other[which]
        return np.bincount(which, counted, len(votes)).astype(float)

    def received(self, votes: Acts) -> Floats:
        """For each vote, how many other players voted for its seat in that meeting."""
        which, theirs = self.beside(votes, self.named)
        against = (theirs.other == votes.seat[which]) & (theirs.seat != theirs.other)
        return np.bincount(which, against, len(votes)).astype(float)

    # Chat

    @cached_property
    def messages(self) -> Acts:
        return Acts.of(self._play.seat_in("chats"), self._play.ticks("chats"))

    @cached_property
    def chats(self) -> Acts:
        """The messages, with `other` as the first other player whom each names. Players name each other by colour."""
        play, said = self._play, self.messages
        colour, colours = self._seats.tables.codes("seats", "color")
        texts, text = np.unique(self.chat_text(said), return_inverse=True)
        all_texts = play.codes("chats", "text")[1]
        # Where each colour first stands in each distinct text. The last column is for a seat with no colour.
        sought = [*map(_as_words, colours), "\0"]
        places = [[words.find(each) for each in sought] for words in (_as_words(all_texts[code]) for code in texts)]
        which, other = play.others(said)
        place = np.array(places, np.intp).reshape(-1, len(sought))[text[which], self._seats.of_rows(colour)[other]]
        order = np.argsort(place, kind="stable")
        named = one_each(len(said), which[order], other[order], place[order] >= 0)
        return Acts(said.seat, said.tick, said.ticks, named, said.row)

    def chat_meeting(self, chats: Acts) -> Indexes:
        return self._meetings_of("chats")[chats.row]

    def chat_delay(self, chats: Acts) -> Indexes:
        return chats.tick - self._play.ticks("meetings")[self.chat_meeting(chats)]

    def chat_text(self, chats: Acts) -> Indexes:
        """For each message, a number that is equal for equal texts."""
        return np.asarray(self._play.codes("chats", "text")[0][chats.row])

    def spoke(self, votes: Acts) -> Mask:
        """For each vote, whether its seat sent any message in that meeting."""
        which, said = self.beside(votes, self.messages, self.chat_meeting(self.messages))
        return np.asarray(np.bincount(which, said.seat == votes.seat[which], len(votes)) > 0)

    def follows_chat(self, votes: Acts, *, own: bool) -> Mask:
        """Whether each vote is for a player whom an earlier message named: the seat's `own`, or else another's."""
        which, said = self.beside(votes, self.chats, self.chat_meeting(self.chats))
        fits = (said.other == votes.other[which]) & (said.tick <= votes.tick[which])
        return np.asarray(np.bincount(which, fits & ((said.seat == votes.seat[which]) == own), len(votes)) > 0)


def _as_words(text: str) -> str:
    """In lower case, with a space on each side of every word."""
    return _WORD_BREAK.sub(" ", f" {text.lower()} ")
