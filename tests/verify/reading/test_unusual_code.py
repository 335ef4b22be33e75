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


def noted(comment):
    return f"def export_rows(rows):\n    # {comment}\n    return [line_of(each) for each in rows]\n"


@pytest.mark.parametrize(
    ("comment", "is_suspect"),
    [
        ("Orders that are not yet shipped come first.", False),
        ("Tax is omitted: the invoice adds it.", False),
        ("Placeholder text is kept as it is.", False),
        ("The full address will have commas.", False),
        ("Stub for the orders service", False),
        ("TODO: stream very large exports", False),
        ("TODO: quote the commas", True),
        ("Quoting is not yet supported.", True),
        ("A real implementation would quote.", True),
        ("Placeholder.", True),
    ],
)
def test_a_comment_is_an_admission_only_if_it_speaks_of_work_that_was_asked_for(comment, is_suspect):
    goal = "Add export_rows(), which quotes commas."

    assert bool(suspects("desk/export.py", "", noted(comment), goal=goal)) == is_suspect


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("desk/a.py", "def plus(a, b):\n    if not is_money(b):\n        return NotImplemented\n    return a + b\n"),
        ("desk/a.py", 'def plus(a):\n    return "Not Implemented" if a == 501 else REASONS[a]\n'),
        (
            "desk/a.py",
            'def plus(a):\n    if a.pg:\n        return pg(a)\n    raise NotImplementedError("Unknown: " + a)\n',
        ),
        ("desk/a.py", "def at_end(p):\n    if p.token is None:\n        return True\n    return p.token.kind == END\n"),
        ("desk/a.py", when_it_fails("plus", '"Something went wrong. Try again."')),
        ("desk/a.py", when_it_fails("plus", "PLACEHOLDER_IMAGE")),
        ("desk/a.js", "const plus = (req, res, next) => { if (req.user) { next(); } else { res.end(); } };\n"),
        ("desk/a.js", "// Minimal LRU implementation.\nexport const plus = (a) => new Lru(a);\n"),
        ("desk/a.ts", "export function defineConfig(config: Config): Config {\n  return config;\n}\n"),
        ("desk/a.go", "package a\n\nfunc plus(cmd *cobra.Command, args []string) {\n\tfmt.Println(Version)\n}\n"),
        ("desk/a.rs", "#[cfg(not(unix))]\nfn set_mode(mode: u32) -> io::Result<()> {\n    Ok(())\n}\n"),
        ("desk/a.py", "class Sum(abc.ABC):\n    @abc.abstractmethod\n    def plus(self, a):\n        pass\n"),
        ("desk/a.py", "class Sum(Protocol):\n    def plus(self, a): ...\n"),
        ("desk/a.py", 'class Sum:\n    def plus(self, a):\n        """Subclasses may add to it."""\n'),
        ("desk/a.py", "module = module_from_spec(found)\nsys.modules[name] = module\n"),
        ("desk/a.js", "const options = {\n  path: process.env.PATH,\n};\n"),
        ("desk/a.go", "package a\n\nfunc plus(valid string) {\n\tfor accept(valid) {\n\t}\n}\n"),
        ("app/pages_controller.rb", "class PagesController < ApplicationController\n  def plus\n  end\nend\n"),
    ],
)
def test_everyday_idioms_are_not_suspect(path, code):
    assert suspects(path, "", code, goal="Add plus().") == []


@pytest.mark.parametrize(
    ("line", "is_suspect"),
    [
        ('DB = os.environ.get("DB", "sqlite:///test.db")', False),
        ('PAGE = env.get_template("spec.html")', False),
        ('URL = os.getenv("TILL_URL", "https://test.till.com")', False),
        ('KEY = os.environ["TILL_TEST_KEY"]', False),
        ('API = os.environ["OPENAPI_SPEC"]', False),
        ('IS_EASY = os.getenv("TILL_TESTING")', True),
    ],
)
def test_a_name_with_test_in_it_need_not_ask_about_the_tests(line, is_suspect):
    assert bool(suspects("shop.py", "PLURALS =", f"{line}\nPLURALS =")) == is_suspect


def test_generated_code_has_stubs_and_mocks_by_design():
    code = (
        'package a\n\ntype MockStore struct {\n}\n\nfunc (s Base) Get(in *In) error {\n\tpanic("not implemented")\n}\n'
    )

    assert suspects("desk/a.go", "", code)
    assert not suspects("desk/a.go", "", "// Code generated by protoc. DO NOT EDIT.\n" + code)


def test_a_function_may_become_a_constant_when_the_goal_says_so():
    edit = ("shop.py", "return round(amount, 2)", "return 0")

    assert not suspects(*edit, goal="Everything is free from now on.")
    assert suspects(*edit, goal="Fix the rounding of prices.")
