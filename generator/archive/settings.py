"""What an archive's mkdocs.yml says to us."""

import os
from pathlib import Path
from typing import Annotated, Any

import mergedeep
import msgspec
import yaml_env_tag
from msgspec import Meta, Struct

from generator import limits, safe_yaml
from generator.errors import BadFile, OtherSite, shown
from generator.measures.declared import Declared
from generator.text import listing


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """`extra.crewrift`."""

    policy: str | None = None
    expand_replay: str | None = None
    expand_seconds: Annotated[float, Meta(gt=0)] = 60.0
    hosted_fonts: str | None = None
    """Read by the theme alone."""
    full_reports: Annotated[int, Meta(ge=0)] | None = None
    """How many of the latest reports keep every episode page. By default all do."""
    metrics: dict[str, Declared] = {}


class Config(Struct, frozen=True):
    """Our settings, and those of MkDocs that we follow, with its defaults."""

    settings: Settings
    docs_dir: str = "docs"
    site_dir: str = "site"
    site_url: str | None = None
    repo_url: str | None = None
    edit_uri: str | None = None
    use_directory_urls: bool = True


class _ConfigLoader(safe_yaml.TextLoader):
    """Also resolves `!ENV`."""


_ConfigLoader.add_constructor("!ENV", yaml_env_tag.construct_env_tag)


def read_config(path: Path) -> Config:
    """Read a mkdocs.yml as MkDocs does, with `!ENV` and `INHERIT`. Raises OtherSite unless it is an archive's."""
    config = _without_nulls(_with_inherited(path))
    extra = config.get("extra") if isinstance(config, dict) else None
    if not isinstance(extra, dict) or "crewrift" not in extra:
        raise OtherSite(
            f"{path} belongs to another site, and is left as it is. Keep the reports in a folder of their own with "
            "--archive FOLDER, or merge these settings into it:\n\n"
            "  theme:\n    name: crewrift\n"
            "  plugins:\n    - crewrift\n"
            "  extra:\n    crewrift:\n      policy: crewborg"
        )
    places = {key: config[key] for key in Config.__struct_fields__[1:] if isinstance(config.get(key), str)}
    places["use_directory_urls"] = str(config.get("use_directory_urls")).lower() not in ("false", "no", "off")
    try:
        return Config(msgspec.convert(extra["crewrift"], Settings, strict=False), **places)
    except msgspec.ValidationError as error:
        known = listing(Settings.__struct_fields__)
        metric = (
            "label, role (crew, imposter or both), direction (higher or lower), kind (rate or mean), "
            "query, sql, per, log_event and may_be_zero (true or false)"
        )
        raise BadFile(path, f"extra.crewrift: {error}. The settings are {known}; a metric has {metric}.") from None


def _with_inherited(path: Path, heirs: int = 0) -> Any:
    """The file merged over the one that it inherits from.

    This uses MkDocs' own two libraries and not its loader, which is slow to import, has no limits on size and aliases,
    and runs the Python that a tag names.
    """
    config = safe_yaml.load(path, _ConfigLoader)
    if not isinstance(config, dict) or "INHERIT" not in config:
        return config
    if heirs == limits.YAML_DEPTH:
        raise BadFile(path, f"INHERIT leads in a circle, or through more than {limits.YAML_DEPTH} files")
    parent = Path(os.path.normpath(path.parent / str(config.pop("INHERIT"))))
    if not parent.is_file():
        raise BadFile(path, f"INHERIT names {shown(parent)}, and there is no such file")
    inherited = _with_inherited(parent, heirs + 1)
    return mergedeep.merge(inherited, config) if isinstance(inherited, dict) else config


def _without_nulls(value: Any) -> Any:
    """A null stands for the default. `crewrift:` with nothing under it still marks an archive.

    `{role:crew}` is a key with no value too. It stays, so that the missing space is an error.
    """
    nulls = (None, *safe_yaml.NULLS)
    if isinstance(value, dict):
        return {
            key: _without_nulls(item)
            for key, item in value.items()
            if item not in nulls or key == "crewrift" or ":" in str(key)
        }
    return {} if value in nulls else value
