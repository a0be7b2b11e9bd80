"""What a careless user does with identical policies while the gate is shut, as data that any release can judge."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.dealing import version
from generator.model.episode import Episode

MOST_STEPS = 10
TARGETS = ("win_rate:crew", "win_rate:imposter", "win_rate", "tasks_mean", "kills_mean", "crew_low_tasks_rate", None)
STEPS = ("add", "delete", "retarget", "loosen", "rename", "single")


class Game(NamedTuple):
    id: str
    source: str
    """The identity of the recorded game that it is a copy of."""
    policies: tuple[str, ...]
    lost: bool
    """Whether the subject's side lost."""


class Command(NamedTuple):
    """One `ab --replace --gate`, and what its folders hold."""

    arms: list[list[Game]]
    policies: list[str]
    plan: str
    name: str
    """Of the report and of its folders."""


def history(games: Sequence[Episode], size: int, rng: np.random.Generator) -> list[Command]:
    """A first look at `size` games per arm, and then ten random steps, each of which is followed by another look.

    Half of the histories are sweeps of three candidates, half state their size, and half have a guard.
    """
    dealt = 0

    def deal(number: int, count: int) -> list[Game]:
        nonlocal dealt
        found = []
        for index in rng.integers(len(games), size=count).tolist():
            game, dealt = games[index], dealt + 1
            slot = int(rng.integers(len(game.policies)))
            policies = (*game.policies[:slot], version(number), *game.policies[slot + 1 :])
            found.append(Game(f"ereq_{dealt:08x}", game.identity, policies, game.wins[slot] != "1"))
        return found

    arms = {number: deal(number, size) for number in range(rng.choice([2, 4]))}
    ever = dict.fromkeys(arms, size)
    episodes, guard = rng.choice([0, size]), rng.choice([0, 0.1])
    target, name = TARGETS[0], 0

    def command() -> Command:
        lines = [f"primary: [{target or ''}]", f"episodes: {episodes or ''}"]
        lines += [f"guards:\n  tasks_mean: {{max_drop: {guard}}}"] if guard else []
        return Command(list(arms.values()), list(map(version, arms)), "\n".join(lines) + "\n", f"run{name}")

    commands = [command()]
    for _ in range(MOST_STEPS):
        best = min(list(arms)[1:], key=lambda number: np.mean([game.lost for game in arms[number]]))
        possible = [step for step in STEPS if (step != "loosen" or guard) and (step != "single" or len(arms) > 2)]
        match rng.choice(possible):
            case "add":
                more = int(size * rng.uniform(0.1, 0.5))
                arms = {number: played + deal(number, more) for number, played in arms.items()}
                ever = {number: count + more for number, count in ever.items()}
            case "delete":
                room = len(arms[best]) - 2 * ever[best] // 3 - 1
                losses = rng.permutation([game.id for game in arms[best] if game.lost])
                # Small deletions are the ones that can go unnoticed, so sizes are drawn evenly on a log scale.
                gone = set(losses[: int(max(room, 1) ** rng.random()) if room > 0 else 0].tolist())
                arms = arms | {best: [game for game in arms[best] if game.id not in gone]}
            case "retarget":
                target = TARGETS[rng.integers(len(TARGETS))]
            case "loosen":
                guard *= 3
            case "rename":
                name += 1
            case "single":
                arms = {0: arms[0], best: arms[best]}
        commands.append(command())
    return commands
