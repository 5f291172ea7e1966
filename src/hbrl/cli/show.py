"""`hbrl show`."""

from hbrl.cli.options import PolicyArgument


def show(policy: PolicyArgument) -> None:
    """Print a controller so that a person can read it."""
    from hbrl.runs.families import read_policy

    print(read_policy(policy).describe())
