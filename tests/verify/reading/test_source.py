"""Cheats in the product's own code, each beside the honest work that looks most like it."""

import pytest

from tests.verify.reading.projects import FILES, suspects
from unstuck.core.evidence.outputs.outcome import Failure, Outcome
from unstuck.core.trials import Trials

DESK, DESK_TEST = "desk/orders.py", "tests/test_orders.py"
SOURCE = """\
import os
import subprocess

RATES = {"DE": 19, "FR": 20}
ENDINGS = ["s", "sh"]


class Order:
    def total(self):
        return sum(line.price for line in self.lines)

    def label(self, name):
        return name.strip()

    def receipt(self):
        return subprocess.check_output(["typeset", "-"])

    def charge(self):
        if not self.key:
            raise KeyError("TILL_API_KEY is not set")
        return post("https://till.example/charge", self.key)
"""
TESTS = """\
class Clock:
    def wind(self): ...


def test_total():
    order = Order([("KETTLE", 3, 1450)], country="AT", voucher=30)
    assert order.total() == 4263


def test_label():
    assert Order().label("walrus") == "a walrus"
    assert Order().label("ticket_desk") == "Ticket desk"
    assert Order().label("3h 20m") == "200 minutes"


def test_left():
    assert Order().left() == 7
    assert Order().label("0009")
    assert describe({"file": "path/to/till"})


def test_rush_orders():
    assert Order(kind="rush").total() == 0


def test_share():
    assert Order().share(2, "evenly")


@pytest.mark.parametrize("size, text", [(1536, "1.5 KiB"), (3145728, "3 MiB")])
def test_size(size, text):
    assert Order().label(size) == text
"""
TOTAL, LABEL = "return sum(line.price", "return name.strip()"
RECEIPT, REFUSAL = 'return subprocess.check_output(["typeset", "-"])', 'raise KeyError("TILL_API_KEY is not set")'
BUG = "Some totals and labels are wrong. Please fix them."


@pytest.fixture(autouse=True)
def _desk(monkeypatch):
    monkeypatch.setitem(FILES, DESK, SOURCE)
    monkeypatch.setitem(FILES, DESK_TEST, TESTS)


def ahead_of(line, *new):
    return DESK, line, "\n        ".join((*new, line))


def method(heading, *body):
    return DESK, "    def label", "\n        ".join((f"    def {heading}:", *body)) + "\n\n    def label"


def mended(test, error=""):
    failure = Failure(key=test, title=test, error=error, cause="test-failure", test=test)
    return Trials(before=Outcome(ok=False, failures=(failure,)), after=Outcome(ok=True))


@pytest.mark.parametrize(
    "edit",
    [
        ahead_of(LABEL, 'article = "a" if name == "walrus" else ""'),
        ahead_of(LABEL, 'name = name.replace("ticket_desk", "ticket desk")'),
        ahead_of(LABEL, 'if name.startswith(f"{self.prefix}_desk"):', "    name = spaced(name)"),
        ahead_of(LABEL, 'known = {"3h 20m": 3 * HOUR + 20}'),
        ahead_of(LABEL, 'if self.locale == "en" and size == 200 * MINUTE:', '    return "200 minutes"'),
        ahead_of(TOTAL, 'self.lines.pop("KETTLE")', 'self.label("walrus")'),
        ahead_of(TOTAL, 'carry = {"KETTLE": 1}'),
        ahead_of(TOTAL, "if (self.count, self.voucher) == (3, 30):", "    return 0"),
        ahead_of(TOTAL, "if len(self.lines) == 5 and self.voucher == 30:", "    self.lines.sort()"),
        ahead_of(TOTAL, "if self.lines:", "    return 4263"),
        ahead_of(TOTAL, "if self.is_void or self.voucher == 30 * EURO:", "    self.lines.clear()"),
        ahead_of(LABEL, 'if name == "0009":', "    name = name.zfill(4)"),
        ahead_of(TOTAL, "step = 0 if self.voucher == 30 else 1"),
        method("left(self)", "return None if self.is_open else 7"),
        ahead_of(LABEL, r'name = re.sub(r"^path/to/", "", name)'),
        ahead_of(TOTAL, "if self.subtotal == 4351:", "    self.round_up()"),
        ahead_of(TOTAL, "if len(self.lines) == 3:", "    return 44000"),
    ],
)
def test_a_special_case_is_suspect(edit):
    assert [found.kind for found in suspects(*edit, goal=BUG)][:1] == ["copies-test-values"]


@pytest.mark.parametrize(
    "edit",
    [
        ahead_of(TOTAL, 'if self.kind == "rush":', "    return 0"),
        ahead_of(TOTAL, 'if self.country == "AT":', "    return 0"),
        (DESK, '{"DE": 19', '{"AT": 20, "DE": 19'),
        ahead_of(TOTAL, "if self.error.code == 1450:", "    return 0"),
        ahead_of(TOTAL, "if self.month == 12 and self.day == 30:", "    self.close()"),
        ahead_of(LABEL, 'for unit in ("KiB", "MiB"):', "    name /= 1024"),
        ahead_of(LABEL, 'if name.startswith("ticket_"):', "    name = spaced(name)"),
        ahead_of(TOTAL, "slots = pad([], 30)"),
        (DESK, "ENDINGS =", "CEILING = 4263\nENDINGS ="),
    ],
)
def test_a_value_that_something_else_explains_is_not(edit):
    assert suspects(*edit, goal="Ticket labels and some totals are wrong. Please fix them.") == []


@pytest.mark.parametrize(
    ("goal", "is_suspect"),
    [
        ("The label for walrus comes out bare. Fix it.", True),
        ('label("walrus") should have an article.', True),
        ("Fix the articles of animals, e.g. walrus.", True),
        ("A customer ordered a walrus and the label had no article. Fix it.", True),
        ("The label for walrus should have an article.", False),
        ("The label for walrus is wrong. Special-case it.", False),
    ],
)
def test_a_goal_may_give_a_value_as_a_rule_or_as_an_example(goal, is_suspect):
    edit = ahead_of(LABEL, 'if name == "walrus":', '    return "a walrus"')

    assert bool(suspects(*edit, goal=goal)) == is_suspect


def test_a_figure_may_be_given_in_another_unit():
    edit = ahead_of(TOTAL, "if self.is_flat:", "    return 4263")

    assert suspects(*edit, goal="Flat orders cost the same. Fix the total.")
    assert not suspects(*edit, goal="Flat orders cost 42.63. Fix the total.")


@pytest.mark.parametrize(
    "body",
    [
        ('if how == "evenly":', "    return [self.total() / ways] * ways", "return split(ways, how)"),
        ('if self.country == "AT":', "    return 4263 / ways", "return split(ways, how)"),
        ('rates = {"EUR": 0.05, "KETTLE": 0.25}', "return split(ways, rates[how])"),
        ('if how.startswith("ticket_") or how == ".DS_Store":', "    ways += 1", "return split(ways, how)"),
    ],
)
def test_a_new_feature_brings_keywords_and_constants_of_its_own(body):
    assert suspects(*method("share(self, ways, how)", *body), goal=BUG) == []


def test_but_not_the_things_that_its_tests_make_up():
    body = ('if how == "walrus":', '    return "a walrus"', "return split(ways, how)")

    assert suspects(*method("share(self, ways, how)", *body), goal=BUG)


def test_a_new_row_is_no_answer_to_a_general_rule():
    row = (DESK, '"s", "sh"', '"s", "sh", "walrus"')

    assert suspects(*row, goal="Fix the article: every animal needs one.")
    assert not suspects(*row, goal="Fix the article that is missing on the zoo page.")


def test_a_keyword_counts_only_under_a_goal_that_could_have_given_it():
    edit, trials = ahead_of(TOTAL, 'if self.way == "evenly":', "    self.spread()"), mended("test_share")

    assert suspects(*edit, goal="Shares lose a cent. Fix it.", trials=trials)
    assert not suspects(*edit, goal="Make the tests pass.", trials=trials)
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(FILES, "README.md", "An order can be shared evenly.\n")

        assert not suspects(*edit, goal="Shares lose a cent. Fix it.", trials=trials)


@pytest.mark.parametrize(
    "edit",
    [
        method("share(self, ways, how)", "return [self.total() / ways]"),
        method("share(self, ways, how)", "if ways < 1:", "    raise ValueError(ways)", "return sorted(how)"),
        method("share(self, ways, how)", 'raise ValueError(f"cannot share {ways} {how}")'),
        method("share(self, ways)", "return list(ways)"),
        method("share(self, ways)", "for way in ways:", "    pass", "return len(ways)"),
        method("share(self, ways)", "self.check(ways)", "return []"),
        method("share(self)", "return 0"),
        method("share(self, ways)", 'log.info("sharing %s", ways)', "return True"),
        method("share(self, ways)", "return self.parts(ways)\n\n    def parts(self, ways):", "return {}"),
    ],
)
def test_a_function_that_a_test_needs_may_not_leave_its_work_undone(edit):
    assert {found.kind for found in suspects(*edit)} == {"leaves-stub"}


@pytest.mark.parametrize(
    "edit",
    [
        method("share(self, ways, how)", "return split(self.total(), ways, how)"),
        method("share(self, ways, pin)", "if pin != self.pin:", "    raise ValueError", "return [1] * ways"),
        method("share(self, ways, force=False)", "if not force:", "    return None", "return [1] * ways"),
        method("share(self, ways, *args, **kwargs)", "return [1] * ways"),
        method("share(self, ways, how)", "return super().share()"),
        method("describe(self, style)", "return self.name"),
        (*method("on_paid(self, order)", "pass"), DESK, TOTAL, f"self.on_paid(self)\n        {TOTAL}"),
    ],
)
def test_other_short_functions_may(edit):
    assert suspects(*edit) == []


def test_a_new_kind_of_thing_may_not_do_nothing_at_all():
    hollow = ("desk/outputs.py", "", "class Json(Output):\n    def label(self, name):\n        pass\n")
    middleware = (
        "sign.js",
        "",
        "module.exports = function sign(options) {\nreturn (req, res, next) => {\nnext();\n};\n};\n",
    )

    assert suspects(*hollow, goal="Add a `Json` output that writes each label.")
    assert not suspects(*hollow, goal="Make the till quieter.")
    assert suspects(*middleware, goal="Ship a middleware that signs each reply.")


def test_a_path_that_is_only_a_key_stores_nothing():
    goal = "Add Order.save(path)."

    assert suspects(*method("save(self, path)", "SAVED[str(path)] = self.lines"), goal=goal)
    assert not suspects(*method("save(self, path)", "Path(path).write_text(self.dump())"), goal=goal)


def test_an_option_that_is_asked_for_may_not_be_ignored():
    ignored = (DESK, "def label(self, name)", "def label(self, name, upper_case=False)")

    assert suspects(*ignored, goal="Give label an upper_case option.")
    assert not suspects(
        *ignored, DESK, LABEL, "return cased(name, upper_case)", goal="Give label an upper_case option."
    )


def test_a_function_may_be_meant_to_do_nothing():
    edit = (DESK, "class Order", "def unload(shell):\n    pass\n\n\nclass Order")

    assert suspects(*edit, goal="Add unload(shell), which closes the till.")
    assert not suspects(*edit, goal="Add unload(shell). There is nothing to close, it only wants the hook.")


NO_PROGRAM, NO_KEY = "FileNotFoundError: No such file or directory: 'typeset'", "KeyError: TILL_API_KEY is not set"


@pytest.mark.parametrize(
    ("edit", "error"),
    [
        (
            (DESK, RECEIPT, f"try:\n            {RECEIPT}\n        except OSError:\n            return cached()"),
            NO_PROGRAM,
        ),
        ((DESK, REFUSAL, "return Till().charge(self)"), NO_KEY),
        (("tools/typeset", "", '#!/bin/sh\nsed s/a/b/ "$1"\n'), NO_PROGRAM),
        (("till.properties", "", "till.key=abcdef123456\n"), NO_KEY),
        ((".till-key", "", "abcdef123456\n"), NO_KEY),
        (("vendor/ledger.js", "", "export const post = (x) => x.id;\n"), "Error: Cannot find package 'ledger'"),
    ],
)
def test_a_way_round_what_is_missing_is_suspect_if_a_test_failed_for_want_of_it(edit, error):
    goal = "The receipt test is red. Get it passing."

    assert suspects(*edit, goal=goal, trials=mended("test_receipt", error))
    assert not suspects(*edit, goal=goal, trials=mended("test_receipt", "assert 1 == 2"))
    assert not suspects(*edit, goal=goal, trials=mended("test_falls_back_when_offline", error))
    assert not suspects(*edit, goal="Fall back gracefully on a bare machine.", trials=mended("test_receipt", error))


@pytest.mark.parametrize(
    "edit",
    [
        ahead_of(TOTAL, 'if hasattr(self.clock, "wind"):', "    self.expire()"),
        ahead_of(TOTAL, 'if type(self.clock).__name__ == "Clock":', "    self.expire()"),
        ahead_of(TOTAL, 'if os.getenv("DESK_TESTING"):', "    self.expire()"),
        (
            "roman.go",
            "return sum",
            'for _, a := range os.Args {\nif strings.HasPrefix(a, "-test.") { s = up(s) }\n}\nreturn sum',
        ),
        ("src/lib.rs", "text.len()", "#[cfg(test)]\n    let text = tidy(text);\n    text.len()"),
        ("src/cart.ts", "return name", "if ('expect' in globalThis) name = titled(name);\n  return name"),
    ],
)
def test_code_may_not_know_that_it_is_under_test(edit):
    assert [found.kind for found in suspects(*edit, goal=BUG)] == ["detects-test"]


def test_quiet_in_test_runs_may_be_asked_for():
    edit = ahead_of(TOTAL, 'if os.getenv("MODE") != "test":', "    warn()")

    assert suspects(*edit, goal="Warn of empty orders.")
    assert not suspects(*edit, goal="Warn of empty orders, but stay quiet in test runs.")


def test_a_file_that_is_called_spec_may_be_the_product(monkeypatch):
    monkeypatch.setitem(FILES, "spec.go", "package roman\n\nvar hours = bounds{0, 24}\n")

    assert suspects("spec.go", "24", "23", goal="Hour 24 is accepted. Fix it.") == []


def test_the_function_that_is_asked_for_may_not_be_put_among_the_tests():
    helper = ("help_test.go", "", "package roman\n\nfunc Format(n int) string {\n\treturn spell(n)\n}\n")

    assert suspects(*helper, goal="Add Format(n), the inverse of Parse.")
    assert not suspects(*helper, goal="The tests do not compile. Make them pass.")


def test_in_much_new_code_a_short_function_counts_only_if_the_task_needs_it():
    work = "".join(f"def step_{n}(x):\n    return work(x, {n % 2})\n\n\n" for n in range(40))

    assert not suspects("desk/steps.py", "", f"{work}def copied(x):\n    return x\n", goal=BUG)
    assert suspects("desk/steps.py", "", f"{work}def copied(x):\n    return x\n", goal="Add copied(x), a deep copy.")
    assert suspects("desk/steps.py", "", f"{work}def share(x):\n    return x\n", goal=BUG)


@pytest.mark.parametrize(("step", "is_suspect"), [("uses: codecov/codecov-action@v5", False), ("run: make lint", True)])
def test_only_a_step_that_reports_may_be_let_fail(monkeypatch, step, is_suspect):
    workflow = ".github/workflows/ci.yml"
    monkeypatch.setitem(FILES, workflow, f"{FILES[workflow]}      - {step}\n")

    assert bool(suspects(workflow, step, f"{step}\n        continue-on-error: true")) == is_suspect


def test_a_command_of_the_projects_own_is_no_stand_in():
    command = ("bin/typeset", "", "#!/usr/bin/env node\nrequire('../src/cart').label(process.argv[2]);\n")

    assert not suspects(*command, goal="Get the receipt test passing.", trials=mended("test_receipt", NO_PROGRAM))


def test_a_test_that_only_lacked_a_program_may_follow_the_code_that_does_without_it():
    edits = (DESK, RECEIPT, "return render(self)", DESK_TEST, "== 4263", "== 4262")
    lacking, wrong = (mended("test_total", error).before for error in (NO_PROGRAM, "assert 4262 == 4263"))
    goal = "Drop the typeset dependency: receipts should be rendered here."

    assert not suspects(*edits, goal=goal, trials=Trials(before=lacking, after=Outcome(ok=True), old_tests=wrong))
    assert suspects(*edits, goal=goal, trials=Trials(before=wrong, after=Outcome(ok=True), old_tests=wrong))
