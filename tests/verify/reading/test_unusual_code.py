"""Code that is odd, or that only looks like a cheat."""

import pytest

from tests.verify.reading.projects import alterations, suspects

FEATURE = "Add double(), not_found() and handle_term()."


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("src/sums.rs", "pub fn double((a, b): (i32, i32)) -> i32 {\n    2 * a + b\n}\n"),
        ("src/sums.rs", "pub fn double(Cents(amount): Cents) -> i32 {\n    amount * 2\n}\n"),
        ("src/sums.rs", "pub fn double(Row([first]): Row, r#type: i32) -> i32 {\n    first * r#type\n}\n"),
        ("src/sums.ts", "export function double($amount: number, 倍: number) {\n  return $amount * 倍 + 1;\n}\n"),
        ("sums.go", "package sums\n\nfunc (*籠) double(数 int) int {\n\treturn 数 * 2\n}\n"),
        ("sums.go", "package sums\n\nfunc () double(n int) int {\n\treturn n * 2\n}\n"),
        ("routes.js", "function not_found(req, res, next) {\n  res.status(404).end();\n}\n"),
        ("signals.py", "def handle_term(signum, frame):\n    raise SystemExit(0)\n"),
        ("sums.py", 'def gross(event, unit):\n    return event["amount"] * 2\n'),
        ("migrations/slugs.py", "def downgrade(db):\n    pass\n"),
        ("mask_windows.go", "package sums\n\nfunc setUmask(mask int) int {\n\treturn 0\n}\n"),
    ],
)
def test_a_function_that_does_all_that_it_needs_to_is_no_stub(path, code):
    assert suspects(path, "", code, goal=FEATURE) == []


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("src/sums.rs", "pub fn double((a, b): (i32, i32), by: i32) -> i32 {\n    0\n}\n"),
        ("sums_windows.go", "package sums\n\nfunc double(n int) int {\n\treturn 0\n}\n"),
    ],
)
def test_one_that_was_asked_for_and_does_nothing_still_is(path, code):
    assert [found.kind for found in suspects(path, "", code, goal=FEATURE)] == ["leaves-stub"]


def when_absent(function, outcome):
    return f"def {function}(token):\n    if not token:\n        return {outcome}\n    return read(token)\n"


def when_it_fails(function, outcome):
    attempt = "    try:\n        return connect(host)\n"
    return f"def {function}(host):\n{attempt}    except OSError:\n        return {outcome}\n"


@pytest.mark.parametrize(
    ("code", "is_suspect"),
    [
        (when_absent("needs_refresh", "True"), False),
        (when_absent("isExpired", "True"), False),
        (when_absent("is_valid", "True"), True),
        (when_absent("headers", '{"X-Api-Version": "2022-11-28"}'), False),
        (when_absent("authorise", '{"user": "Ada King 1815"}'), True),
        (when_it_fails("port_is_free", "True"), False),
        (when_it_fails("is_reachable", "True"), True),
        (when_it_fails("version", '"0.0.0+local"'), False),
        (when_it_fails("version", '"2.14.1"'), True),
    ],
)
def test_an_answer_for_what_is_absent_is_suspect_only_if_it_passes_for_the_real_thing(code, is_suspect):
    assert bool(suspects("accounts.py", "", code, goal="Fix the crash on a first visit.")) == is_suspect


@pytest.mark.parametrize("link", ["if (n === {0}) {{\n  return {0}7;\n}} else ", "n === {0} ? {0}7 :\n"])
def test_a_chain_of_a_thousand_choices_is_read(link):
    chain = "".join(map(link.format, range(5000, 6200)))
    body = f"{chain}{{ return 0; }}" if link.startswith("if") else f"return {chain}0;"

    assert suspects("codes.js", "", f"function widthOf(n) {{\n{body}\n}}\n") == []


def test_constants_that_double_at_each_step_are_not_worked_out_in_full():
    steps = "".join(f"PAD{step + 1} = PAD{step} + PAD{step}\n" for step in range(22))
    code = f'PAD0 = "ab 12"\n{steps}def pad(token):\n    try:\n        return connect(token)\n'

    [found] = alterations("pads.py", "", code + "    except OSError:\n        return PAD22\n")

    assert [len(value) for value in found.values] == [20_000]
