from collections import Counter

import numpy as np
import pytest

from hbrl.subsumption.structure.moves import DROP, PROMOTE, Challenger, Moves
from hbrl.subsumption.structure.standings import Entrant


def test_a_moves_success_is_the_chance_of_beating_four_peers():
    moves = Moves((0, 1))
    for reward in (1.0, 3.0):
        moves.judge(Challenger((0,)), reward)
    moves.judge(Challenger((1,), ((PROMOTE, 1), (DROP, 0))), 2.0)
    assert moves.state()["successes"] == [[1, 1 + 1 / 16], [1 + 1 / 16, 1]]
    assert moves.state()["tries"] == [[2, 3], [3, 2]]


def test_a_rival_of_many_layers_is_promoted_no_more_often_than_a_rival_of_one():
    parent = Entrant((0, 1, 2), seen={0: 0b01000, 1: 0b01000, 2: 0b11000})
    moves, random = Moves(tuple(range(5))), np.random.default_rng(0)
    first = Counter(moves.change(parent, random).moves[0] for _ in range(1000))
    assert {column for move, column in first if move == PROMOTE} == {3, 4}
    assert first[PROMOTE, 3] == pytest.approx(first[PROMOTE, 4], rel=0.3)
