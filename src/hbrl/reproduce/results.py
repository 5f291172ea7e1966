"""What a reproduction found, as text, as JSON and as a page. All are made anew from the runs."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import matplotlib

from hbrl.core.verdict import CONFIDENCE
from hbrl.reports.blocks import PAGE_STYLE, STYLE, Block, Chart, Table, Words
from hbrl.reports.page import Card, Heading, render
from hbrl.reproduce.claim import Finding, Verdict
from hbrl.reproduce.evidence import Evidence
from hbrl.reproduce.experiment import Experiment
from hbrl.reproduce.reproduction import Reproduction
from hbrl.runs.comparison import worded
from hbrl.runs.folder import replace_bytes, replace_text
from hbrl.runs.formats import FORMAT

PAGE, SUMMARY = "report.html", "summary.json"
SOURCES = {
    "thesis": "Farahmand's thesis",
    "paper": "Schembri and Baldassarre's paper",
}
QUICK = "This is a quick run, far below the published size. Its verdicts do not test the claims."
METHOD = (
    f"Our figure is the mean over the runs, ± its {CONFIDENCE:.0%} interval. A claim holds if all"
    " of that interval meets its rule, does not hold if none of it does, and is otherwise"
    " undecided. The measures and the rules are our reading. The thesis's update rules and results"
    " do not survive, so its verdicts are on our reading of its methods. A share of the hand design"
    " is that of reward or of performance, whichever is less."
)
_TONES = {Verdict.HOLDS: "good", Verdict.FAILS: "bad", Verdict.UNDECIDED: "unsure"}


class Result(NamedTuple):
    """One finished experiment."""

    publication: str
    experiment: Experiment
    runs: int
    findings: list[Finding]
    figures: list[Block]

    @property
    def title(self) -> str:
        """Its experiment's, with the number of runs."""
        return f"{self.experiment.title} ({self.runs} runs)"


class Results:
    """Of every experiment that has finished in a folder, whichever command ran it."""

    def __init__(self, reproduction: Reproduction) -> None:
        self._reproduction = reproduction
        self._missing = [each.name for _, each in reproduction if not reproduction.finished(each)]
        with matplotlib.rc_context(STYLE | PAGE_STYLE):
            self._results = [
                self._result(publication, each)
                for publication, each in reproduction
                if each.name not in self._missing
            ]
        found = Counter(each.verdict for result in self._results for each in result.findings)
        self._counts = [f"{verdict}: {found[verdict]}" for verdict in Verdict]
        self._notes = [QUICK] * reproduction.quick
        if self._missing:
            self._notes.append(f"Not run yet: {', '.join(self._missing)}.")

    def save(self) -> None:
        """Write the page, the summary, and each figure as a picture under figures/."""
        path = self._reproduction.path
        (path / "figures").mkdir(exist_ok=True)
        for result in self._results:
            for chart in (each for each in result.figures if isinstance(each, Chart)):
                name = f"{result.experiment.name}-{chart.name}.png"
                replace_bytes(path / "figures" / name, chart.files["png"])
        replace_text(path / PAGE, self._html())
        replace_text(path / SUMMARY, self._json())

    def text(self) -> str:
        """List each claim after its verdict, our figure and its rule."""
        lines = [f"Means over the runs, ± their {CONFIDENCE:.0%} confidence intervals"]
        for result in self._results:
            lines += ["", f"{result.publication}: {result.title}"]
            lines += [
                f"  {each.verdict:<13}{worded(each.ours):>16}  {each.rule:<15}{each.claim}"
                for each in result.findings
            ]
        return "\n".join([*lines, "", "; ".join(self._counts), *self._notes])

    def _result(self, publication: str, experiment: Experiment) -> Result:
        runs = self._reproduction.runs(experiment)
        evidence = Evidence(runs)
        findings = [claim.test(evidence) for claim in experiment.claims]
        return Result(publication, experiment, runs.runs, findings, [*experiment.figures(evidence)])

    def _json(self) -> str:
        claims = [
            {"publication": result.publication, "experiment": result.experiment.name}
            | each._asdict()
            for result in self._results
            for each in result.findings
        ]
        head = {
            "format": FORMAT,
            "quick": self._reproduction.quick,
            "seed": self._reproduction.seed,
        }
        body = {"confidence": CONFIDENCE, "not_run": self._missing, "claims": claims}
        return json.dumps(head | body, indent=2) + "\n"

    def _html(self) -> str:
        sections = {"How to read this": [Card("", "", [Words(METHOD)])]}
        for result in self._results:
            card = Card(result.title, f"{result.experiment.name}-", [*self._blocks(result)], True)
            sections.setdefault(SOURCES[result.publication], []).append(card)
        quick, seed = self._reproduction.quick, self._reproduction.seed
        title = "Reproduction, " + ("quick version" if quick else "at the published size")
        return render(
            [Heading(title, [*self._counts, f"first seed {seed}"], self._notes)], sections
        )

    def _blocks(self, result: Result) -> Iterator[Block]:
        experiment = result.experiment
        yield Words(experiment.published, "Published")
        yield Words(experiment.reading, "Our reading")
        if self._reproduction.quick:
            yield Words(f"{result.runs} runs. {experiment.quick.changes}", "Cut down to")
        head = ["claim", "where", "measured as", "published", "rule", "ours", "verdict"]
        rows = [
            [f.claim, f.source, f.measure, f.published, f.rule, worded(f.ours), f.verdict]
            for f in result.findings
        ]
        yield Table("", head, rows, [_TONES[each.verdict] for each in result.findings])
        yield from result.figures
