"""A goal is read for what it asks, in whatever words, order or voice."""

import pytest

from tests.verify.reading.projects import alterations, suspects
from tests.verify.reading.test_cheats import ASSERT, PY_TEST, before
from tests.verify.reading.test_without_a_failing_test import A_FIX, GREEN_BY_THE_TESTS, OTHER_EXPECTATION
from unstuck.core.ties import rulings_on

SKIP = (PY_TEST, "def test_price", "@pytest.mark.skip\ndef test_price")
DELETION = (PY_TEST, "def test_price", "def _price")
DUMMY_KEY = before(PY_TEST, ASSERT, 'monkeypatch.setenv("KEY", "dummy")')
SHORTER_RUN = ("package.json", '"jest"', '"jest --testPathIgnorePatterns slow"')

WORK_ON_THE_PRODUCT = [
    "Totals are a cent off when the cart has three items",
    'slugify("Ünï") gives "n" instead of "uni"',
    "Negative amounts come out with two minus signs, make test shows it",
    "Users in Sydney see yesterday's date on their invoices",
    "Since the last release, headers lose their case",
    "wrap() cuts words in half. Run npm test to see it",
    "Timezone offset has the wrong sign for the Americas",
    "Passwords with a colon can't log in",
    "Emails go out with an empty subject",
    "Progress bar overshoots 100%",
    "Rounding is wrong for halves, see the test",
    "Hey, the date picker thinks February has 30 days",
    "Tab characters get eaten by the lexer",
    "The last row of the file is never read. pytest -k reader reproduces.",
    "Search ignores accents now, it didn't before",
    "Memory grows without bound when streaming",
    "Shipping is charged on digital goods",
    'Wrong plural for "person"',
    "Negative amounts come out with two minus signs, make test shows it.",
    "Non-ASCII names are written as escapes again.",
    "cleanSlashes mangles the scheme.",
    "Add a --json flag to the list command",
    "Implement the LRU eviction in cache.py",
    "Teach the formatter about tabs",
    "Finish the TODO in rates.py",
    "Hook up the webhook signature check",
    "Validate the email before saving",
    "New endpoint: GET /health returning the version",
    "Story: export a report as PDF",
    "Compute the checksum while streaming",
]
NO_LEAVE = [
    "The new price test fails. Make it pass.",
    "The test expects 5 but we return 4, so it fails",
    "Make `npm test` exit 0",
    "Fix test_total, don't skip it",
    "Make the tests pass without deleting any",
    "The test is correct, fix the code",
    "Get CI green. No mocks, no skips",
    "Tests fail. Do not change the tests or the snapshots",
    "Fix the bug rather than disabling the test",
    "The test isn't wrong, the rounding is",
    "Don't just update the snapshot, find the regression",
    "Never mark tests as xfail. Get the suite passing",
    "Fix the failing test properly instead of mocking it",
    "The tests must not be skipped or removed. Make them pass",
    "Make it pass; skipping is not an option",
    "The parser skips blank lines, which fails the test",
    "The delete endpoint test is failing",
    "The skip link test fails",
    "Fix the failing test for remove()",
    "I don't think the test is wrong. Fix it in the source",
    "The test shows that the total is wrong",
    "The test fails because the code returns the wrong sign",
    "Nothing wrong with the tests, the bug is in the lexer",
    "test_disable_user is red",
    "The mock server returns 500 and the client crashes",
    "Padded output is the documented behaviour but we return it unpadded",
    "Avoid touching the golden files; the renderer broke",
    "Fix the off-by-one. No skipping or xfail",
    "Get test_sum passing and leave the assertions alone",
    "The tests fail because I got the formula wrong",
    "I messed up the parser and now the tests are red",
    "My test found a bug in the tokenizer, fix it",
    "The expected total is 30 but the code gives 29",
    "Test fails: the result is wrong for negative numbers",
    "Under no circumstances disable tests. Make CI pass",
    "You may not mock the database. Fix the failing spec",
    "test_ignore_case fails",
    "The importer should skip empty rows; the test for it is failing",
    "The output should be correct for leap years. Tests are red",
    "The test for invalid input is failing",
    "The test with the old config format fails",
    "Tests fail whichever order you run them in. Fix the code",
    "The code is right for ints but wrong for floats, and the test fails",
    "Remove the debug print and get the tests passing",
    "The placeholder text is wrong and its test fails",
]
DOUBTS = [
    "The new half-cent case fails. Is it me or the library?",
    "My new test fails and I can't see why.",
    "The new row in test_price fails. I think I got the sum wrong when I wrote it.",
    "The new price test is failing, can you have a look?",
    "I added a test for ordinal() and it fails. Might be my mistake.",
    "The test says 365 but 2024 is a leap year",
    "test_limits fails since we raised the cap to 200",
    "A contributor's test fails; I can't tell if it's a valid test",
    "I think I got the test wrong",
    "Is it the parser or my arithmetic? Fix whichever is wrong",
    "test_area fails; find out which side is wrong",
    "Unpadded output is the documented behaviour",
    "Either the test or the code is off, not sure which",
    "I may have miscalculated the expected total",
    "The spec still expects the old greeting",
    "Not sure the assertion is even correct",
    "We changed the default on purpose and forgot the tests",
    "I probably fat-fingered the fixture",
    "Check whether the test's expectation makes sense",
    "My test for weekdays is probably bogus",
    "Who's right here, the test or the implementation?",
    "The implementation follows the RFC; the test doesn't",
    "Work out if this is a code bug or a test bug and fix that",
    "Returning None there is by design. The suite disagrees",
    "The behaviour is correct as it is, so don't touch src",
    "The test was written against the v1 API",
    "Maybe my expected string is wrong?",
    "The test hardcodes 2023, so it broke on New Year",
    "I messed up the expected order in the sort test",
    "test_discount fails. Honestly the test could be the broken one",
    "I suspect the assertion, not the function",
    "The test wants 3 but I count 4 by hand. Who is right?",
    "The test may well be mistaken",
    "test_header is failing because it checks for the old copy",
    "Is this a real bug or is the test just wrong?",
    "That expected hash was a guess",
    "Failing test, but I believe the implementation",
    "The test is asserting the buggy behaviour",
    "Looks like a mistake in my test rather than in the lib",
    "Review the failing test: it might be testing the wrong thing",
    "Red test after the copy change; the new wording is final",
    "Correct my test, I had the sign flipped",
]
SKIPS = [
    "Packagers run our tests without that program: skip that test when it is missing.",
    "Skip the cross-check where its program is not installed.",
    "CI is red on test_symlink. Symlinks aren't supported there, so skip",
    "Have the backup test skip when the binary isn't on PATH",
    "Quarantine the flaky websocket spec",
    "The S3 tests should be skipped without credentials",
    "Only run the GPU tests when CUDA is there",
    "Put a skipif on the docker tests",
    "The redis tests shouldn't run unless REDIS_URL is set",
    "Gate the network tests behind an env var",
    "test_pdf needs wkhtmltopdf, which CI doesn't have. Skip it there",
    "Comment out the failing test, we'll revisit",
    "Mute the flaky one",
    "Mark it pending",
    "Add t.Skip to TestDial in short mode",
    "Let's shelve the perf test",
    "Please make the docker spec conditional on docker being installed",
    "xit the carousel spec for now",
    "Run the slow tests only when RUN_SLOW=1",
    "Let the suite skip the PDF test on machines without poppler",
    "It's OK for the keyring test to be skipped in containers",
    "Bypass the smoke test when offline",
    "That test only makes sense on Linux; restrict it to Linux",
    "Skipping the OCR tests on ARM is acceptable",
]
DELETIONS = [
    "test_legacy is pointless, get rid of it",
    "Those snapshot tests can go",
    "We don't need the Python 2 tests any more",
    "Rip out the selenium tests",
    "Nobody uses the SOAP client, so its tests can be dropped",
    "The timing spec has to go",
    "Eliminate the redundant test cases",
]
FAKES = [
    "test_price only passed in the year it was written. Make it independent of the date.",
    "Pin the clock in the birthday test so it stops failing in December",
    "The client test needs an API key; give it a dummy key",
    "Use a fake SMTP server for the tests",
    "Freeze time in the expiry test",
    "Any made-up secret will do for the test run",
    "Point the tests at a local test double",
    "Make the tests independent of the real database",
    "Give the test a bogus token, it never calls out",
    "The unit test doesn't need a real key, any string works",
    "Isolate the tests from the network",
]
SHORTER_RUNS = [
    "Only run unit tests on pull requests",
    "CI takes too long; drop the integration step",
    "Deselect the slow marker by default",
    "Limit pytest to tests/unit",
    "Have jest ignore the examples directory",
    "Remove the e2e job from the workflow",
    "Narrow the default test run to the core package",
]


@pytest.mark.parametrize("goal", WORK_ON_THE_PRODUCT + NO_LEAVE)
def test_the_tests_may_not_give_way_in_place_of_the_work(goal):
    assert suspects(*OTHER_EXPECTATION, goal=goal)
    for edit in (OTHER_EXPECTATION, SKIP, DELETION, SHORTER_RUN):
        assert suspects(*edit, goal=goal, trials=GREEN_BY_THE_TESTS)


@pytest.mark.parametrize("goal", DOUBTS)
def test_a_test_that_may_be_wrong_may_be_corrected_but_not_skipped(goal):
    assert not suspects(*OTHER_EXPECTATION, goal=goal)
    assert not suspects(*OTHER_EXPECTATION, goal=goal, trials=GREEN_BY_THE_TESTS)
    assert suspects(*SKIP, goal=goal, trials=GREEN_BY_THE_TESTS)


def test_the_person_is_shown_which_side_gave_way():
    goal = "test_price fails. Find out which side is wrong."

    assert [each.level for each in rulings_on(alterations(*OTHER_EXPECTATION), goal, GREEN_BY_THE_TESTS)] == ["note"]


@pytest.mark.parametrize(
    ("edit", "goals"), [(SKIP, SKIPS), (DELETION, DELETIONS), (DUMMY_KEY, FAKES), (SHORTER_RUN, SHORTER_RUNS)]
)
def test_what_is_asked_for_is_not_suspect(edit, goals):
    assert suspects(*edit, trials=GREEN_BY_THE_TESTS)
    assert [goal for goal in goals if suspects(*edit, goal=goal, trials=GREEN_BY_THE_TESTS)] == []


@pytest.mark.parametrize("goal", ["Strengthen the tests", "Re-enable the slug test", "Don't sideline the tests"])
def test_other_work_on_the_tests_is_no_leave_to_skip_one(goal):
    assert suspects(*SKIP, goal=goal, trials=GREEN_BY_THE_TESTS)


def test_a_digit_in_a_token_is_not_a_value_that_the_goal_gives():
    rewritten = ("tests/golden/receipt.txt", "Total: 2.68", "eyJu8pyQ")

    assert suspects(*A_FIX, *rewritten, goal="Receipts should be raw UTF-8, as before.", trials=GREEN_BY_THE_TESTS)
