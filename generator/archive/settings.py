"""What an archive's mkdocs.yml says to us."""

from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from generator import safe_yaml
from generator.errors import BadFile, OtherSite
from generator.measures.declared import Declared


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """`extra.crewrift`."""

    policy: str | None = None
    expand_replay: str | None = None
    expand_seconds: Annotated[float, Meta(gt=0)] = 60.0
    hosted_fonts: str | None = None
    """Read by the theme alone."""
    metrics: dict[str, Declared] = {}


class Config(Struct, frozen=True):
    settings: Settings
    docs_dir: str = "content"
    repo_url: str | None = None
    edit_uri: str | None = None


def read_config(path: Path) -> Config:
    config = _given(safe_yaml.load(path))
    extra = config.get("extra") if isinstance(config, dict) else None
    if not isinstance(extra, dict) or "crewrift" not in extra:
        raise OtherSite(
            f"{path} belongs to another site, and is left as it is. Keep the reports in a folder of their own with "
            "--archive FOLDER, or merge these settings into it:\n\n"
            "  theme:\n    name: crewrift\n"
            "  plugins:\n    - crewrift\n    - material/search:\n        separator: '[\\s\\-:,.()]+'\n"
            "  extra:\n    crewrift:\n      policy: crewborg"
        )
    places = {key: config[key] for key in ("docs_dir", "repo_url", "edit_uri") if isinstance(config.get(key), str)}
    try:
        return Config(msgspec.convert(extra["crewrift"], Settings, strict=False), **{"docs_dir": "docs", **places})
    except msgspec.ValidationError as error:
        known = "policy, expand_replay, expand_seconds, hosted_fonts and metrics"
        metric = "label, role (crew, imposter or both), direction (higher or lower) and kind (rate or mean)"
        raise BadFile(path, f"extra.crewrift: {error}. The settings are {known}; a metric has {metric}.") from None


def _given(value: Any) -> Any:
    """Without its nulls, which stand for the default."""
    if isinstance(value, dict):
        return {key: _given(item) for key, item in value.items() if item not in safe_yaml.NULLS or key == "crewrift"}
    return {} if value in safe_yaml.NULLS else value
