"""The Jinja environment. Whatever a template prints is escaped for Markdown, unless a filter has made it safe."""

import re
import traceback
from pathlib import Path

from jinja2 import FileSystemBytecodeCache, FileSystemLoader, StrictUndefined, TemplateError
from markupsafe import Markup

import site_templates
from generator import text
from generator.errors import BadFile, CrewriftError
from generator.measures import figures
from generator.measures.flags import COMMON
from generator.model.episode import CAUSES, ROLES
from generator.rendering import chart_data, escape, headings, numbers, paths
from generator.rendering.environment import Environment
from generator.stats.types import FEWEST_TO_TEST

INSTALLED = Path(site_templates.__file__).parent
LISTED = 1_000
"""Rows in a list of episodes. Beyond that a page is slow to build and no use to read."""


def _amount(value: float | None) -> str:
    return numbers.NONE if value is None else text.whole(value)


def _fixed(value: float | None) -> str:
    return numbers.NONE if value is None else text.decimals(value, 2)


def _signed(value: float) -> str:
    return text.decimals(value, 2, "+")


def place_in_template(error: BaseException) -> tuple[str, int | None] | None:
    """The template file and line at which an error arose, if it did in one. Jinja puts them into the traceback."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.endswith((".j2", ".html"))]
    return (frames[-1].filename, frames[-1].lineno) if frames else None


class Templates:
    """The installed templates and an archive's own, with the filters and names that they may use."""

    def __init__(self, overrides: Path | None, *, terminal: bool = False, preview: bool = False) -> None:
        """An archive's copy of a template wins over the installed one. For a `terminal`, nothing is escaped.

        The pages of a `preview` also say what is wrong in their reasons files.
        """
        self.folders = [overrides, INSTALLED] if overrides else [INSTALLED]
        safe = escape.terminal if terminal else escape.markdown
        self._environment = environment = Environment(
            loader=FileSystemLoader(self.folders, encoding="utf-8-sig"),
            autoescape=True,
            finalize=lambda value: value if isinstance(value, Markup) else safe(str(value)),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
            # Compiling takes longer than a small report does.
            bytecode_cache=FileSystemBytecodeCache(pattern=f"crewrift-{terminal:d}-%s.cache"),
        )
        for function in (
            escape.attribute,
            escape.front_matter,
            escape.code,
            escape.codes,
            escape.address,
            escape.data,
            escape.sort_value,
        ):
            environment.filters[function.__name__] = function
        for helper in (
            text.clock,
            text.percent,
            text.number,
            text.whole,
            text.listing,
            text.day,
            text.minute,
            text.moment,
        ):
            environment.filters[helper.__name__] = helper
        environment.filters |= {"amount": _amount, "signed": _signed, "fixed": _fixed}
        environment.globals |= {
            "LISTED": LISTED,
            "CONTENTS_MARK": Markup(headings.CONTENTS_MARK),
            "COMMON_FLAGS": COMMON,
            "count": text.count,
            "say": numbers,
            "charts": chart_data,
            "FEWEST_TO_TEST": FEWEST_TO_TEST,
            "figures": figures,
            "CAUSES": CAUSES,
            "ROLES": ROLES,
            "terminal": terminal,
            "preview": preview,
        }

    def render(self, template: str, /, **values: object) -> str:
        """The template filled in. Raises BadFile, with the template's name and line, if it is faulty."""
        try:
            return self._environment.get_template(template).render(values)
        except Exception as error:
            file, line = place_in_template(error) or (f"site_templates/{template}", None)
            # Any other error is the template's fault only where it is the archive's own, as with `{{ 1 / 0 }}`.
            is_own = line is not None and not Path(file).is_relative_to(INSTALLED)
            if isinstance(error, CrewriftError) or not (isinstance(error, TemplateError) or is_own):
                raise
            raise BadFile(file, f"template error: {getattr(error, 'message', None) or error}", line) from None

    def page(self, template: str, path: str, /, **values: object) -> str:
        """A page of the site. Its stamp is added here, so that no override can leave it out.

        `dateline` tells the theme that the paragraph under the title is one, which on a user's own page it is not.
        """
        page = self.render(template, **values).lstrip()
        meta, body = page[4:].split("\n---\n", 1) if page.startswith("---\n") and "\n---\n" in page else ("", page)
        body = re.sub(r"\n\n\n+", "\n\n", headings.with_contents(headings.with_own_anchors(body))).strip("\n")
        return f"---\n# {paths.stamp(path)}\ndateline: true\n{meta or 'title: Report'}\n---\n\n{body}\n"

    def file(self, name: str) -> Path:
        """A file of site_templates/: the archive's copy if it has one, else the installed one."""
        return next(folder / name for folder in self.folders if (folder / name).is_file())
