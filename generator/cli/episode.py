"""`crewrift-gen episode`"""

from pathlib import Path

import click

from generator.cli.console import say, warn
from generator.cli.options import PATH, archive_option, expander_option, json_option


@click.command("episode")
@click.argument("episode", type=PATH)
@click.option(
    "--policy",
    metavar="NAME[:vN]",
    help="Whose story to tell. Default: its report's or the archive's, else everyone's.",
)
@expander_option
@json_option("Also write the facts here, without log lines.")
@archive_option
def command(
    episode: Path, policy: str | None, expand_replay: str | None, json_file: Path | None, folder: Path | None
) -> None:
    """Tell what happened in one episode.

    Prints the fact sheet, and the policy's own log lines at each key moment. EPISODE is the episode's folder, a file of
    its results, events or replay, or any name or id that a report gives it. If its folder is gone, the game is told
    from the archive, without log lines.
    """
    from generator.archive.layout import Archive
    from generator.cli.paths import check_json_output, write_json
    from generator.pipeline.expander import find_expander
    from generator.pipeline.one_episode import open_episode
    from generator.rendering.templates import Templates
    from generator.reports.episode import fact_sheet

    archive = Archive.nearby(folder)
    check_json_output(archive, json_file)
    expander = find_expander(archive, expand_replay)
    game, source, report = open_episode(archive, episode, policy, expander, warn)
    if json_file:
        write_json(json_file, fact_sheet.as_json(game))
    templates = Templates(archive.templates, terminal=True)
    say(fact_sheet.as_text(game, templates, source=source, report=report, has_expander=bool(expander)))
