"""One self-contained page: a row for each topic, and in it a column for each subject."""

import base64
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import jinja2
import matplotlib

from hbrl.reports.best_so_far import best_curves, tuned_numbers
from hbrl.reports.blocks import PAGE_STYLE, STYLE, Block, Chart, Table, Text, Words, short
from hbrl.reports.episodes import Window, worst_episodes
from hbrl.reports.explanation import explanation_blocks
from hbrl.reports.findings import findings
from hbrl.reports.learning import learning_curves
from hbrl.reports.run_charts import close_trace, events, latency, traces
from hbrl.reports.shares import reward_by_behavior, suppression
from hbrl.reports.structures import structure_changes
from hbrl.reports.subject import Subject
from hbrl.reports.timeline import close_up, overview
from hbrl.runs.yaml_file import to_text

MEDIA = {"svg": "image/svg+xml", "pdf": "application/pdf", "csv": "text/csv", "png": "image/png"}


class Card(NamedTuple):
    """One subject's part of a section, or with no name, all subjects' together."""

    name: str
    prefix: str
    """Of its files' names."""
    blocks: list[Block]
    wide: bool = False
    """Whether it takes a whole row although it has a name."""


class Heading(NamedTuple):
    """What a page, or one of its columns, is about."""

    name: str
    facts: Sequence[str]
    notes: Sequence[str]


def render(headings: Sequence[Heading], sections: Mapping[str, Sequence[Card]]) -> str:
    """Return a page. It has no script, and its policy lets it fetch nothing."""
    loader = jinja2.PackageLoader(__package__, "templates")
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    page = pages.get_template("page.html").render(
        subjects=headings,
        sections=sections,
        kind=lambda block: type(block).__name__,
        address=_address,
        file_name=_file_name,
        inline=_inline,
    )
    return page.encode(errors="replace").decode()  # a file's name need not be UTF-8


class Page:
    """A report."""

    def __init__(self, subjects: Sequence[Subject], window: Window) -> None:
        self._subjects = subjects
        parts: dict[str, Sequence[Callable[[Subject], Iterable[Block]]]] = {
            "Policy": [_policy, _scores],
            "Findings": [findings],
            "What each part is worth": [explanation_blocks],
            "Events": [events],
            "Learning": [],
            "Structure": [structure_changes],
            "Tuned numbers": [tuned_numbers],
            "Timeline": [
                partial(close_up, window=window),
                partial(close_trace, window=window),
                worst_episodes,
            ],
            "Traces": [traces],
            "Whole bag": [overview],
            "Reward by behavior": [reward_by_behavior, suppression],
            "Latency": [latency],
            "Figures": [_pictures],
            "Settings": [_settings],
        }
        with matplotlib.rc_context(STYLE | PAGE_STYLE):
            sections = {title: self._cards(makers) for title, makers in parts.items()}
            sections["Learning"] = [
                Card("", "", [*best_curves(subjects), *learning_curves(subjects)])
            ]
        sections["Settings"].insert(0, Card("", "", list(_differences(subjects))))
        self._sections = {
            title: [card for card in cards if card.blocks]
            for title, cards in sections.items()
            if any(card.blocks for card in cards)
        }

    def html(self) -> str:
        """Return the page."""
        headings = [Heading(each.name, _facts(each), each.notes) for each in self._subjects]
        return render(headings, self._sections)

    def files(self) -> Iterator[tuple[str, bytes]]:
        """Yield the name and the content of each figure's files."""
        for card in (card for cards in self._sections.values() for card in cards):
            for chart in (block for block in card.blocks if isinstance(block, Chart)):
                for suffix, content in chart.files.items():
                    yield _file_name(card, chart, suffix), content

    def _cards(self, makers: Sequence[Callable[[Subject], Iterable[Block]]]) -> list[Card]:
        several = len(self._subjects) > 1
        return [
            Card(
                subject.name * several,
                f"{place}-" * several,
                [block for make in makers for block in make(subject)],
            )
            for place, subject in enumerate(self._subjects, start=1)
        ]


def _facts(subject: Subject) -> list[str]:
    values = {key: subject.settings.get(key) for key in ("task", "learn", "learner", "seed")}
    values["backend"] = subject.setting("launch", "backend")
    facts = [f"{key} {value}" for key, value in values.items() if value is not None]
    if runs := subject.histories:
        facts.append(f"{len(runs[0].steps):,} {runs[0].unit}{'s' * (len(runs[0].steps) > 1)}")
        facts += [f"{len(runs):,} runs"] * (len(runs) > 1)
    if subject.bag:
        seconds = subject.bag.ticks.seconds
        facts.append(f"{len(seconds):,} decisions in {seconds[-1]:,.1f} s")
    return facts


def _policy(subject: Subject) -> Iterator[Block]:
    if subject.policy:
        yield Text(subject.policy)


def _scores(subject: Subject) -> Iterator[Block]:
    if subject.scores:
        keys = list(dict.fromkeys(key for row in subject.scores.values() for key in row))
        rows = [
            [name.replace("hand_design", "hand design"), *(row.get(key, "") for key in keys)]
            for name, row in subject.scores.items()
        ]
        spread = ": means over the seeds, ± their 95% intervals" * (len(subject.histories) > 1)
        yield Table(f"Frozen, in the twin{spread}", ["policy", *keys], rows)
    if subject.verdict:
        yield Words(subject.verdict)


def _pictures(subject: Subject) -> Iterator[Block]:
    for path in subject.pictures:
        yield Chart.from_png(path, path.name)


def _settings(subject: Subject) -> Iterator[Block]:
    if subject.settings:
        yield Text(to_text(subject.settings), "settings.yaml")


def _differences(subjects: Sequence[Subject]) -> Iterator[Block]:
    """Tabulate the settings that two subjects both have, with different values."""
    columns = [dict(_flat(subject.settings)) for subject in subjects]
    rows = [
        [key, *(column.get(key, "") for column in columns)]
        for key in dict.fromkeys(key for column in columns for key in column)
        if len({column[key] for column in columns if key in column}) > 1
    ]
    if rows:
        yield Table("Where they differ", ["setting", *(each.name for each in subjects)], rows)


def _flat(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in values.items():
        if not isinstance(value, dict):
            yield f"{prefix}{key}", short(str(value), 60)
        elif key != "learners":  # a policy's long record of its learning
            yield from _flat(value, f"{prefix}{key}.")


def _file_name(card: Card, chart: Chart, suffix: str) -> str:
    return re.sub(r"[^\w.-]", "_", f"{card.prefix}{chart.name}.{suffix}")


def _address(chart: Chart, suffix: str) -> str:
    return f"data:{MEDIA[suffix]};base64,{base64.b64encode(chart.files[suffix]).decode()}"


def _inline(chart: Chart) -> str:
    """Return a chart's SVG as an element. Matplotlib has escaped the text in it."""
    svg = chart.files["svg"].decode()
    return re.sub(r"<metadata>.*?</metadata>", "", svg[svg.index("<svg") :], flags=re.DOTALL)
