"""Which episodes count."""

from collections.abc import Mapping

from generator.model.episode import Cause, Results, Setting


def exclusion(
    results: Results, roles: str, failed: bool, settings: Mapping[str, Setting], tasks_per_player: int | None
) -> Cause | None:
    """Why an episode that has results is excluded, or None if it is clean.

    It is the first cause that applies, in the order of `CAUSES`. `roles` has a letter per seat, as in `Episode.roles`,
    and `failed` is the platform's word.
    """
    if results.connect_timeout and any(results.connect_timeout):
        return "connect_timeout"
    if results.disconnect_timeout and any(results.disconnect_timeout):
        return "disconnect_timeout"
    if failed:
        return "failed_status"
    if "?" in roles or "i" not in roles or "c" not in roles:
        return "roles_missing"
    if _nobody_played(results):
        return "no_play"
    if float(settings.get("maxGames", 1)) > 1:
        return "several_games"
    for slot, done in enumerate(results.tasks or ()):
        if done and (roles[slot] == "i" or (tasks_per_player and done > tasks_per_player)):
            return "several_games"
    return None


def _nobody_played(results: Results) -> bool:
    """No task, no kill and no vote. Votes count because a game can be won by ejections alone."""
    tasks, kills = results.tasks, results.kills
    if not tasks or not kills or any(tasks) or any(kills) or None in tasks + kills:
        return False
    return not any(results.vote_players or ()) and not any(results.vote_skip or ())


def timed_out(results: Results) -> tuple[int, ...]:
    """The slots that never connected, or that stayed away."""
    columns = results.connect_timeout or (), results.disconnect_timeout or ()
    return tuple(sorted({slot for column in columns for slot, late in enumerate(column) if late}))
