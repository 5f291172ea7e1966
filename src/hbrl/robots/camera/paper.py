"""The experiment of Schembri and Baldassarre's paper, with the claims of its section 3.

The paper describes a typical run. Here each claim is measured on every run.
"""

from hbrl.reproduce.claim import Claim, Measure, Rule
from hbrl.reproduce.experiment import Experiment, Size
from hbrl.robots.camera import paper_measures as measures

MOSTLY = Rule(above=0.5)


def _of_lives(words: str, key: str) -> Measure:
    return Measure(words, lambda runs: runs.analysed(key))


EVOLUTION = (
    Claim(
        "The mean fitness grows quickly",
        "Figure 3",
        Measure("Share of its rise that is made by generations 16–25", measures.early_rise),
        Rule(above=0.75),
    ),
    Claim(
        "The mean levels off after generation 20",
        "Figure 3",
        Measure(
            "Its rise from generations 21–30 to the last ten",
            lambda runs: measures.late_rise(runs, "mean"),
        ),
        Rule(-0.05, 0.05),
    ),
    Claim(
        "The best fitness keeps rising a little",
        "Figure 3",
        Measure(
            "Its rise from generations 21–30 to the last ten",
            lambda runs: measures.late_rise(runs, "best"),
        ),
        Rule(above=0),
    ),
    Claim(
        "The best goes well past the theoretical maximum",
        "Figure 3",
        Measure("Best in the last ten generations", lambda runs: measures.last(runs, "best")),
        Rule(above=1.1),
        published="above 1",
    ),
    Claim(
        "The mean never reaches the best",
        "Figure 3",
        Measure("The gap in the last ten generations", measures.gap),
        Rule(above=0.05),
    ),
    Claim(
        "That gap comes from how one individual's lives vary",
        "Figure 4",
        Measure(
            "The same gap in fresh lives of the best, as a share of it",
            lambda runs: runs.analysed("luck") / measures.gap(runs),
        ),
        MOSTLY,
    ),
    Claim(
        "The best individual has lives at half of the maximum",
        "Figure 4",
        _of_lives("The worst of 100 fresh lives", "worst"),
        Rule.about(0.5),
        published="0.5",
    ),
    Claim(
        "It also has lives far past the maximum",
        "Figure 4",
        _of_lives("The best of 100 fresh lives", "best"),
        Rule.about(1.6),
        published="1.6",
    ),
    Claim(
        "Only about a quarter of childhoods give highly efficient macro actions",
        "Figures 4 and 7",
        _of_lives("Share of fresh lives with a fitness above 1", "above_par"),
        Rule.about(0.25),
        published="0.25",
    ),
)

BEHAVIOR = (
    Claim(
        "Macro actions from evolved reinforcers are useful to the adult",
        "Abstract",
        _of_lives("Fitness, less that of lives with no childhood", "useful"),
        Rule(above=0),
    ),
    Claim(
        "Each trail has its own macro action, and the adult mainly picks that",
        "Behaviour analysis",
        _of_lives("Its share of the picks in the scored cycles", "own_picks"),
        MOSTLY,
    ),
    Claim(
        "The adult prefers that macro action very early",
        "Figure 5",
        _of_lives("Its lead in share of picks, a twentieth into the first trail", "early_lead"),
        Rule(above=0),
    ),
    Claim(
        "The robot follows an edge, with half of its retina on the trail",
        "Behaviour analysis",
        _of_lives("Share of the retina on the targets' trail", "on_retina"),
        Rule.about(0.5),
        published="0.5",
    ),
    Claim(
        "It always circles one way",
        "Behaviour analysis",
        _of_lives("Net angle around the floor's centre, over the whole angle", "one_way"),
        Rule(above=0.9),
    ),
    Claim(
        "It circles inside the trail, which shortens its lap",
        "Figure 6",
        _of_lives("Share of cycles inside the trail's centre line", "inside"),
        MOSTLY,
    ),
    Claim(
        "It crosses from the outer edge to the inner one",
        "Behaviour analysis",
        _of_lives("Share of cycles outside that line that are inside a lap later", "crosses"),
        MOSTLY,
    ),
)

PAPER = (
    Experiment(
        name="trails-evolution",
        title="Evolving reinforcers on the trails",
        published="10 runs of 100 generations of 96 individuals, whose lives are 600,000 cycles."
        " The best of the last generation then has 100 more lives.",
        reading="The floor's shape and the target's size are ours, and they set the scale of"
        " fitness. Paths are measured over the last 3,000 cycles on each trail.",
        methods={"": "trails-evolution learner=ga"},
        full=Size(runs=10, seconds=1200),
        quick=Size(
            runs=2,
            seconds=4,
            changes="generations=20 population=16 childhood=10000 adulthood=20000",
        ),
        claims=EVOLUTION + BEHAVIOR,
        figures=measures.figures,
        analyse=measures.analyse,
    ),
)
