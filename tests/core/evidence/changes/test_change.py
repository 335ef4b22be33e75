import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.evidence.changes.edits import deletes, replaces, replaces_lines, writes
from unstuck.core.evidence.changes import overlaps, region_of, role_of
from unstuck.core.evidence.changes.describing import describe, diff_of
from unstuck.core.evidence.changes.languages import LANGUAGES
from unstuck.core.evidence.changes.shape import shape_of
from unstuck.core.evidence.changes.traits import traits_of

PIECES = ["def test_a():", "\n", "  ", "assert x", "(", ")", '"', "'''", "/*", "#", "@skip", "it('a'", "x", "=", "é"]
fragments = st.lists(st.sampled_from(PIECES)).map("".join)
paths = st.sampled_from([f"tests/test_a.{language.suffixes[0]}" for language in LANGUAGES.values()] + ["notes"])


def test_only_lines_that_differ_are_counted():
    change = replaces("a.py", "def f():\n    return 1\n", "def f():\r\n\r\n    x = 2\r\n    return x\r\n")
    assert (change.added, change.removed) == (2, 1)


def test_an_edit_by_line_number_removes_its_range():
    change = replaces_lines("a.py", 10, 13, "pass\n")
    assert (change.added, change.removed) == (1, 4)


def test_an_undo_is_known_whatever_its_context_and_spacing():
    done = replaces("a.py", "def f():\n    return a - b", "def f():\n    return a + b")
    undone = replaces("a.py", "return a+b\n\nprint(f())", "return a-b\n\nprint(f())")
    assert (undone.before, undone.after) == (done.after, done.before)
    assert done.before != done.after


@given(paths, fragments, fragments)
def test_any_fragment_can_be_read_and_undone(path, old, new):
    done, undone = replaces(path, old, new), replaces(path, new, old)
    assert (done.before, done.added) == (undone.after, undone.removed)
    assert "\n" not in describe(done)
    assert len(diff_of(done, 80)) <= 80
    assert shape_of(done) >= 0
    assert region_of(done).path == path
    assert "cosmetic" not in traits_of(done) or len(traits_of(done)) == 1


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (replaces("calc.py", "a - b", "b - a"), "calc.py: `a - b` -> `b - a`"),
        (replaces("a.go", "x()", "y()\nz()\nx()"), "a.go: added `y()` (+2 -0 lines)"),
        (replaces("a.go", "y()\nx()", "x()"), "a.go: removed `y()`"),
        (replaces("a.go", "y()\nx()", "x()\ny()"), "a.go: moved or re-indented lines"),
        (replaces_lines("a.py", 7, 7, "x = 1"), "a.py:7: now `x = 1`"),
        (replaces_lines("a.py", 7, 9, ""), "a.py: removed 3 lines"),
        (writes("repro.py", "x = 1\n" * 20), "wrote repro.py (20 lines)"),
        (deletes("old.rs"), "deleted old.rs"),
    ],
)
def test_an_edit_in_words(change, words):
    assert describe(change) == words


def test_long_lines_are_shown_where_they_differ():
    start = "result = client.fetch(resource, " + "option=None, " * 10
    words = describe(replaces("a.py", start + "retries=1)", start + "retries=5)"))
    assert "retries=1)` -> " in words
    assert words.endswith("retries=5)`")


def test_a_diff_leaves_out_what_is_unchanged():
    assert diff_of(replaces("a.py", "a\nb\nc", "a\nB\nc"), 100) == "--- a.py\n+++ a.py\n-b\n+B"


def test_secrets_are_never_shown():
    token = "ghp_" + "a1B2" * 9
    change = replaces("a.py", f"client = connect(region, '{token}', 1)", f"client = connect(region, '{token}', 2)")
    assert "a1B2" not in describe(change) + diff_of(change, 500)


@pytest.mark.parametrize(
    ("path", "one", "other"),
    [
        ("a.py", "return b - a", "return b-a  # swapped"),
        ("a.py", "key = row['id']\nreturn key", 'k = row["id"]\nreturn k'),
        ("a.ts", "const n = f(a, 'x');\nreturn n;", 'const total = f(\n  a,\n  "x",\n)\n/* done */\nreturn total'),
        ("a.go", "v := load()\nreturn v", "value := load() // read\nreturn value"),
        ("a.rs", "let mut n = 0;\nn += 1;", "let mut count = 0;\ncount += 1;"),
        ("a.java", "int n = size();\nreturn n;", "int length = size();\nreturn length;"),
    ],
)
def test_a_restyled_edit_keeps_its_shape(path, one, other):
    assert shape_of(replaces(path, "old()", one)) == shape_of(replaces(path, "older()", other))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("return b - a", "return a - b"),
        ("return a + b", "return a * b"),
        ("x = f(1)\nreturn x", "x = f(2)\nreturn x"),
        ("x = f(1)\nreturn x", "x = g(1)\nreturn x"),
        ("f(width=1)", "f(height=1)"),
        ("timeout = 5", "retries = 5"),
        ("return self.left", "return self.right"),
        ("join('a b')", "join('ab')"),
        ("def f(a, b):\n    return a - b", "def f(a, b):\n    return b - a"),
    ],
)
def test_a_different_edit_has_another_shape(one, other):
    assert shape_of(replaces("a.py", "old()", one)) != shape_of(replaces("a.py", "old()", other))


FIX = replaces("a.py", "def add(a, b):\n    return a - b", "def add(a, b):\n    return b - a")


@pytest.mark.parametrize(
    ("earlier", "later", "same"),
    [
        (FIX, replaces("a.py", "return b - a", "return a * b"), True),
        (FIX, replaces("a.py", "x = 1", "x = 2", context="def add(a, b):"), True),
        (FIX, writes("a.py", "anything"), True),
        (FIX, replaces("b.py", "return b - a", "return a * b"), False),
        (FIX, replaces("a.py", "def sub(a, b):\n    return 0", "def sub(a, b):\n    return 1"), False),
        (FIX, replaces("a.py", "def add(a, b):", "def mul(a, b):\n    return 2\n\ndef add(a, b):"), False),
        (replaces("a.go", "x()", "if err != nil {\n}"), replaces("a.go", "y()", "if err != nil {\n}"), False),
        (replaces_lines("a.py", 5, 5, "a\nb\nc"), replaces_lines("a.py", 7, 9, "d"), True),
        (replaces_lines("a.py", 5, 5, "a"), replaces_lines("a.py", 7, 9, "d"), False),
    ],
)
def test_whether_two_edits_work_on_the_same_code(earlier, later, same):
    assert overlaps(region_of(earlier), region_of(later)) is same


@pytest.mark.parametrize(
    ("role", "examples"),
    [
        ("test", "tests/data.json test_a.py a/b_test.go a.spec.ts src/CartTest.java spec/a_spec.rb a\\tests\\b.py"),
        ("scratch", "/tmp/test_a.py reproduce_issue.py test_repro.py debug_a.js /home/u/.claude/plans/a.md tmp/a.go"),
        ("docs", "README.md docs/a.rst LICENSE"),
        ("config", "pyproject.toml requirements.txt .github/workflows/ci.yml Makefile jest.config.js go.mod"),
        ("source", "calc.py src/contest.py debug.py src/debug_view.ts src/Latest.java requirements_parser.py"),
        ("source", "spec.go api_spec.py pod_spec.rs spec/parser.go test_kit.go src/main/java/ABTest.java"),
        ("test", "spec/cart_spec.rb spec/cart.js spec/test_cart.py spec_test.go src/main/menu.test.ts"),
    ],
)
def test_the_role_of_a_file(role, examples):
    assert {path: role_of(path) for path in examples.split()} == dict.fromkeys(examples.split(), role)
