"""Compare the paper's adult with the fast one, over 100 lives of the shipped reinforcers.

    python benchmarks/studies/trails_adults.py

A life counts if the right macro action has 80% of the scored picks on every trail.
"""

import numpy as np

from hbrl.core.places import share_folder
from hbrl.runs.families import read_policy

ROWS = (
    ("paper", 5000, "paper"),
    ("paper", 50_000, "paper"),
    ("fast", 1000, "paper"),
    ("fast", 5000, "paper"),
    ("fast", 5000, "arc"),
)


def main():
    """Print the table."""
    policy = read_policy(share_folder() / "config/policies/trails.yaml")
    print("| Adult | Cycles a trail | Motion | Lives that count | Median fitness |")
    print("|---|--:|---|--:|--:|")
    for adult, cycles, motion in ROWS:
        constants = policy.constants | {"adult": adult, "adulthood": cycles, "motion": motion}
        lives = policy.changed({"constants": constants}).lives(100, seed=0)
        count = (lives.picks.diagonal(axis1=1, axis2=2) >= 0.8).all(axis=1).sum()
        median = np.median(lives.fitness)
        print(f"| `{adult}` | {cycles:,} | `{motion}` | {count} | {median:.2f} |")


if __name__ == "__main__":
    main()
