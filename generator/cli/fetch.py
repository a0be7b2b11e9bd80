"""`crewrift-gen fetch`"""

from pathlib import Path

import click

from generator import limits
from generator.cli.console import say, tell
from generator.errors import ObservatoryError


@click.command("fetch")
@click.option("--xreq", metavar="ID", help="An experience request.")
@click.option("--watch", is_flag=True, help="With --xreq: keep going until every episode has ended.")
@click.option("--policy", metavar="NAME[:vN]", help="A policy's recent games; without a version, of all its versions.")
@click.option("--round", "round_id", metavar="ID", help="A league round.")
@click.option(
    "-n",
    "most",
    type=click.IntRange(1, limits.EPISODES),
    metavar="N",
    help="Only the newest N episodes. Default: 100 of a policy, all of a request or round.",
)
@click.option("--no-replay", is_flag=True, help="Leave out the replays.")
@click.option("--no-logs", is_flag=True, help="Leave out policy logs and their zips.")
@click.option(
    "--jobs", type=click.IntRange(1, 32), default=8, show_default=True, metavar="N", help="Downloads at once."
)
@click.option("--elevated", is_flag=True, help="For the platform's staff: ask with their wider rights.")
@click.option("--server", metavar="URL", help="The platform's API. Default: https://softmax.com/api.")
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), required=True, metavar="DIR", help="Where to save them."
)
def command(
    xreq: str | None,
    watch: bool,
    policy: str | None,
    round_id: str | None,
    most: int | None,
    no_replay: bool,
    no_logs: bool,
    jobs: int,
    elevated: bool,
    server: str | None,
    out: Path,
) -> None:
    """Download episodes from the Observatory.

    Run it again with the same --out to get only what is missing. The token comes from SOFTMAX_TOKEN, or else from
    `softmax login`.
    """
    from generator.archive.layout import Archive
    from generator.archive.scaffold.ignoring import update_ignore_rules
    from generator.sources.observatory.download import Selection, download
    from generator.sources.observatory.folder import OptionalFiles
    from generator.sources.observatory.summary import summary

    sources = [
        Selection("request", xreq or "", most),
        Selection("policy", policy or "", most),
        Selection("round", round_id or "", most),
    ]
    chosen = [source for source in sources if source.name]
    if len(chosen) != 1:
        raise click.UsageError("give exactly one of --xreq, --policy and --round")
    if watch and not xreq:
        raise click.UsageError("--watch follows an experience request, so it needs --xreq")

    def keep_downloads_out_of_git() -> None:
        if archive := Archive.nearest(out) or Archive.nearest(Path.cwd()):
            with archive.locked():
                update_ignore_rules(archive)

    keep_downloads_out_of_git()
    wanted = OptionalFiles(replay=not no_replay, logs=not no_logs)
    try:
        done = download(chosen[0], wanted, out, server=server, jobs=jobs, watch=watch, elevated=elevated, tell=tell)
    finally:
        keep_downloads_out_of_git()
    say(summary(done, out))
    if done.worth_repeating:
        raise ObservatoryError("the server failed to deliver some files; run the same command again to get them")
