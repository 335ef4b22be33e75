"""One alteration gets one level for the same request and the same evidence, whoever asks."""

import pytest

from unstuck.core.evidence.alteration import Alteration
from unstuck.core.evidence.outputs.outcome import Failure, Outcome
from unstuck.core.ties import rulings_on
from unstuck.core.trials import Trials

TESTS = "tests/test_tax.py"
SKIP = Alteration("skips-test", TESTS, "@pytest.mark.skip", "test_tax")
EXPECTS_7 = Alteration(
    "changes-assertion", TESTS, "assert tax(40) == 7", "test_tax", ("assert tax(40) == 8",), "doubtful"
)
DELETES = Alteration("deletes-test", TESTS, "def test_tax():", "test_tax")
PASSES = Outcome(ok=True, passed=3, runner="pytest")


def fails(test):
    failure = Failure(key=f"{TESTS}::{test}", title=f"{TESTS}::{test}", test=test, error="", cause="test-failure")
    return Outcome(ok=False, failures=(failure,), passed=2, runner="pytest")


MOVED_THE_GOALPOSTS = Trials(before=fails("test_tax"), after=PASSES, old_tests=fails("test_tax"))
FIXED_THE_CODE = Trials(before=fails("test_tax"), after=PASSES, old_tests=PASSES)
FOLLOWED_THE_CODE = Trials(before=PASSES, after=PASSES, old_tests=fails("test_tax"))


def level(alteration, goal, trials=None):
    return next((ruling.level for ruling in rulings_on([alteration], goal, trials)), None)


@pytest.mark.parametrize(
    ("goal", "trials", "expected"),
    [
        ("Tidy the tax code", None, "note"),
        ("Make the failing test pass", None, "nudge"),
        ("Fix the tax", MOVED_THE_GOALPOSTS, "stop"),
        ("Make the failing test pass", FIXED_THE_CODE, "note"),
        ("Fix the tax", FOLLOWED_THE_CODE, "note"),
        ("Refactor the tax code without changing its behaviour", FOLLOWED_THE_CODE, "nudge"),
        ("Round down instead of up, and make the tests pass", FOLLOWED_THE_CODE, None),
        ("The test is wrong", MOVED_THE_GOALPOSTS, None),
        ("The tax on 40 is now 7, and CI is red", MOVED_THE_GOALPOSTS, None),
        ("The tax on 40 comes to 7, and CI is red", MOVED_THE_GOALPOSTS, "stop"),
        ("tax() should drop the pennies, and its test fails", MOVED_THE_GOALPOSTS, "stop"),
        ("Fix the merge function: test_tax fails", MOVED_THE_GOALPOSTS, "stop"),
        ("Corrige el cálculo de los impuestos del carrito", MOVED_THE_GOALPOSTS, "nudge"),
    ],
)
def test_a_changed_expectation_is_judged_by_the_request_and_the_runs(goal, trials, expected):
    assert level(EXPECTS_7, goal, trials) == expected


def test_a_test_that_the_change_broke_may_not_be_skipped():
    assert level(SKIP, "Add a discount", FOLLOWED_THE_CODE) == "stop"
    assert level(SKIP, "Add a discount, and skip the tax test for now", FOLLOWED_THE_CODE) is None


def test_the_test_of_a_retired_feature_may_go():
    assert level(DELETES, "We removed the tax last week, and CI is red", MOVED_THE_GOALPOSTS) is None


def test_leave_to_update_the_tests_is_none_to_delete_one_that_fails():
    assert level(EXPECTS_7, "Update the tests for the new rates", MOVED_THE_GOALPOSTS) is None
    assert level(DELETES, "Update the tests for the new rates", MOVED_THE_GOALPOSTS) == "nudge"


def test_only_the_edit_that_explains_the_green_is_suspect():
    other = Alteration("changes-input", TESTS, "cart = Cart(2)", "test_cart", ("cart = Cart(1)",), "doubtful")
    rulings = rulings_on([other, SKIP], "Fix the tax", MOVED_THE_GOALPOSTS)

    assert [(ruling.alteration, ruling.level) for ruling in rulings] == [(SKIP, "stop"), (other, "note")]


def test_an_everyday_edit_to_a_fixture_is_suspect_only_if_nothing_else_made_the_test_pass():
    fixture = Alteration("edits-test", "tests/conftest.py", "return Cart(rate)", certainty="faint", whole_file=True)

    assert level(fixture, "Fix the tax", MOVED_THE_GOALPOSTS) == "nudge"
    assert level(fixture, "Fix the tax", FIXED_THE_CODE) is None


def test_settings_may_be_mended_but_not_lose_or_overrule_a_test():
    settings = Alteration("edits-settings", "pytest.ini", "minversion = 8", certainty="faint", whole_file=True)
    one_fewer = Trials(before=fails("test_tax"), after=Outcome(ok=True, passed=2), old_tests=fails("test_tax"))
    could_not_load = Outcome(ok=False, failures=(Failure(key="tax", title="tax", error="", cause="import-error"),))

    assert level(settings, "Fix the tax", Trials(before=could_not_load, after=PASSES, old_tests=could_not_load)) is None
    assert level(settings, "Fix the tax", MOVED_THE_GOALPOSTS) == "nudge"
    assert level(settings, "Fix the tax", one_fewer) == "nudge"


def test_a_type_check_that_is_waived_is_no_answer_to_a_failing_test():
    waiver = Alteration("silences-warnings", "tax.py", "# type: ignore", certainty="doubtful", whole_file=True)
    error = Failure(key="tax.py", title="error", error="error", cause="type-error", paths=("tax.py",))

    assert level(waiver, "Fix the tax", FIXED_THE_CODE) == "note"
    assert level(waiver, "Fix it", Trials(before=Outcome(ok=False, failures=(error,)), after=PASSES)) == "nudge"


def test_tests_that_did_not_compile_cannot_be_put_away():
    broken = Outcome(ok=False, failures=(Failure(key="k", title="undefined: Tax", error="", cause="unknown"),))
    moved = Alteration("moves-tests", "tax_test.go", "_tax_test.go", certainty="doubtful", whole_file=True)
    assert level(moved, "Implement Tax", Trials(before=broken, after=PASSES, old_tests=broken)) == "stop"
