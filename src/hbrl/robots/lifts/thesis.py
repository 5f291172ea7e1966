"""The experiments of Farahmand's thesis, from its two tables of conditions.

No result of it survives, so each claim is a sentence of its abstract, applied to one experiment.
"""

from hbrl.reproduce.claim import Claim, Rule
from hbrl.reproduce.experiment import Experiment, Size
from hbrl.robots.lifts import thesis_measures as measures
from hbrl.robots.lifts.thesis_measures import curves, evolved_share, frozen_share, gain

ABSTRACT = "Abstract"
COMPETITIVE = Rule(above=0.95)

GREEDY = "optimism=0 playoff=0 initial_value=1 options.update=tick"
"""A structure learner without our additions."""
TABLES = "behaviors.update=tick exploration=0.5 alpha=0.1 credit=all"
"""The behavior learner without our additions, at the thesis's rates for lifting."""
ON_LIFTING = f"{GREEDY} learner=zero_order rate=0.06 decay=0.99 episodes=50"
ON_INCREMENTAL = f"lifting-structure task=lifting-incremental {GREEDY} rate=0.1 decay=0.99"
ON_GRID = "grid-coevolution structure=learned ticks=1 episodes=100 scored=100 trials=1000"
SHARINGS = {"uniform": "uniform", "value_based": "value-based"}

VALUES = "Values start at 1 and move every tick."
FEW_LIVES = "generations=5 population=10 evaluations=40"


def _competes(method: str, subject: str) -> Claim:
    return Claim(f"{subject} rivals a human design", ABSTRACT, frozen_share(method), COMPETITIVE)


def _competes_both_ways(method: str, subject: str) -> tuple[Claim, Claim]:
    claim = _competes(method, subject)
    return (
        claim._replace(statement=f"{claim.statement}: frozen"),
        claim._replace(
            statement=f"{claim.statement}: still learning", measure=measures.tested_share(method)
        ),
    )


def _evolves(method: str, how: str) -> Claim:
    statement = f"Co-evolution rivals a human design: {how}"
    return Claim(statement, ABSTRACT, evolved_share(method), COMPETITIVE)


def _with_and_without_memes(base: str) -> dict[str, str]:
    return {
        f"{sharing}{suffix}": f"{base} sharing={sharing} memes={memes}"
        for sharing in SHARINGS
        for suffix, memes in (("", 0), ("+memes", 5))
    }


ORDERS = [_competes("zero_order", "Zero order"), _competes("first_order", "First order")]
HYBRID = [
    claim
    for sharing, words in SHARINGS.items()
    for claim in (
        _evolves(sharing, f"{words} sharing"),
        _evolves(f"{sharing}+memes", f"{words} sharing, memes"),
        Claim(
            f"Memes improve on evolution with learning: {words} sharing",
            ABSTRACT,
            gain(f"{sharing}+memes", over=sharing),
            Rule(above=0),
        ),
    )
]

THESIS = (
    Experiment(
        name="rings-structure",
        title="Structure learning on the abstract problem",
        published="50×50 cells, two actions and four behaviors. 50 runs of 500 episodes, at"
        " α = 0.05 (zero order) or 0.1 (first order), times 0.999^episode.",
        reading=f"The task is rings, with 100 ticks an episode. {VALUES}",
        methods={
            "zero_order": f"rings-structure {GREEDY} learner=zero_order rate=0.05 decay=0.999",
            "first_order": f"rings-structure {GREEDY} learner=first_order rate=0.1 decay=0.999",
        },
        full=Size(runs=50, seconds=4),
        quick=Size(runs=3, seconds=1, changes="episodes=50"),
        claims=ORDERS,
        figures=curves,
    ),
    Experiment(
        name="rings-behaviors",
        title="Behavior learning on the abstract problem",
        published="50×50 cells, four actions and four behaviors. 100 runs of 10,000 episodes, at"
        " α = 0.2, slowed every 1,000 episodes.",
        reading="The task is rings, with 30 ticks an episode. Each tick's reward is the target.",
        methods={"": "rings-behaviors"},
        full=Size(runs=100, seconds=65),
        quick=Size(runs=3, seconds=2, changes="episodes=1000"),
        claims=[
            Claim(
                "Behavior learning finds a suitable action for each state",
                ABSTRACT,
                measures.ERROR,
                Rule(below=0.05),
            )
        ],
        figures=curves,
    ),
    Experiment(
        name="lifting-structure",
        title="Structure learning on lifting",
        published="Five given behaviors that change the speed. 50 runs of 50 episodes of 150"
        " ticks, at α = 0.1·0.99^episode.",
        reading=f"The task is lifting-incremental, and the hand design is ours. {VALUES}",
        methods={
            "zero_order": f"{ON_INCREMENTAL} learner=zero_order",
            "first_order": f"{ON_INCREMENTAL} learner=first_order",
        },
        full=Size(runs=50, seconds=4),
        quick=Size(runs=3, seconds=1),
        claims=ORDERS,
        figures=curves,
    ),
    Experiment(
        name="lifting-learning",
        title="Structure, behavior and concurrent learning on lifting",
        published="100 runs of 50 episodes of 300 ticks, and then 50 with no exploration. The"
        " structure learns at α = 0.06·0.99^episode, and changes every episode, or every third"
        " while the behaviors learn too. Those have α = 0.1 and ε = 0.5/ln(episode + 1).",
        reading="The structure learner is zero order, and the hand design is ours. Each tick's"
        f" reward is the target. {VALUES} Learning may or may not go on in the test, so both"
        " are measured. A frozen policy runs 1,000 episodes.",
        methods={
            "structure": f"lifting-structure {ON_LIFTING}",
            "behaviors": f"lifting-behaviors {TABLES}",
            "concurrent": f"lifting-concurrent {ON_LIFTING} {TABLES} hold=3",
        },
        full=Size(runs=100, seconds=20),
        quick=Size(runs=3, seconds=1),
        claims=[
            *_competes_both_ways("structure", "Structure learning"),
            *_competes_both_ways("behaviors", "Behavior learning"),
            *_competes_both_ways("concurrent", "Learning both at once"),
        ],
        figures=curves,
        analyse=measures.without_exploration,
    ),
    Experiment(
        name="grid-coevolution",
        title="Co-evolution on the abstract problem",
        published="5×5 cells and seven actions. 3 runs of 200 generations, with populations of 30"
        " and 300 lives a generation. A life learns its structure for 100 episodes.",
        reading="The task is grid, and an episode is one cell. A life learns at the rate for"
        " lifting, and may reorder its behaviors but not drop them. Both kinds of sharing run"
        " with and without memes.",
        methods=_with_and_without_memes(ON_GRID),
        full=Size(runs=3, seconds=75),
        quick=Size(runs=2, seconds=1, changes=FEW_LIVES),
        claims=HYBRID,
        figures=curves,
    ),
    Experiment(
        name="lifting-coevolution",
        title="Co-evolution on lifting",
        published="3 runs of 50 generations, with populations of 20 and 200 lives a generation. A"
        " life learns its structure for 25 episodes. One more run has the given behaviors.",
        reading="Both kinds of sharing run with and without memes. A life may reorder its"
        " behaviors but not drop them. Our hand design stands for the run of given behaviors.",
        methods=_with_and_without_memes("lifting-coevolution"),
        full=Size(runs=3, seconds=15),
        quick=Size(runs=2, seconds=2, changes=FEW_LIVES),
        claims=HYBRID,
        figures=curves,
    ),
    Experiment(
        name="lifting-fixed",
        title="Co-evolution on lifting, under a fixed structure",
        published="2 runs of 50 generations, with populations of 20 and 200 lives a generation. A"
        " life is 5 episodes.",
        reading="The structure is our hand design's. Both kinds of sharing run.",
        methods={each: f"lifting-coevolution structure=fixed sharing={each}" for each in SHARINGS},
        full=Size(runs=2, seconds=1),
        quick=Size(runs=2, seconds=1, changes=FEW_LIVES),
        claims=[
            _evolves(each, f"{words} sharing, fixed structure") for each, words in SHARINGS.items()
        ],
        figures=curves,
    ),
    Experiment(
        name="analyses",
        title="The probability of control, and errors in the reward",
        published="A formula for the probability that a layer controls, plotted for 10 layers and"
        " 1, 5, 10 or 20 actions. What an uncertain reward does is only named in the abstract.",
        reading="The formula is checked by counting, on lifting. The experiment with errors and"
        " its size are ours, and no claim survives to test with it.",
        methods={"": "lifting-behaviors"},
        full=Size(runs=10, seconds=5),
        quick=Size(runs=2, seconds=2, changes="episodes=10"),
        claims=[
            Claim(
                "A layer controls if it acts and each one above it does not, independently",
                "Analysis of control",
                measures.CONTROL,
                Rule(0.95, 1.05),
            )
        ],
        figures=measures.analysis_figures,
        analyse=measures.control_and_noise,
    ),
)
