"""Viewer links from the platform. A report does well enough without them, so nothing here stops one."""

from collections import Counter
from collections.abc import Mapping

import msgspec

from generator.errors import CrewriftError, Warn
from generator.model.links import is_permanent_viewer
from generator.sources.observatory.client import Client, Refused, RetryPolicy, route
from generator.sources.observatory.login import HOW_TO_LOG_IN, find_login
from generator.text import count

RETRY_POLICY = RetryPolicy(attempts=2, timeout_seconds=5, longest_wait_seconds=10)
_JOBS = 4


class _Session(msgspec.Struct):
    viewer_url: str


def mint_links(replays: Mapping[str, tuple[str, str, str | None]], server: str | None, warn: Warn) -> dict[str, str]:
    """For each key's (coworld id, replay URL, episode uuid), a viewer link if it is safe to publish. Warns once."""
    if not replays:
        return {}
    links: dict[str, str] = {}
    problems: Counter[str] = Counter()
    try:
        login = find_login(server)
        if login.token is None:
            raise CrewriftError(f"there is no token for {login.server}; {HOW_TO_LOG_IN}")
        with Client(login, RETRY_POLICY, _JOBS) as client:
            for key, answer in client.each(lambda key: (key, _mint(client, *replays[key])), list(replays)):
                if isinstance(answer, str):
                    links[key] = answer
                elif answer.status is None and answer.transient:
                    raise CrewriftError(f"{login.server} cannot be reached: {answer}")
                else:
                    problems[answer.cause] += 1
        why = "; ".join(f"{cause} for {number:,}" for cause, number in sorted(problems.items()))
    except CrewriftError as error:
        why = str(error)
    if lacking := len(replays) - len(links):
        warn(f"no viewer link was minted for {count(lacking, 'episode')}, so the offline link is used: {why}")
    return {key: links[key] for key in replays if key in links}


def _mint(client: Client, coworld_id: str, replay_url: str, uuid: str | None) -> str | Refused:
    body = {"coworld_id": coworld_id, "replay_uri": replay_url} | ({"episode_id": uuid} if uuid else {})
    try:
        url = client.json(route("v2", "coworlds", "replays", "session"), _Session, post=body).viewer_url
    except Refused as refusal:
        return refusal
    return url if is_permanent_viewer(url) else Refused("the link is temporary or private")
