from hypothesis import given
from hypothesis import strategies as st

from hbrl.core.errors import InputError
from hbrl.runs.yaml_file import parse, to_text

WORDS = st.text(st.characters(exclude_categories=["Cs", "Cc"]), max_size=8)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | WORDS
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner), max_leaves=8
)


@given(st.dictionaries(WORDS, VALUES, max_size=3))
def test_what_is_written_is_read_back(values):
    assert parse(to_text(values).encode(), "") == values


@given(st.lists(st.sampled_from([*"ae1. \n\t:-,[]{}&*?!%'\"#|~=<\\/", "null", "True"])))
def test_text_stays_text_as_a_key_a_value_and_an_item(pieces):
    text = "".join(pieces)
    values = {text: text, "list": [text] * 40, "nested": [[text], {text: [text]}]}
    assert parse(to_text(values).encode(), "") == values


def test_what_ros_would_read_as_a_boolean_is_quoted():
    assert to_text({"topic": "on"}) == 'topic: "on"\n'


@given(st.lists(st.sampled_from([*"a1 \n\t:-,[]{}&*?!%'\"#|", "<<: ", "!!int ", "!!bool "])))
def test_any_text_is_read_or_refused_in_one_line(pieces):
    try:
        parse("".join(pieces), "f: ")
    except InputError as error:
        assert str(error).startswith("f: ")  # noqa: PT017
        assert "\n" not in str(error)  # noqa: PT017
