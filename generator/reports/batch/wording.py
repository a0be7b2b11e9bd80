"""A batch's findings in sentences. They are made from the figures alone, each time that a page is rendered."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from generator.measures.metrics import BUILT_IN
from generator.measures.subject import versions
from generator.model.episode import ROLES, policy_name
from generator.model.timeline import CORRIDORS, Role
from generator.rendering import numbers
from generator.reports.batch.schema import BatchFigures, Finding, RoomShare, SubjectFigures, by_importance
from generator.stats.types import FEWEST_TO_TEST
from generator.text import count, listing, percent

MOST_VERSIONS = 3
"""In the headlines."""
MOST_OUTCOMES = 2
"""In one role's headline."""
_YARDSTICKS = ("win_rate", "tasks_mean", "kills_mean", "stall_share", "passed_up_share")
"""The metrics by which a headline says what the batch could have found."""


@dataclass(frozen=True)
class Headline:
    text: str
    finding: int | None = None
    """The index of the finding that it opens with."""


def headlines(figures: BatchFigures) -> list[Headline]:
    """What the batch found, the most important first. The first headline makes sense by itself."""
    if not figures.versions:
        return [Headline(_without_subject(figures))]
    if len(figures.versions) == 1:
        return _about(figures, figures.versions[0])
    told, untold = (ranked := versions_by_importance(figures))[:MOST_VERSIONS], ranked[MOST_VERSIONS:]
    lines = []
    for version in told:
        paragraphs = _about(figures, version, briefly=True)
        lines.append(Headline(" ".join(paragraph.text for paragraph in paragraphs), paragraphs[0].finding))
    closing = _no_field_for_wins(figures)
    if untold:
        differing = len({finding.policy for finding in figures.findings} - {version.policy for version in told})
        found = f", and {differing:,} of them {'differs' if differing == 1 else 'differ'} from the field"
        closing.insert(0, f"{count(len(untold), 'more version')} played{found if differing else ''}.")
    return [*lines, Headline(" ".join(closing))] if closing else lines


def versions_by_importance(figures: BatchFigures) -> list[SubjectFigures]:
    """The subject's versions: those with findings in the order of their findings, then the others by their games."""
    with_findings = dict.fromkeys(figures.findings[index].policy for index in by_importance(figures.findings))
    others = [version for version in figures.versions if version.policy not in with_findings]
    return [*map(figures.version, with_findings), *sorted(others, key=lambda v: -figures.policies[v.policy].both.seats)]


def sentence(figures: BatchFigures, index: int, who: str) -> str:
    """One finding, said of `who`: a policy's name, or `it`."""
    finding = figures.findings[index]
    if finding.role == "all":
        rates = "Its two win rates" if who == "it" else f"The two win rates of {who}"
        return f"{rates} add up to {percent(finding.value)}, against an average policy's 100%."
    place = _place(figures.illustrations[index].rooms)
    clause = _clause(figures, finding, "the field's ")
    return f"As {finding.role}, {who} {clause}{place}."


def _clause(figures: BatchFigures, finding: Finding, whose: str = "") -> str:
    """Such as `is killed in 82% of its games, against 58%`."""
    info = figures.metrics[finding.metric]
    own, field = numbers.value(info, finding.value), numbers.value(info, finding.field)
    metric = BUILT_IN.get(finding.metric)
    does = metric.wording.format(own) if metric and metric.wording else f"scores {own} on {info.label}"
    return f"{does}, against {whose}{field}"


def _place(rooms: Sequence[RoomShare]) -> str:
    if not rooms:
        return ""
    how = "mostly" if 2 * rooms[0].own > sum(room.own for room in rooms) else "above all"
    return f", {how} in {'the corridors' if rooms[0].room == CORRIDORS else rooms[0].room}"


def _about(figures: BatchFigures, version: SubjectFigures, *, briefly: bool = False) -> list[Headline]:
    """A paragraph for each role with findings, one for its wins, and one for the roles with nothing to say."""
    policy = version.policy
    if not figures.policies[policy].both.seats:
        return [Headline(f"{policy} played in no clean episode.")]
    topics: dict[str, list[int]] = {}
    for index in by_importance(figures.findings):
        if (finding := figures.findings[index]).policy == policy:
            topics.setdefault("wins" if finding.metric == "win_rate" else finding.role, []).append(index)
    topics.setdefault("wins", [])
    paragraphs: list[Headline] = []
    for topic, indexes in topics.items():
        who = "it" if paragraphs else policy
        if topic == "wins":
            text = " ".join([_wins(figures, version, who), *([] if briefly else _no_field_for_wins(figures))])
        else:
            text = _role_findings(figures, indexes, who, briefly)
        paragraphs.append(Headline(text, indexes[0] if indexes else None))
    quiet = [role for role in ROLES if role not in topics and figures.policies[policy].role(role).seats]
    if quiet and not figures.from_format_1 and not (briefly and paragraphs[0].finding is not None):
        paragraphs.append(Headline(" ".join(_nothing_found(figures, version, quiet, briefly))))
    return paragraphs


def _role_findings(figures: BatchFigures, indexes: list[int], who: str, briefly: bool) -> str:
    """The leading finding, then the behaviour that differs most if that is another, then the outcomes."""
    others = [figures.findings[index] for index in indexes[1:]]
    largest = figures.findings[min(indexes)]
    behaviours = [finding for finding in others if finding is largest and finding.kind == "behaviour"]
    outcomes = [finding for finding in others if finding.kind == "outcome"][: 1 if briefly else MOST_OUTCOMES]
    sentences = [sentence(figures, indexes[0], who)]
    for group in filter(None, (behaviours, outcomes)):
        sentences.append(f"It {', and '.join(_clause(figures, finding) for finding in group)}.")
    return " ".join(sentences)


def _wins(figures: BatchFigures, version: SubjectFigures, who: str) -> str:
    """Its wins in each role, against the field's if enough games were without it."""
    by_role = _games_without_subject(figures) >= FEWEST_TO_TEST and not figures.from_format_1
    crew, imposter = (_wins_in_role(figures, version, role, by_role) for role in ROLES)
    text = f"{'It' if who == 'it' else who} {crew}{'. It' if by_role else ', and'} {imposter}."
    if not version.win_sum:
        return text
    those = "Without draws and games against itself, those" if version.win_sum.left_out else "Those"
    side = _side(figures, version.policy, "all")
    return f"{text} {those} add up to {percent(version.win_sum.value)}, {side} an average policy's 100%."


def _games_without_subject(figures: BatchFigures) -> int:
    return max(side.metrics["win_rate"].episodes for side in figures.field.values())


def _no_field_for_wins(figures: BatchFigures) -> list[str]:
    """Why no headline compares the subject's wins with anything, where that needs saying."""
    games, own = _games_without_subject(figures), figures.topic.versions
    if (
        games >= FEWEST_TO_TEST
        or figures.from_format_1
        or any(version.win_sum for version in figures.versions)
        or not any(side.seats for side in figures.field.values())  # there is no field for anything, as is said
        or not any(figures.policies[label].both.metrics["win_rate"].episodes for label in own)
    ):
        return []
    who = "It" if len(versions(policy_name(own[0]), figures.policies)) == 1 else f"A version of {policy_name(own[0])}"
    sat_in = f"all but {games} of the games" if games else "every game"
    return [f"{who} sat in {sat_in}, so there is no field to compare its wins with."]


def _wins_in_role(figures: BatchFigures, version: SubjectFigures, role: Role, against_field: bool) -> str:
    own, field = figures.policies[version.policy].role(role), figures.field[role].metrics["win_rate"]
    wins = own.metrics["win_rate"]
    if wins.value is None:
        return f"has no known result as {role}" if own.seats else f"never played {role}"
    text = f"won {wins.total:,.0f} of {wins.over:,.0f} as {role} ({percent(wins.value)})"
    if not against_field or field.value is None:
        return text
    tested = "win_rate" in version.detectable.get(role, {})
    side = _side(figures, version.policy, role) if tested else "in too few games to compare with"
    return f"{text}, {side} the field's {percent(field.value)}"


def _side(figures: BatchFigures, policy: str, role: str) -> str:
    found = [f.good for f in figures.findings if (f.policy, f.role, f.metric) == (policy, role, "win_rate")]
    return "within noise of" if not found else "above" if found[0] else "below"


def _nothing_found(figures: BatchFigures, version: SubjectFigures, roles: list[Role], briefly: bool) -> Iterator[str]:
    """Why there is no finding in these roles: nothing differs, the games are too few, or there is no field."""
    found_any = any(finding.policy == version.policy for finding in figures.findings)

    def why(role: Role) -> str:
        if role in version.detectable:
            wins_differ = _side(figures, version.policy, role) != "within noise of"
            return f"nothing {'else ' if wins_differ else ''}differs from the field beyond chance"
        if not figures.field[role].seats:
            return "there is no field to compare it with"
        if 2 * version.against_itself[role] > figures.policies[version.policy].role(role).seats:
            return "it played against itself too often to be compared with the field"
        return "there are too few games to compare it with the field"

    for reason, group in groupby(roles, why):
        yield f"As {' and as '.join(group)}, {reason}."
    gaps = [gap for role in roles for gap in _detectable_gaps(figures, version, role)[:2]]
    if gaps and not (briefly or found_any):
        yield f"A batch of this size could have found gaps of about {listing(gaps)}."


def _detectable_gaps(figures: BatchFigures, version: SubjectFigures, role: Role) -> list[str]:
    gaps = version.detectable.get(role, {})
    measured = [(figures.metrics[key], gaps[key]) for key in _YARDSTICKS if key in gaps]
    return [f"{numbers.size(info, gap)} in {numbers.name(info, role)}" for info, gap in measured]


def _without_subject(figures: BatchFigures) -> str:
    policies = [policy for policy in figures.policies.values() if policy.both.seats]
    played = f"{count(len(policies), 'policy', 'policies')} played {count(figures.episodes.clean, 'clean game')}"
    if all(policy.both.wins is None for policy in policies):
        return f"{played}."
    return f"{played}: the crew won {figures.games_won['crew']:,} and the imposters {figures.games_won['imposter']:,}."
