"""A batch's findings in sentences. They are made from the figures alone, each time that a page is rendered."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from generator.measures.metrics import built_in
from generator.measures.subject import versions
from generator.model.episode import ROLES, policy_name
from generator.model.timeline import CORRIDORS, Role
from generator.rendering import numbers, telling
from generator.reports.batch.schema import BatchFigures, Finding, RoomShare, SubjectFigures, by_importance
from generator.stats.types import FEWEST_TO_TEST
from generator.text import count, listing, percent

MOST_VERSIONS = MOST_GAMES = 3
"""In the headlines."""
MOST_BEHAVIOURS = MOST_OUTCOMES = 2
"""In the headlines, for each role."""
SIGNS = {"good": "✓", "bad": "✗", "": "◆"}
"""By a finding's tone: a strength, a fault, and a difference that is neither."""
_YARDSTICKS = ("win_rate", "tasks_mean", "kills_mean", "stall_share", "passed_up_share")
"""The metrics by which a headline says what the batch could have found."""


class Headline(Struct, frozen=True):
    """A paragraph. It never holds both a strength and a fault, so one sign tells the reader which it is."""

    opening: str
    stressed: str = ""
    rest: str = ""
    finding: Finding | None = None
    """The one that it opens with."""

    @property
    def sign(self) -> str:
        return SIGNS[self.finding.tone] if self.finding else ""

    @property
    def text(self) -> str:
        return f"{self.sign} {self.opening}{self.stressed}{self.rest}".strip()


def headlines(figures: BatchFigures) -> list[Headline]:
    """What the batch found, the most important first. The first headline makes sense by itself."""
    if not figures.versions:
        return [Headline(_without_subject(figures))]
    if figures.games:
        return _by_game(figures)
    if len(figures.versions) == 1:
        return _of_version(figures, figures.versions[0])
    leading, untold = (ranked := versions_by_importance(figures))[:MOST_VERSIONS], ranked[MOST_VERSIONS:]
    lines = [line for version in leading for line in _of_version(figures, version, briefly=True)]
    closing = _no_field_for_wins(figures)
    if untold:
        differing = len({finding.policy for finding in figures.findings} - {version.policy for version in leading})
        found = f", and {differing:,} of them {'differs' if differing == 1 else 'differ'} from the field"
        closing.insert(0, f"{count(len(untold), 'more version')} played{found if differing else ''}.")
    return [*lines, Headline(" ".join(closing))] if closing else lines


def _by_game(figures: BatchFigures) -> list[Headline]:
    """The leading version in each game or variant that the subject played."""
    lines = []
    for game in [game for game in figures.games if game.versions][:MOST_GAMES]:
        part = figures.in_game(game.name)
        for line in _of_version(part, versions_by_importance(part)[0], briefly=True):
            opening = re.sub(r"^(As|It|Its|The)\b", lambda word: word[0].lower(), line.opening)
            lines.append(replace(line, opening=f"In {game.name}, {opening}"))
    return lines or [Headline(f"{figures.subject} played in no clean episode.")]


def versions_by_importance(figures: BatchFigures) -> list[SubjectFigures]:
    """The subject's versions: those with findings in the order of their findings, then the others by their games."""
    with_findings = dict.fromkeys(finding.policy for finding in by_importance(figures.findings))
    others = [version for version in figures.versions if version.policy not in with_findings]
    return [*map(figures.version, with_findings), *sorted(others, key=lambda v: -figures.policies[v.policy].both.seats)]


def told(figures: BatchFigures, finding: Finding, who: str) -> Headline:
    """One finding beside the field's figure, said of `who`: a policy's name, or `it`."""
    if finding.role == "all":
        return Headline(f"{_capital(who)} ", _against_average(finding), f". {_sum_of_wins(finding.value)}", finding)
    info, shown = figures.metrics[finding.metric], figures.illustration(finding)
    rest = f"{_place(shown.rooms)}. {telling.field_figure(finding.metric, info, finding.field)}"
    return Headline(f"As {finding.role}, {who} ", telling.figure(finding.metric, info, finding.value), rest, finding)


def _capital(who: str) -> str:
    return "It" if who == "it" else who


def _place(rooms: Sequence[RoomShare]) -> str:
    if not rooms:
        return ""
    how = "mostly" if 2 * rooms[0].own > sum(room.own for room in rooms) else "above all"
    return f", {how} in {'the corridors' if rooms[0].room == CORRIDORS else rooms[0].room}"


def _of_version(figures: BatchFigures, version: SubjectFigures, *, briefly: bool = False) -> list[Headline]:
    """Its leading behaviours, its outcomes, its wins, and the roles with nothing to say. Strengths come last."""
    policy = version.policy
    if not figures.policies[policy].both.seats:
        return [Headline(f"{policy} played in no clean episode.")]
    found = [finding for finding in by_importance(figures.findings) if finding.policy == policy]
    groups = _paragraphs(figures, [each for each in found if each.metric != "win_rate"])[: 1 if briefly else None]
    lost = [finding for finding in found if finding.metric == "win_rate" and not finding.good]
    # Its wins follow the faults, and otherwise close the findings.
    wins_at = len([group for group in groups if not group[0].good]) if lost else len(groups)
    paragraphs: list[Headline] = []
    for group in [*groups[:wins_at], [], *groups[wins_at:]]:
        who = "it" if paragraphs else policy
        paragraphs += [_paragraph(figures, group, who)] if group else _wins(figures, version, who)
    differing = {finding.role for finding in found if finding.metric != "win_rate"}
    quiet = [role for role in ROLES if role not in differing and figures.policies[policy].role(role).seats]
    closing = [] if briefly else _no_field_for_wins(figures)
    if quiet and not figures.from_format_1 and not (briefly and found):
        closing += _nothing_found(figures, version, quiet, briefly)
    if closing and paragraphs[-1].finding is None:
        return [*paragraphs[:-1], Headline(" ".join([paragraphs[-1].text, *closing]))]
    return [*paragraphs, Headline(" ".join(closing))] if closing else paragraphs


def _paragraphs(figures: BatchFigures, findings: Sequence[Finding]) -> list[list[Finding]]:
    """The findings that the headlines tell: each behaviour alone, then the bad outcomes, then the good ones."""
    behaviours: list[list[Finding]] = []
    for finding in findings:
        if finding.kind == "behaviour" and [each.role for (each,) in behaviours].count(finding.role) < MOST_BEHAVIOURS:
            behaviours.append([finding])
    outcomes: dict[bool | None, list[Finding]] = {False: [], True: []}
    for finding in findings:
        if finding.kind != "outcome" or any(_already_tells(figures, each, finding) for (each,) in behaviours):
            continue
        if [each.role for each in outcomes[finding.good]].count(finding.role) < MOST_OUTCOMES:
            outcomes[finding.good].append(finding)
    return sorted(filter(None, [*behaviours, *outcomes.values()]), key=lambda group: bool(group[0].good))


def _already_tells(figures: BatchFigures, behaviour: Finding, outcome: Finding) -> bool:
    """Whether a behaviour's paragraph tells of the acts that an outcome counts, and on the same side."""
    if behaviour.role != outcome.role or figures.metrics[outcome.metric].own:
        return False
    for key, is_higher in {behaviour.metric: behaviour.is_higher, **figures.illustration(behaviour).also}.items():
        metric = built_in(key)
        if metric and outcome.metric in metric.counted_in and outcome.good == (is_higher == (metric.sign > 0)):
            return True
    return False


def _paragraph(figures: BatchFigures, group: Sequence[Finding], who: str) -> Headline:
    first = told(figures, group[0], who)
    also = figures.illustration(group[0]).also
    changes = [telling.change(key, telling.info_of(key, figures.metrics), higher) for key, higher in also.items()]
    sentences = [f"It also {', and '.join(changes)}."] if changes else []
    for role in sorted(ROLES, key=lambda role: role != group[0].role):
        if clauses := [_clause(figures, finding) for finding in group[1:] if finding.role == role]:
            sentences.append(f"{'It also' if role == group[0].role else f'As {role}, it'} {', and '.join(clauses)}.")
    return replace(first, rest=" ".join([first.rest, *sentences]))


def _clause(figures: BatchFigures, finding: Finding) -> str:
    """Such as `is killed in 82% of its games (the field 58%)`."""
    info = figures.metrics[finding.metric]
    return f"{telling.figure(finding.metric, info, finding.value)} (the field {numbers.value(info, finding.field)})"


def _wins(figures: BatchFigures, version: SubjectFigures, who: str) -> list[Headline]:
    """Its wins in each role, against the field's if enough games were without it."""
    found = {f.role: f for f in figures.findings if (f.policy, f.metric) == (version.policy, "win_rate")}
    by_role = _games_without_subject(figures) >= FEWEST_TO_TEST and not figures.from_format_1
    wins = {role: _wins_in_role(figures, version, role, by_role) for role in ROLES}
    if by_role and found:
        roles = sorted(ROLES, key=lambda role: bool(found[role].good) if role in found else 2)
        named = zip(roles, (_capital(who), "It"), strict=True)
        return [Headline(f"{name} {wins[role]}.", finding=found.get(role)) for role, name in named]
    text = f"{_capital(who)} {wins['crew']}{'. It' if by_role else ', and'} {wins['imposter']}."
    if not version.win_sum:
        return [Headline(text)]
    if (finding := found.get("all")) is None:
        return [Headline(f"{text} Over both roles, an average policy could well have done the same.")]
    apart = ", without draws and games against itself" if version.win_sum.left_out else ""
    return [Headline(f"{text} So it ", _against_average(finding), f". {_sum_of_wins(finding.value, apart)}", finding)]


def _against_average(finding: Finding) -> str:
    return f"wins {'more' if finding.good else 'less'} often than an average policy would"


def _sum_of_wins(total: float, apart: str = "") -> str:
    return f"An average policy's two win rates add up to 100%, and its own add up to {percent(total)}{apart}."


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
    if "win_rate" not in version.detectable.get(role, {}):
        return f"{text}, in too few games to compare with the field's {percent(field.value)}"
    if finding := _finding_on_wins(figures, version.policy, role):
        return f"{text}, {'above' if finding.good else 'below'} the field's {percent(field.value)}"
    return f"{text}, which may differ from the field's {percent(field.value)} only by chance"


def _finding_on_wins(figures: BatchFigures, policy: str, role: str) -> Finding | None:
    return next((f for f in figures.findings if (f.policy, f.role, f.metric) == (policy, role, "win_rate")), None)


def _nothing_found(figures: BatchFigures, version: SubjectFigures, roles: list[Role], briefly: bool) -> Iterator[str]:
    """Why there is no finding in these roles: nothing differs, the games are too few, or there is no field."""
    found_any = any(finding.policy == version.policy for finding in figures.findings)

    def why(role: Role) -> str:
        if role in version.detectable:
            wins_differ = _finding_on_wins(figures, version.policy, role)
            return f"nothing {'else ' if wins_differ else ''}differs from the field beyond chance"
        if not figures.field[role].seats:
            return "there is no field to compare it with"
        if 2 * version.against_itself[role] > figures.policies[version.policy].role(role).seats:
            return "it played against itself too often to be compared with the field"
        played = figures.policies[version.policy].role(role)
        if played.metrics["win_rate"].episodes >= FEWEST_TO_TEST > played.metrics["no_vote_rate"].episodes:
            return "too few of its games have a results file to compare its play with the field's"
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
    parts = [f"In {game.name}, {_who_won(figures.in_game(game.name))}" for game in figures.games[:MOST_GAMES]]
    advice = "No policy was in more games than every other, so there are no findings. To get some, give --policy NAME."
    return " ".join([*(parts or [_who_won(figures)]), advice])


def _who_won(figures: BatchFigures) -> str:
    policies = [policy for policy in figures.policies.values() if policy.both.seats]
    played = f"{count(len(policies), 'policy', 'policies')} played {count(figures.episodes.clean, 'clean game')}"
    if all(policy.both.wins is None for policy in policies):
        return f"{played}."
    return f"{played}: the crew won {figures.games_won['crew']:,} and the imposters {figures.games_won['imposter']:,}."
