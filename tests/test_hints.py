from hypothesis import given, seed
from hypothesis import strategies as st

from unstuck.hints import Hints

# Few letters, so that hints overlap and repeat. Outputs also hold nulls, emoji and halves of surrogate pairs.
LETTERS = st.sampled_from("ab\n\0●😀\ud83d")
HINT = st.lists(LETTERS, min_size=1, max_size=3).map("".join)
TABLE = st.dictionaries(st.integers(), st.lists(HINT, min_size=1, max_size=3), min_size=1, max_size=12)


@seed(1)
@given(TABLE, st.lists(LETTERS, max_size=30).map("".join))
def test_it_finds_what_looking_for_each_hint_in_turn_would(table, text):
    assert Hints(table).names_for(text) == [name for name, hints in table.items() if any(h in text for h in hints)]
