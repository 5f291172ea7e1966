"""`python -m hbrl` is the `hbrl` command."""

from hbrl.cli.main import main

main()
