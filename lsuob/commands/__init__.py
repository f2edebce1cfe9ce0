"""One module for each command. Each imports its libraries when it is called, so that `--help` stays quick."""
