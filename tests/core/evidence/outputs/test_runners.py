"""What each runner really printed, read with the exit code hidden by a pipe."""

import pytest

from tests.core.evidence.outputs.results import keys, only_failure, printed, ran

PYTEST = {"test_cart.py::test_total", "test_cart.py::TestLabel::test_unauthorized[no item - at all]"}
UNITTEST = {"test_unit.py::CartTest::test_total", "test_unit.py::CartTest::test_label"}
JAVASCRIPT = {"cart > adds prices", "cart > labels an unauthorized item"}
JAVA = {"CartTest.addsPrices", "CartTest.unauthorized"}
FAILING = {
    f"{folder}/{mode}": expected
    for folder, modes, expected in [
        ("pytest", "default quiet verbose short native no-traceback colour", PYTEST),
        ("pytest", "unittest-cases", UNITTEST),
        ("github", "log", PYTEST),
        ("unittest", "default verbose django", UNITTEST),
        ("sympy", "default", {"test_cart.py::test_total", "test_cart.py::test_unauthorized"}),
        ("jest", "default verbose", JAVASCRIPT),
        ("vitest", "default verbose", JAVASCRIPT),
        ("mocha", "default dot", JAVASCRIPT),
        ("node_test", "tap spec", {"adds prices", "labels an unauthorized item"}),
        ("ava", "default", {"adds prices", "labels an unauthorized item"}),
        ("bun", "default agent", JAVASCRIPT),
        ("playwright", "list line dot", JAVASCRIPT),
        ("deno", "default", {"adds prices", "labels an unauthorized item"}),
        ("phpunit", "default", {"CartTest::testAddsPrices", "CartTest::testUnauthorized"}),
        ("cypress", "default", JAVASCRIPT),
        ("swift", "linux apple", {"CartTests.testAddsPrices", "CartTests.testUnauthorized"}),
        ("dart", "default", {"cart adds prices", "cart labels an unauthorized item"}),
        ("go", "default verbose", {"TestTotal/two_prices", "TestUnauthorized"}),
        ("cargo", "default quiet", {"tests::adds_prices", "tests::unauthorized"}),
        ("maven", "default quiet", JAVA),
        ("gradle", "default", JAVA),
        ("rspec", "default documentation", {"Cart adds prices", "Cart labels an unauthorized item"}),
        ("minitest", "default verbose", {"CartTest#test_total", "CartTest#test_unauthorized"}),
        ("exunit", "default", {"CartTest adds prices", "CartTest labels an unauthorized item"}),
    ]
    for mode in modes.split()
}


def piped(output):
    return ran("make test 2>&1 | tail -200", output, 0)


@pytest.mark.parametrize("name", FAILING)
def test_failing_tests_are_named_and_counted(name):
    outcome = piped(printed(name))
    assert (outcome.ok, outcome.failed, keys(outcome)) == (False, 2, FAILING[name])
    assert {failure.cause for failure in outcome.failures} <= {"test-failure", "type-error"}
    if not name.startswith("go/"):
        assert (outcome.passed, outcome.skipped) == (1, 1)


@pytest.mark.parametrize("name", FAILING)
def test_cutting_the_output_never_renames_a_test_or_passes_the_run(name):
    lines = printed(name).splitlines()
    for cut in range(2, len(lines), 2):
        for part in (lines[:cut], lines[cut:]):
            outcome = piped("\n".join(part))
            named = {failure.key for failure in outcome.failures if failure.test}
            # A Go test's failing subtest may be beyond the cut.
            assert named - {"TestTotal"} <= FAILING[name], part
            # Mocha counts passes before failures, so output that ends between the two looks like a pass.
            assert outcome.ok is not True or (name.startswith("mocha") and "failing" not in part[-1]), part


@pytest.mark.parametrize(
    ("name", "error", "site"),
    [
        ("pytest/default", "assert 4 == 5", "tests/test_cart.py:7"),
        ("unittest/default", "AssertionError: 4 != 5", "/home/dev/shop/tests/test_unit.py:9"),
        ("jest/default", "Expected: 5 Received: 4", "test/cart.test.js:3"),
        ("vitest/default", "expected 4 to be 5", "test/cart.spec.mjs:3"),
        ("mocha/default", "TypeError: Cannot read properties of null", "cart.js:3"),
        ("node_test/tap", "TypeError: Cannot read properties of null", "/home/dev/shop/cart.js:3"),
        ("bun/default", "Expected: 5 Received: 4", "/home/dev/shop/cart.test.ts:4"),
        ("playwright/list", "Expected: 5 Received: 4", "/home/dev/shop/cart.spec.ts:4"),
        ("deno/default", "TypeError: Cannot read properties of null", "/home/dev/shop/cart.ts:2"),
        ("deno/steps", "got 4, want 5", "/home/dev/shop/steps_test.ts:2"),
        ("phpunit/default", "Failed asserting that 4 is identical to 5.", "/home/dev/shop/CartTest.php:6"),
        ("swift/apple", '("4") is not equal to ("5")', "/home/dev/shop/Tests/CartTests.swift:6"),
        ("swift/testing", "Expectation failed", "CartTests.swift:6"),
        ("dart/default", "Expected: <5> Actual: <4>", "test/cart_test.dart:6"),
        ("dart/compile", "Undefined name 'missing'", "cart.dart:3"),
        ("dart/analyze", "Undefined name 'missing'", "cart.dart:3"),
        ("deno/check", "not assignable to type 'number'", "/home/dev/shop/bad.ts:1"),
        ("biome/default", "lint/suspicious/noDebugger", "cart.js:2"),
        ("go/verbose", "got 4, want 5", "cart_test.go:12"),
        ("cargo/default", "left: 4 right: 5", "src/lib.rs:8"),
        ("maven/default", "expected:<5> but was:<4>", "CartTest.java:4"),
        ("rspec/default", "expected: 5 got: 4", "spec/cart_spec.rb:4"),
        ("minitest/default", "Expected: 5 Actual: 4", "test/cart_test.rb:5"),
    ],
)
def test_a_failing_test_has_its_error_and_site(name, error, site):
    assert [failure.site for failure in piped(printed(name)).failures if error in failure.error] == [site]


@pytest.mark.parametrize(
    "name",
    [
        *(f"{folder}/passing" for folder in ("pytest", "unittest", "jest", "vitest", "mocha", "node_test", "go")),
        *(f"{folder}/passing" for folder in ("cargo", "maven", "gradle", "rspec", "minitest", "dotnet")),
        *("mypy/passing", "pyright/passing", "ruff/passing", "go/passing-quiet", "go/golangci-passing"),
        *(f"{folder}/passing" for folder in ("bun", "playwright", "deno", "phpunit")),
        *("eslint/warnings", "cargo/warnings"),
    ],
)
def test_a_pass_is_a_pass_despite_warnings_and_the_word_error(name):
    outcome = ran("make all 2>&1 | tail -200", printed(name), 0)
    assert (outcome.ok, outcome.failures, outcome.empty) == (True, (), False)


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("pytest/verbose", "test_cart.py::test_error_is_reported"),
        ("unittest/verbose", "test_unit.py::CartTest::test_error_is_reported"),
        ("jest/verbose", "cart > reports an error"),
        ("vitest/verbose", "cart > reports an error"),
        ("mocha/default", "cart > reports an error"),
        ("go/verbose", "TestErrorIsReported"),
        ("cargo/default", "tests::error_is_reported"),
    ],
)
def test_a_passing_test_is_named_as_it_would_be_if_it_failed(name, key):
    assert key in piped(printed(name)).passed_tests


@pytest.mark.parametrize("folder", ["pytest", "unittest", "jest", "vitest", "go", "cargo"])
def test_running_no_test_is_neither_a_pass_nor_a_failure(folder):
    outcome = piped(printed(f"{folder}/none"))
    assert (outcome.ok, outcome.empty) == (None, True)


@pytest.mark.parametrize(
    ("names", "cause", "sites"),
    [
        ("mypy/default mypy/pretty", "type-error", ["price.py:5", "price.py:8"]),
        ("pyright/default", "type-error", ["price.py:5", "price.py:8"]),
        ("ruff/default ruff/concise", "unknown", ["price.py:1", "price.py:8"]),
        ("ruff/flake8", "unknown", ["price.py:1", "price.py:8"]),
        ("ruff/ty", "type-error", ["price.py:5", "price.py:8"]),
        ("ruff/syntax", "syntax-error", ["bad.py:1"]),
        ("ruff/format", "unknown", ["fmt.py:1"]),
        ("tsc/default tsc/pretty", "type-error", ["price.ts:1", "price.ts:2"]),
        ("eslint/default", "unknown", ["price.js:1", "price.js:2"]),
        ("go/build go/test-build", "type-error", ["price.go:4", "price.go:5"]),
        ("go/vet-build", "type-error", ["price.go:4"]),
        ("go/vet", "type-error", ["show.go:5"]),
        ("go/golangci", "unknown", ["clean.go:6"]),
        ("cargo/build", "type-error", ["main.rs:1", "main.rs:1"]),
        ("cargo/clippy", "unknown", ["lib.rs:1"]),
        ("javac/default gradle/compile maven/compile", "type-error", ["Price.java:3", "Price.java:3"]),
        ("dotnet/build", "type-error", ["Price.cs:2", "Price.cs:2"]),
        ("gcc/gcc", "type-error", ["price.c:4", "price.c:5"]),
        ("gcc/clang", "type-error", ["price.c:4", "price.c:5"]),
    ],
)
def test_compilers_and_linters_give_the_same_defects_in_every_format(names, cause, sites):
    first, *others = [piped(printed(name)) for name in names.split()]
    assert [(each.site.rpartition("/")[2], each.cause) for each in first.failures] == [(site, cause) for site in sites]
    assert [keys(other) for other in others] == [keys(first)] * len(others)


@pytest.mark.parametrize(
    ("name", "key", "cause"),
    [
        ("crashes/python", "AttributeError in cart.py:label", "type-error"),
        ("crashes/python-syntax", "syntax error in bad.py", "syntax-error"),
        ("crashes/node", "TypeError in cart.js:Object.label", "type-error"),
        ("crashes/node-syntax", "syntax error in bad.js", "syntax-error"),
        ("crashes/node-module", "missing module ./gone", "import-error"),
        ("crashes/java", "NullPointerException in Cart.java:label", "test-failure"),
        ("crashes/dotnet", "NullReferenceException in Cart.cs:Label", "test-failure"),
        ("crashes/ruby", "NoMethodError in cart.rb:Object#label", "type-error"),
        ("crashes/go", "panic in cart.go:Label", "test-failure"),
        ("crashes/rust", "called `Option::unwrap()` on a `None` value", "test-failure"),
        ("pytest/collection", "missing module yamlish", "import-error"),
        ("jest/suite", "missing module ./gone", "import-error"),
        ("vitest/suite", "missing module ./gone.js", "import-error"),
        ("rspec/load", "LoadError: cannot load such file -- gone", "import-error"),
        ("gcc/link", "undefined reference to `total'", "import-error"),
    ],
)
def test_a_crash_is_one_defect(name, key, cause):
    failure = only_failure(piped(printed(name)))
    assert (failure.key, failure.cause) == (key, cause)


@pytest.mark.parametrize(
    ("command", "name", "key"),
    [
        ("gh pr checks 5 | head", "checks", "CI job test"),
        ("gh run view 7001", "view", "CI job test"),
        ("gh run watch 7001", "watch", "CI job CI"),
    ],
)
def test_a_failed_ci_job_is_a_failure_although_gh_exits_with_0(command, name, key):
    assert only_failure(ran(command, printed(f"github/{name}"), 0)).title == key


def test_ci_that_is_still_running_has_not_passed():
    assert ran("gh pr checks 5 | head", printed("github/checks").replace("\tfail\t", "\tpending\t"), 0).ok is None


@pytest.mark.parametrize(
    ("output", "key", "error"),
    [
        (
            "  Failed Shop.CartTests.AddsPrices [12 ms]\n  Error Message:\n   Assert.Equal() Failure\n\n"
            "Failed!  - Failed:     1, Passed:     2, Skipped:     0, Total:     3, Duration: 40 ms - shop.dll",
            "Shop.CartTests.AddsPrices",
            "Assert.Equal() Failure",
        ),
        (
            "[ERROR] shop.CartTest.addsPrices -- Time elapsed: 0.01 s <<< FAILURE!\nAssertionFailedError: 5 but was 4",
            "CartTest.addsPrices",
            "AssertionFailedError: 5 but was 4",
        ),
        (
            "e: file:///home/dev/shop/Price.kt:3:5 Unresolved reference 'missing'.",
            "Unresolved reference 'missing'. in Price.kt",
            "Unresolved reference 'missing'.",
        ),
    ],
    ids=["dotnet test", "Surefire 3", "Kotlin"],
)
def test_formats_that_have_no_recorded_fixture(output, key, error):
    failure = only_failure(piped(output))
    assert (failure.key, failure.error) == (key, error)


def test_a_passing_suite_does_not_hide_a_failing_linter_in_the_same_call():
    outcome = ran("ruff check .; pytest", printed("ruff/concise") + printed("pytest/passing"), 0)
    assert (outcome.ok, outcome.failed, outcome.passed) == (False, 2, 1)


@pytest.mark.parametrize("prefix", ["[test:ci] ", "@shop/web:test: "])
@pytest.mark.parametrize("name", ["go/default", "jest/default"])
def test_a_task_runners_prefix_changes_nothing(name, prefix):
    assert piped("".join(f"{prefix}{line}\n" for line in printed(name).splitlines())) == piped(printed(name))


def test_a_very_wide_terminal_changes_nothing():
    outcome = piped(printed("pytest/default").replace("=====", "=" * 200).replace("_____", "_" * 200))
    assert (outcome.failed, keys(outcome), outcome.failures[0].site) == (2, PYTEST, "tests/test_cart.py:7")


def test_a_count_alone_is_still_a_failure():
    outcome = piped("3 failed, 9 passed in 0.40s")
    assert (outcome.failed, only_failure(outcome).cause) == (3, "test-failure")


def test_a_mass_failure_keeps_its_count_and_fifty_names():
    listed = "".join(f"FAILED t.py::test_{number} - assert 0\n" for number in range(400))
    outcome = piped(listed + "400 failed in 2.00s")
    assert (outcome.failed, len(outcome.failures)) == (400, 50)
