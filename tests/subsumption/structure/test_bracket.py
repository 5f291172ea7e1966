from hbrl.subsumption.structure.bracket import Bracket


def test_by_hand():
    """Four entrants and eight episodes: one start for all, then two more for the better half."""
    bracket, trials = Bracket.of([(0,), (1,), (2,), (1,), (3,)], budget=8, start=10), []
    for reward in [1, 5, 4, 0, 1, 1, 1, 3]:
        assert not bracket.finished
        trials.append(bracket.trial(repeatable=True))
        bracket.record(reward)
    assert [(structure[0], start) for structure, start in trials] == [
        *[(0, 10), (1, 10), (2, 10), (3, 10)],
        *[(1, 11), (1, 12), (2, 11), (2, 12)],
    ]
    assert bracket.finished
    assert bracket.leader() == (2,)
