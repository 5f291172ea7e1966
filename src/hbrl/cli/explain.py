"""`hbrl explain`."""

from pathlib import Path
from typing import Annotated

import typer

from hbrl.cli.evaluate import ChangesOption, PolicyArgument, SeedOption, named_policy


def explain(
    policy: PolicyArgument,
    assignments: ChangesOption = None,
    episodes: Annotated[
        int | None, typer.Option(min=2, max=100_000, help="How many episodes each change runs.")
    ] = None,
    seed: SeedOption = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Save it with the worst episodes, for `hbrl report`."),
    ] = None,
) -> None:
    """Say what each layer and each tuned number is worth, and find dead layers and dithering."""
    from hbrl.reports.explanation import explanation_text
    from hbrl.reports.subject import EXPLANATION
    from hbrl.reports.worst_episodes import WorstEpisodes
    from hbrl.runs.folder import replace_text
    from hbrl.runs.progress import progress_bar
    from hbrl.runs.settings import Launch
    from hbrl.runs.subsumption.explanation import explain as explained

    stored = named_policy(policy, assignments)
    worst = None if out is None else WorstEpisodes(stored, out)
    with progress_bar("change") as progress:
        found = explained(stored, episodes, seed, progress)
        text = explanation_text(found)
        if worst:
            scores = stored.evaluate(found.episodes, seed)
            worst.replay(scores, seed, (x.episode - 1 for x in found.findings if x.episode))
            folder = worst.save(scores, seed, Launch(backend="twin")).path
            replace_text(folder / EXPLANATION, found.model_dump_json(indent=2) + "\n")
            text += f"\n\nSaved in {folder}; `hbrl report` draws it."
    print(found.model_dump_json() if as_json else text)
