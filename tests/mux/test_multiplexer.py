from hypothesis import given, settings
from hypothesis import strategies as st

from hbrl.mux.multiplexer import Multiplexer
from muxes import mux_of

SOURCE = st.tuples(st.sampled_from([0, 0.25, 0.5, 2]), st.sampled_from([-5, 0, 1, 9, 50, 255, 300]))
INPUTS = st.dictionaries(st.sampled_from(["a", "a-b", "B", "a_b", "c"]), SOURCE, min_size=1)
LOCKS = st.dictionaries(st.sampled_from(["a", "x", "y"]), SOURCE, max_size=2)
# Eighths add up exactly, so a message often comes at the very end of a timeout.
EVENTS = st.lists(
    st.tuples(st.sampled_from([0, 0.125, 0.25, 0.75]), st.integers(0, 99), st.booleans()),
    min_size=10,
    max_size=40,
)


class Rules:
    """twist_mux as its documentation and source state it, with none of hbrl's code."""

    def __init__(self, inputs, locks):
        self.handles = {("topics", x): each for x, each in inputs.items()}
        self.handles |= {("locks", x): each for x, each in locks.items()}
        self.stamps, self.values = dict.fromkeys(self.handles, 0), {}

    def priority(self, key):
        return sorted([0, self.handles[key][1], 255])[1]

    def expired(self, key, now):
        return self.handles[key][0] > 0 and now - self.stamps[key] > self.handles[key][0]

    def lock_priority(self, now):
        locks = [key for key in self.handles if key[0] == "locks"]
        held = [key for key in locks if self.expired(key, now) or self.values.get(key)]
        return max(map(self.priority, held), default=0)

    def winner(self, now):
        best, highest = None, 0
        for key in sorted(self.handles, key=lambda key: f"{key[0]}.{key[1]}.priority"):
            masked = self.expired(key, now) or self.priority(key) < self.lock_priority(now)
            if key[0] == "topics" and not masked and self.priority(key) > highest:
                best, highest = key, self.priority(key)
        return best


@settings(max_examples=300)
@given(INPUTS, LOCKS, EVENTS)
def test_it_forwards_by_the_rules_of_twist_mux_and_stops_what_has_lost_its_right(
    inputs, locks, events
):
    mux, rules = Multiplexer(mux_of(inputs, locks)), Rules(inputs, locks)
    now, moving, outranked = 1000.0, None, False
    for pause, pick, value in events:
        now += pause
        key = [*rules.handles, None][pick % (len(rules.handles) + 1)]
        if key:
            rules.stamps[key], rules.values[key] = now, value
        if key and key[0] == "locks":
            mux.take_lock(key[1], value, now)
        elif key:
            forwarded = mux.take(mux.names.index(key[1]), now)
            assert forwarded == (rules.winner(now) == key)
            moving = key if forwarded else moving
        stopped, winner = mux.must_stop(now), rules.winner(now)
        if moving and (winner is None or rules.priority(moving) < rules.lock_priority(now)):
            assert stopped
        elif not moving or winner == moving:
            assert not stopped
        elif rules.expired(moving, now) or (pause and outranked):
            assert stopped
        outranked = moving and winner != moving
        moving = None if stopped else moving


def test_an_input_that_never_expires_does_not_leave_another_s_command_standing():
    mux = Multiplexer(mux_of({"idle": (0, 1), "pad": (1, 9)}))
    assert mux.take(1, 10.0)
    assert [mux.must_stop(now) for now in (11.0, 11.5, 12.0)] == [False, True, False]


def test_it_says_when_an_input_never_stops_unless_that_is_the_last():
    mux = Multiplexer(mux_of({"avoid": (1.5, 1), "wander": (1.5, 2)}, window=2))
    said = []
    for now in range(8):
        mux.take(1, now)
        said.append(mux.warnings(["wander", "avoid"], now))
    assert said == [[]] * 7 + [["wander never stops publishing, so avoid cannot act"]]
    assert not mux.warnings(["avoid", "wander"], 7)
    mux.take(1, 9)
    assert not mux.warnings(["wander", "avoid"], 9)


@given(st.permutations(range(1, 9)), st.sets(st.sampled_from("abcdef")), st.data())
def test_no_wish_moves_anything_against_a_lock_or_an_unlisted_input(priorities, listed, data):
    inputs = {name: (1, priority) for name, priority in zip("abcdef", priorities, strict=False)}
    locks = {"x": (0, priorities[6]), "y": (0, priorities[0])}
    before = mux_of(inputs, locks, reorder=sorted(listed))
    after = before.reordered(data.draw(st.lists(st.sampled_from("abcdef"), unique=True)))

    def ranks(mux):
        fixed = [each for x, each in (mux.topics | mux.locks).items() if x not in listed]
        return {x: [each.priority < y.priority for y in fixed] for x, each in mux.topics.items()}

    assert ranks(after) == ranks(before)
    assert sorted(each.priority for each in after.topics.values()) == sorted(priorities[:6])
