"""The whole site: pages that span reports, the MkDocs plugin and single-file exports."""
