"""Which episodes count."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress

from msgspec.structs import replace

from generator.model.episode import Cause, Episode, Results, Setting


def exclusion(
    results: Results, roles: str, failed: bool, settings: Mapping[str, Setting], tasks_per_player: int | None
) -> Cause | None:
    """The first cause that applies to an episode that has results."""
    if results.connect_timeout and any(results.connect_timeout):
        return "connect_timeout"
    if results.disconnect_timeout and any(results.disconnect_timeout):
        return "disconnect_timeout"
    if failed:
        return "failed_status"
    if "?" in roles or "i" not in roles or "c" not in roles:
        return "roles_missing"
    tasks, kills = results.tasks, results.kills
    if tasks and kills and not any(tasks) and not any(kills) and None not in tasks + kills:
        return "no_play"
    if float(settings.get("maxGames", 1)) > 1:
        return "several_games"
    if tasks and any(compress(tasks, map("i".__eq__, roles))):
        return "several_games"
    if tasks and tasks_per_player and max(filter(None, tasks), default=0) > tasks_per_player:
        return "several_games"
    return None


def timed_out(results: Results) -> tuple[int, ...]:
    columns = results.connect_timeout or (), results.disconnect_timeout or ()
    return tuple(sorted({slot for column in columns for slot, late in enumerate(column) if late}))


def game_ids(episodes: Sequence[Episode]) -> list[str]:
    """An id for each episode, equal for those that are one game."""
    # A request row has both ids; the same game may be here under either one alone.
    games = {episode.id: episode.identity for episode in episodes if episode.id != episode.identity and episode.id}
    return [games.get(episode.identity, episode.identity) for episode in episodes]


def mark_duplicates(episodes: Iterable[Episode]) -> list[Episode]:
    """Of the folders that hold one episode, count the first that says most about it."""
    kept = list(episodes)
    holder: dict[str, int] = {}
    for index, (episode, game) in enumerate(zip(kept, game_ids(kept), strict=True)):
        if not episode.ran:
            continue
        earlier = holder.setdefault(game, index)
        if earlier != index:
            loser, holder[game] = (earlier, index) if _detail(episode) > _detail(kept[earlier]) else (index, earlier)
            kept[loser] = replace(kept[loser], cause="duplicate" if kept[loser].roles else "no_results", at_fault=())
    return kept


def _detail(episode: Episode) -> tuple[bool, bool, bool]:
    source = episode.source
    return bool(episode.roles), source.request is not None, bool(source.events or source.replay)
