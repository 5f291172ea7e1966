from hbrl.subsumption.structure.standings import Entrant, Standings


def test_a_challenger_leads_only_once_it_has_won_over_all_the_leaders_starts():
    old, new = Entrant((0,), {1: 10.0, 2: 20.0}), Entrant((1,))
    standings = Standings([old], repeatable=True)
    standings.record(new, 1, 14.0, {1: 0})
    standings.rank(5, 5)
    assert (standings.margin(new), standings.leader, standings.owed()) == (4, old, new)
    standings.record(new, 2, 18.0, {1: 0})
    standings.rank(5, 5)
    assert (standings.margin(old), standings.leader, standings.owed()) == (-1, new, None)


def test_means_are_compared_where_starts_cannot_be_repeated():
    entrants = [Entrant((0,), {1: 10.0, 2: 20.0}), Entrant((1,), {1: 14.0})]
    assert Standings(entrants, repeatable=False).margin(entrants[1]) == -1


def test_changes_are_shared_out_by_place_and_a_newcomer_catches_up():
    standings = Standings([Entrant((i,)) for i in range(3)], repeatable=True)
    for _ in range(11):
        standings.parent()
    assert [each.changes for each in standings.entrants] == [6, 3, 2]
    standings.entrants[2] = newcomer = Entrant((3,))
    assert [standings.parent(), standings.parent()] == [newcomer, newcomer]


def test_the_hard_starts_are_the_leaders_worse_half():
    leader = Entrant((0,), {1: 5.0, 2: -1.0, 3: 9.0, 4: 0.0, 5: 7.0})
    assert Standings([leader], repeatable=True).hard_starts() == [2, 4, 1]


def test_a_newcomer_that_acted_like_an_entrant_stays_out():
    standings = Standings([Entrant((0,), {1: 10.0})], repeatable=True)
    standings.record(Entrant((1, 0)), 1, 10.0, {0: 0})
    assert len(standings.entrants) == 1


def test_the_oldest_starts_and_the_last_places_are_forgotten():
    rewards = [{1: 0.0, 2: 0.0, 3: 0.0}, {1: 9.0}, {2: -2.0}, {3: -1.0}]
    standings = Standings([Entrant((i,), each) for i, each in enumerate(rewards)], repeatable=True)
    standings.rank(most_entrants=2, most_starts=2)
    assert [(each.structure, list(each.rewards)) for each in standings.entrants] == [
        ((0,), [2, 3]),
        ((3,), [3]),
    ]
