"""One folder for each kind of report, with its schema, analysis, sentences and charts."""
