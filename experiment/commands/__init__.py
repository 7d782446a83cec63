"""The command line, one file to a group of commands."""
