"""The `hbrl` command. Each file is one command, and imports its work only when it runs."""
