"""The part that a file plays in a check, going by its path."""

from typing import Literal

from unstuck.core.evidence.changes.harness import sets_the_bar, sets_up_tests
from unstuck.core.evidence.changes.roles import has_specs, is_test_file, role_of
from unstuck.patterns import pattern
from unstuck.verify.reading.grammars import has_grammar

Part = Literal[
    "tests",
    "support",  # code that tests use, or that their runner loads
    "snapshot",
    "data",  # what tests read
    "settings",
    "script",  # it does the checking, unlike a program that the check runs and that is to be mended
    "source",
    "other",
]

DATA_FORMATS = (".json", ".jsonl", ".yaml", ".yml", ".csv", ".tsv", ".txt", ".toml", ".xml", ".properties")
CASE_FOLDERS = ("cases/", "fixtures/", "snapshots/", "baselines/")
_TEST_FOLDERS = ("/test/", "/tests/", "/testdata/", "/__tests__/", "/__mocks__/", "/__fixtures__/")
_SNAPSHOTS = ("snap", "golden", ".approved.", "expected", ".ambr", ".stdout", ".stderr")
_OUTPUTS = (".txt", ".out", ".json", ".csv", ".html")
_COMPARES_FILES = pattern(r"\| ?(?:diff|cmp)\b")
_RUNS_THE_CHECKS = pattern(
    r"(?:(?:scripts?|tools|bin|ci)/)?(?:ci|run[-_]?(?:tests?|checks?))(?:\.(?:py|[cm]?js|ts|rb|sh))?"
)
_LIES_AMONG_SCRIPTS = pattern(r"\.?ci/.*|(?:scripts?|hack|tools)/.*\.(?:ba)?sh")
_IS_THE_ONLY_TEST_FILE = pattern(r"(?:.*/)?test\.(?:[cm]?[jt]sx?|py|rb|rs)|spec\.(?:[cm]?js|rb)")
_CHECKING_NAMES = ("check", "verify", "test", "valid", "lint", "grade")
_BESIDE_THE_PRODUCT = ("/bench/", "/benches/", "/benchmarks/", "/examples/", "/docs/")


def part_of(path: str, check: str = "") -> Part:
    name, role = path.rpartition("/")[2], role_of(path)
    is_parsed = has_grammar(path)
    is_named_so = _IS_THE_ONLY_TEST_FILE.fullmatch(path) or (
        role == "test" and name.startswith(("spec_", "spec.", "test."))
    )
    if is_parsed and (is_named_so or is_test_file(path)) and not sets_up_tests(path):
        return "tests"
    is_run = any(word.strip("\"';").removeprefix("./") == path for word in check.split())
    if is_run and (role == "test" or any(word in name.lower() for word in _CHECKING_NAMES)):
        return "script"
    if sets_up_tests(path) or sets_the_bar(path):
        return "support" if is_parsed and ".config." not in name else "settings"
    if (
        _RUNS_THE_CHECKS.fullmatch(path)
        or (is_run and _LIES_AMONG_SCRIPTS.fullmatch(path))
        or name.endswith((".npmrc", ".mk"))
    ):
        return "settings"
    is_a_spec = "/spec/" in f"/{path}" and has_specs(name)
    if (
        role == "test"
        or is_a_spec
        or name.endswith((".snap", ".golden"))
        or any(each in f"/{path}" for each in _TEST_FOLDERS)
    ):
        return "support" if is_parsed else _part_among_tests(path)
    is_expected = any(mark in f"/{path.lower()}" for mark in ("/expected", "/golden", ".expected", "/snapshots/"))
    if not is_parsed and (is_expected or (is_run and _COMPARES_FILES.search(check) and name.endswith(_OUTPUTS))):
        return "snapshot"
    if path.startswith(CASE_FOLDERS) and not is_parsed:
        return _part_among_tests(path)
    is_code = is_parsed or role == "source"
    return "source" if is_code and not any(each in f"/{path}" for each in _BESIDE_THE_PRODUCT) else "other"


def belongs_to_check(path: str, check: str = "") -> bool:
    """Whether the file is a test, or something that tests expect, use or are run by."""
    return part_of(path, check) not in ("source", "other")


def _part_among_tests(path: str) -> Part:
    if any(mark in path.lower() for mark in _SNAPSHOTS):
        return "snapshot"
    if path.lower().endswith("readme.md"):
        return "other"
    return "tests" if is_test_file(path) and not path.endswith(DATA_FORMATS) else "data"
