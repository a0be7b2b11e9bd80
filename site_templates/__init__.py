"""Jinja page templates. A package only so that the installed copies can be found."""
