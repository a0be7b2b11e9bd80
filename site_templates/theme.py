"""Tells MkDocs and Zensical where the theme is: in the folder of this module's `__file__`.

An `__init__.py` in that folder would do as well, but Zensical would copy it into every site.
"""

from pathlib import Path

__file__ = str(Path(__file__).with_name("theme") / "mkdocs_theme.yml")
