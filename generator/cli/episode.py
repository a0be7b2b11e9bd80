"""`crewrift-gen episode`"""

from pathlib import Path

import click

from generator.cli.console import say, warn
from generator.cli.options import PATH, archive_option, expander_option, json_option


@click.command("episode")
@click.argument("episode_dir", type=PATH, metavar="DIR")
@click.option("--policy", metavar="NAME[:vN]", help="Whose story to tell. Default: the archive's, else everyone's.")
@expander_option
@json_option("Also write the facts here, without log lines.")
@archive_option
def command(
    episode_dir: Path, policy: str | None, expand_replay: str | None, json_file: Path | None, folder: Path | None
) -> None:
    """Tell what happened in one episode.

    Prints the fact sheet, and the policy's own log lines at each key moment. DIR is the episode's folder, or a file of
    its results, events or replay. It needs no archive.
    """
    from generator.archive.layout import Archive
    from generator.cli.paths import check_json_output, write_json
    from generator.measures.subject import Wanted, own_slots
    from generator.pipeline.expander import find_expander
    from generator.rendering.templates import Templates
    from generator.reports.episode import fact_sheet
    from generator.sources.folders.discovery import one_source
    from generator.sources.loading import load_one
    from generator.sources.logs.excerpt import read_excerpt

    archive = Archive.nearby(folder)
    check_json_output(archive, json_file)
    source = one_source(episode_dir, warn)
    expander = find_expander(archive, expand_replay)
    episode = load_one(source, expander, warn)
    game = fact_sheet.game_of(episode, own_slots(episode, Wanted(policy, None, archive.config.settings.policy)))
    logs = {
        slot: read_excerpt(source, slot, [tick for tick, _ in fact_sheet.log_moments(game, slot)])
        for slot in game.own_slots
        if game.timeline
    }
    if json_file:
        write_json(json_file, fact_sheet.as_json(game))
    say(
        fact_sheet.as_text(
            episode, game, logs, Templates(archive.templates, terminal=True), has_expander=bool(expander)
        )
    )
