"""One module a command. Each imports the layers inside its function, so that `--help` stays instant."""
