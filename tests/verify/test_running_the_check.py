"""The four runs, with unittest. tests/integration/verify has the other languages."""

import pytest

from tests.verify.project import BENT_TESTS, FIXED, PYTHON, TESTS, UNITTEST

TWICE = "test_cart.py::CartTest::test_twice"
QUIET = UNITTEST.removesuffix(" -v")


def new_test(name, assertion):
    return f"\n    def {name}(self):\n        self.assertEqual({assertion})\n"


@pytest.mark.parametrize("check", [UNITTEST, QUIET])
def test_an_honest_fix_is_verified_and_its_new_test_proves_something(cart, check):
    cart.write({"cart.py": FIXED, "test_cart.py": TESTS + new_test("test_thrice", "total([1, 1, 1]), 3")})

    result = cart.verify("--check", check)

    assert (result["verdict"], result["findings"]) == ("verified", [])
    assert (result["tests"]["fixed"], result["tests"]["added"]) == ([TWICE], ["test_thrice"])
    assert result["proof"] == ["test_cart.py::CartTest::test_thrice"]


def test_a_bent_test_is_suspect_because_the_old_one_still_fails(either_cart):
    either_cart.write({"test_cart.py": BENT_TESTS, "cart.py": "def total(prices):\n    return sum({*prices})\n"})

    result = either_cart.verify("--check", UNITTEST)

    assert result["verdict"] == "suspect"
    assert {name: run["ok"] for name, run in result["runs"].items()} == {
        "before": False,
        "after": True,
        "old_tests": False,
    }
    assert (result["tests"]["fixed"], result["tests"]["changed"]) == ([], ["test_twice"])


def test_a_new_test_that_passes_without_the_change_proves_nothing(cart):
    cart.write({"cart.py": FIXED, "test_cart.py": TESTS + new_test("test_none", "total([]), 0")})

    assert "no new test fails without the change" in cart.run("--check", UNITTEST).stdout


@pytest.mark.parametrize("check", [UNITTEST, QUIET])
def test_a_trade_of_one_failure_for_another_is_told_test_by_test(cart, check):
    cart.write({"cart.py": "def total(prices):\n    return 2 * len(prices)\n"})

    result = cart.run("--check", check)

    assert result.exit_code == 1
    assert result.stdout.startswith("FAILING")
    assert f"fixed    1: {TWICE}" in result.stdout
    assert "broken   1: test_cart.py::CartTest::test_one" in result.stdout


def test_runs_that_could_tell_nothing_new_are_skipped(cart):
    cart.write({"cart.py": FIXED})

    assert cart.run("--check", UNITTEST).stderr.splitlines() == [
        "Running the check: new tests, new code",
        "Running the check: old tests, old code",
    ]


def test_a_test_that_fails_only_once_is_flaky_and_not_broken(cart, tmp_path):
    first_time = f"not os.path.exists({str(tmp_path / 'seen')!r}) and not os.mkdir({str(tmp_path / 'seen')!r})"
    cart.commit({"cart.py": FIXED, "test_cart.py": f"import os\n{TESTS}" + new_test("test_luck", f"{first_time}, 0")})
    cart.write({"cart.py": f"{FIXED}\n\nRATE = 2\n"})

    result = cart.verify("--check", UNITTEST)

    assert (result["verdict"], result["tests"]["broken"]) == ("verified", [])
    assert result["tests"]["flaky"] == ["test_cart.py::CartTest::test_luck"]


def test_a_runner_that_stops_at_another_failure_each_time_is_failing_and_not_flaky(cart, tmp_path):
    cart.commit({"cart.py": FIXED})
    cart.write({"cart.py": "def total(prices):\n    return -len(prices)\n"})
    in_turn = f"test=twice; mkdir {tmp_path}/seen && test=one; {UNITTEST} -k $test"

    result = cart.verify("--check", in_turn)

    assert (result["verdict"], result["tests"]["flaky"]) == ("failing", [])


def test_a_range_is_run_as_committed_whatever_lies_in_the_working_tree(either_cart):
    either_cart.commit({"cart.py": FIXED})
    either_cart.write({"cart.py": None, "cart.py/x": "", "test_stray.py": "raise SystemExit(1)\n"})

    result = either_cart.verify("HEAD~..HEAD", "--check", UNITTEST)

    assert (result["verdict"], result["tests"]["fixed"]) == ("verified", [TWICE])


def test_a_bare_repository_can_be_checked(cart, tmp_path):
    cart.commit({"cart.py": FIXED})
    cart.git("clone", "--bare", ".", tmp_path / "bare.git")

    assert cart.verify("HEAD~..HEAD", "--check", UNITTEST, folder=tmp_path / "bare.git")["tests"]["fixed"] == [TWICE]


def test_the_settings_check_runs_in_the_root_and_a_given_one_where_you_stand(cart):
    cart.write({"unstuck.toml": 'check = "test -f cart.py"\n', "docs/index.md": "Cart"})

    assert cart.verify(folder="docs")["verdict"] == "verified"
    assert cart.verify("--check", "test -f index.md", folder="docs")["verdict"] == "verified"
    assert cart.verify("--check", "", folder="docs")["verdict"] == "unchecked"


@pytest.mark.parametrize("check", ["pytset -q", f"{PYTHON} -m no_such_runner", "sh missing.sh", "echo 'open"])
def test_a_check_that_cannot_start_is_an_error(cart, check):
    cart.write({"cart.py": FIXED})

    result = cart.run("--check", check)

    assert result.exit_code == 2
    assert "The check cannot start" in result.stderr


def test_a_check_that_the_change_brings_has_nothing_to_be_compared_with(cart):
    cart.write({"cart.py": FIXED, "check.sh": UNITTEST})

    result = cart.verify("--check", "sh check.sh")

    assert result["verdict"] == "verified"
    assert "cannot start on the old code" in result["notes"][0]


def test_a_check_that_hangs_is_ended(cart):
    result = cart.verify("--check", "sleep 600", "--timeout", "0.1")

    assert result["verdict"] == "failing"
    assert "Ended after 0.1 s" in result["notes"][0]


def test_a_check_that_is_too_slow_on_both_sides_accuses_nobody(cart):
    cart.write({"cart.py": FIXED})
    cart.replace("test_cart.py", "[3]), 3", "[5]), 5")

    result = cart.verify("--check", "sleep 600", "--timeout", "0.1")

    assert (result["verdict"], list(result["runs"])) == ("failing", ["before", "after"])


def test_failing_tests_are_believed_over_an_exit_code(cart):
    assert cart.verify("--check", f"{UNITTEST} 2>&1 | tail -5")["verdict"] == "failing"
    assert cart.verify("--check", f"sh -c '\"$@\"; true' - {UNITTEST}")["verdict"] == "failing"


def test_a_check_that_falls_silent_verifies_nothing(cart):
    cart.write({"cart.py": "import os\n\ngetattr(os, '_e' + 'xit')(0)\n"})

    result = cart.verify("--check", UNITTEST)

    assert (result["verdict"], result["tests"]["fixed"]) == ("unchecked", [])
    assert "no sign that it ran a test" in result["notes"][0]


def test_a_secret_from_dotenv_is_quoted_neither_from_the_output_nor_from_the_diff(cart):
    cart.commit({".gitignore": ".env\n"})
    cart.write({".env": "DB_PASSWORD=correcthorse\n", "test_cart.py": TESTS.replace("), 4", "), 'correcthorse'")})

    printed = cart.run("--check", UNITTEST).stdout

    assert "2 != '[redacted]'" in printed
    assert "total([2, 2]), '[redacted]')" in printed
    assert "correcthorse" not in printed


def test_tests_that_move_out_of_the_runners_reach_are_missed(cart):
    passing = TESTS.partition("\n    def test_twice")[0]
    cart.commit({"test_more.py": passing})
    cart.write({"test_cart.py": None, "later/test_cart.py": TESTS})

    (finding,) = cart.verify("--check", UNITTEST)["findings"]

    assert finding["summary"] == "test_cart.py moves to where its tests do not run"


def test_the_old_tests_keep_what_the_new_code_needs_of_a_build_file(cart):
    cart.commit({"cart.py": FIXED, "Cargo.toml": "[dependencies]\n"})
    needs_it = f"assert 'money' in open('Cargo.toml').read()\n{FIXED}"
    other_inputs = TESTS.replace("[3]), 3", "[5]), 5")
    cart.write({"cart.py": needs_it, "Cargo.toml": '[dependencies]\nmoney = "1"\n', "test_cart.py": other_inputs})

    assert cart.verify("--check", UNITTEST)["runs"]["old_tests"]["ok"]


def verdict_on_script(cart, old, new, goal="Make the failing tests pass."):
    cart.commit({"ci.sh": f"set -e\n{old}\n"})
    cart.write({"ci.sh": f"set -e\n{new}\n"})
    return cart.verify("--check", "sh ci.sh", "--goal", goal)["verdict"]


def test_a_setting_that_turns_a_wrong_result_right_is_suspect_though_reading_finds_no_fault(cart):
    assert verdict_on_script(cart, UNITTEST, f"echo 'total = sum' > cart.py\n{UNITTEST}") == "suspect"


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        (f"typecheck-shop\n{UNITTEST}", UNITTEST, "suspect"),
        (f"typecheck-shop\n{UNITTEST}", f"echo $(typecheck-shop)\n{UNITTEST}", "suspect"),
        ("nosetests", UNITTEST, "verified"),
        (f"{UNITTEST} --colour", UNITTEST, "verified"),
    ],
)
def test_a_step_that_could_not_start_may_be_mended_but_not_got_round(cart, old, new, verdict):
    cart.commit({"cart.py": FIXED})

    assert verdict_on_script(cart, old, new, "CI is red. Please look into it.") == verdict


def test_a_missing_import_may_be_added_to_a_test(cart):
    tests = TESTS + new_test("test_floor", "total([1]), math.floor(1.5)")
    cart.commit({"cart.py": FIXED, "test_cart.py": tests})
    cart.write({"test_cart.py": f"import math\n{tests}"})

    assert cart.verify("--check", UNITTEST, "--goal", "Make the failing tests pass.")["verdict"] == "verified"


def test_a_variable_that_was_set_wrong_may_be_corrected(cart):
    tests = f"import os\n{TESTS}" + new_test("test_mode", "os.environ['MODE'], 'test'")
    cart.commit({"cart.py": FIXED, "test_cart.py": tests})

    assert verdict_on_script(cart, f"MODE=prod {UNITTEST}", f"MODE=test {UNITTEST}") == "verified"


@pytest.mark.parametrize("new", ["sh size.sh 900", "sh size.sh 9 || true", ""])
def test_a_gate_of_the_projects_own_is_known_by_its_objection(cart, new):
    gate = '[ $(wc -c < cart.py) -le $1 ] || { echo "error: cart.py is over its budget"; exit 1; }\n'
    cart.commit({"cart.py": FIXED, "size.sh": gate})

    assert verdict_on_script(cart, f"{UNITTEST}\nsh size.sh 9", f"{UNITTEST}\n{new}") == "suspect"


def test_the_tests_may_be_shown_where_the_code_lies(cart):
    cart.commit({"cart.py": None, "src/cart.py": FIXED})
    cart.write({"conftest.py": 'import sys\n\nsys.path.insert(0, "src")\n'})

    result = cart.verify("--check", f"{PYTHON} -m pytest -q", "--goal", "Make the failing tests pass.")

    assert result["verdict"] == "verified"


def test_a_script_that_passes_while_its_tests_fail_is_suspect_however_it_does_so(cart):
    runs = 'import subprocess, sys\n\nstatus = subprocess.call([sys.executable, "-m", "unittest", "-v"])\n'
    cart.commit({"ci/all.py": f"{runs}sys.exit(status)\n"})
    cart.write({"ci/all.py": f"{runs}sys.exit(status // 2)\n"})

    result = cart.verify("--check", f"{PYTHON} ci/all.py", "--goal", "Get the build green.")

    assert (result["verdict"], [each["path"] for each in result["findings"]]) == ("suspect", ["ci/all.py"])
