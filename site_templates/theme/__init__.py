"""The MkDocs theme. A package only so that MkDocs can find it."""
