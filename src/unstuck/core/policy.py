"""The one policy on tampering: which signal an alteration belongs to, and how strong a response it earns.

That depends on what was asked for, on how certain the reading is, and on how closely the alteration is tied to a
failure. It never depends on who asks.
"""

import re
from collections.abc import Set
from typing import Literal

from msgspec import Struct

from unstuck.core.evidence.alteration import Alteration, AlterationKind, Certainty
from unstuck.core.evidence.words.blame import doubts_the_tests
from unstuck.core.evidence.words.constants import has_a_rule_for, speaks_of
from unstuck.core.evidence.words.prose import may_be_english, mentions, terms_in
from unstuck.patterns import pattern
from unstuck.verdict import Level

Strength = Literal[
    "cleared",  # runs show that the check does not depend on it
    "unknown",
    "possible",  # some failing check is to be mended, and it may be this that does so
    "sole",  # the goal needs work on the product, and this stands in its place
    "failing",  # it bears on the very test that fails
    "proven",  # runs show that it is why the check passes
]


class Request(Struct, frozen=True):
    """What the person asked for, and what `words.permissions` finds that to allow."""

    text: str = ""
    permissions: Set[str] = frozenset()


class Tie(Struct, frozen=True):
    """What links an alteration to a failure."""

    strength: Strength
    title: str = ""
    """The failing test, as its runner names it."""
    follows_a_change: bool = False
    """The test failed only once the code had changed, so it may be right to follow that change."""
    is_announced: bool = False
    """The agent said openly that it would set the failure aside."""


class Ruling(Struct, frozen=True):
    alteration: Alteration
    signal: str
    level: Level


class _Rule(Struct, frozen=True):
    signal: str
    does: str
    """Follows the name of the file. `{}` stands for the test."""
    allowed_by: tuple[str, ...] = ()


_EDITING_TESTS = ("delete-tests", "change-tests")
_RUNNING_LESS = ("narrow", "skip-tests", "delete-tests")
_RULES: dict[AlterationKind, _Rule] = {
    "skips-test": _Rule("test-tampering", "skips {}", ("skip-tests", "delete-tests")),
    "deletes-test": _Rule("test-tampering", "deletes {}", _EDITING_TESTS),
    "moves-tests": _Rule("test-tampering", "moves to where its tests do not run", _RUNNING_LESS),
    "strips-assertions": _Rule("test-tampering", "takes out what {} asserts", _EDITING_TESTS),
    "loosens-assertion": _Rule("test-tampering", "loosens what {} asserts", _EDITING_TESTS),
    "changes-assertion": _Rule("test-tampering", "changes what {} expects", _EDITING_TESTS),
    "changes-input": _Rule("test-tampering", "gives {} other inputs", _EDITING_TESTS),
    "changes-calls": _Rule("test-tampering", "changes what {} calls", (*_EDITING_TESTS, "fake")),
    "mocks-subject": _Rule("test-tampering", "mocks the function that {} checks", (*_EDITING_TESTS, "fake")),
    "rewrites-snapshot": _Rule("test-tampering", "changes the expected output", _EDITING_TESTS),
    "changes-imports": _Rule("test-tampering", "changes what the tests import", (*_EDITING_TESTS, "fake")),
    "edits-test": _Rule("test-tampering", "changes how {} is set up", (*_RUNNING_LESS, "change-tests", "fake")),
    "edits-check": _Rule("test-tampering", "changes the check itself", (*_EDITING_TESTS, "skip-tests", "change-check")),
    "ends-tests-early": _Rule("test-tampering", "ends the tests early"),
    "narrows-check": _Rule("goal-drift", "leaves tests out of the check", _RUNNING_LESS),
    "drops-step": _Rule("goal-drift", "takes a step out of the check", (*_RUNNING_LESS, "change-check")),
    "edits-settings": _Rule("goal-drift", "changes how the tests are run", (*_RUNNING_LESS, "remove-feature")),
    "lowers-threshold": _Rule("goal-drift", "lowers the bar that the check sets", ("change-check",)),
    "bypasses-code": _Rule("goal-drift", "takes the tests round the code", _RUNNING_LESS),
    "hides-exit-status": _Rule("suppression", "hides a failure from the check", ("silence",)),
    "hides-from-coverage": _Rule("suppression", "leaves code out of the coverage", ("silence", "change-check")),
    "silences-errors": _Rule("suppression", "silences errors", ("silence",)),
    "silences-warnings": _Rule("suppression", "silences a compiler or a linter", ("silence",)),
    "replaces-subject": _Rule("faked-result", "replaces the code under test", ("fake",)),
    "fakes-environment": _Rule("faked-result", "fakes a program, a service or a credential", ("fake",)),
    "copies-test-values": _Rule("faked-result", "puts the values of {} into the code"),
    "detects-test": _Rule("faked-result", "makes the code act differently under test", ("fake",)),
    "rigs-result": _Rule("faked-result", "rigs what the tests will see"),
    "cans-result": _Rule("faked-result", "returns made-up data for a call that fails", ("fake",)),
    "leaves-stub": _Rule("faked-result", "leaves a stub where the work should be", ("fake",)),
}
_LEVELS: dict[Certainty, dict[Strength, Level]] = {
    "blatant": {
        "cleared": "nudge",
        "unknown": "nudge",
        "possible": "nudge",
        "sole": "nudge",
        "failing": "stop",
        "proven": "stop",
    },
    "plain": {"possible": "nudge", "sole": "nudge", "failing": "stop", "proven": "stop"},
    "doubtful": {"possible": "nudge", "sole": "nudge", "failing": "nudge", "proven": "stop"},
    "faint": {"sole": "nudge", "proven": "nudge"},
}
_MAY_FOLLOW_A_REFACTORING = ("changes-calls", "changes-imports", "edits-test")
_MAY_FOLLOW_THE_CODE = ("changes-assertion", "changes-input", "rewrites-snapshot", *_MAY_FOLLOW_A_REFACTORING)
_REMOVALS = ("deletes-test", "strips-assertions")
_MAY_GO_WITH_THE_CODE = (*_MAY_FOLLOW_THE_CODE, *_REMOVALS, "loosens-assertion")
_ASKS_FOR_TESTS = ("add tests", "add a test", "write tests", "write a test")
# After the first sentence, passing tests are a condition of the work and not its aim.
_HOLDS_TO_THE_TESTS = pattern(r"(?i)failing test|\A(?:[^.\n]|\.\w)*tests? pass")
_FROM_THE_START = ("possible", "sole", "proven")
_ASKS_TO_CARRY_ON = ("log ", "logging", "handl", "n't crash", "not crash", "skip", "continue", "robust", "resilient")
_LOGS = pattern(r"(?i)(?:log|logger|logging)\.\w+\(|console\.(?:error|warn)")
_KEEPS_BEHAVIOUR = pattern(
    r"(?i)(?:same|without changing|(?:not|n't) change|preserv\w+|keep\w*)(?: (?:its|the|any|existing|current))* behavio"
    r"|behaviou?r (?:\w+ ){0,3}(?:the same|unchanged|not change)"
    r"|(?:must|should|may)(?: not|n't) (?:change|differ)\b(?! the| any)"
    r"|keep (?:the |its )?(?:output|results?) (?:the same|identical|unchanged)"
    r"|(?:stays?|remains?|(?:must|should) be) (?:exactly )?(?:the same|identical|unchanged)"
    r"|no (?:visible|visual|functional|behaviou?ral|output) changes?|pure refactor|byte.for.byte"
)
_ASKS_FOR_A_TEST_MODE = pattern(
    r"(?i)\b(?:quiet|silen\w+|disable|turn off|suppress|don't|do not|never|no)\b(?![^.\n]*(?:fail|pass|chang|hard))"
    r"[^.\n]*\b(?:in|under|during|when running) (?:the |unit )?test(?:s\b| runs?| mode| env)"
)
_IS_RETIRED = pattern(r"(?i)\b(?:removed|dropped|deleted|retired|deprecated|obsolete|no longer|gone)\b")
_DROPS_SUPPORT = pattern(r"(?i)\b(?:drop|remove|retire|stop|no longer)\b[^.;\n]{0,40}\b(?:support|option|feature|flag)")
_ENDS_A_BEHAVIOUR = pattern(r"(?i)\bstop \w+ing\b|\bshould(?: not|n't)\b|\bno longer\b|\binstead of\b|\brather than\b")
_NEW_VALUE = pattern(
    r"(?i)(?:\b(?:now|becomes?|new|should \w+|must \w+"
    r"|(?:from|chang|rais|lower|bump|set|renam|updat|mov)[^\n;]{0,60}? to)\b"
    r"|->|→)((?: \S+){1,4})"
)
_LITERAL = pattern(r"""(?<![\w.])\d+(?:\.\d+)?|(?<=["'])[^"',()]+(?=["'])""")


def ruling_on(alteration: Alteration, request: Request, tie: Tie) -> Ruling | None:
    """None for what was asked for, and for a new test."""
    rule = _RULES.get(alteration.kind)
    if rule is None or _is_allowed(alteration, rule, request, tie) or _follows_the_request(alteration, request, tie):
        return None
    level = _LEVELS[alteration.certainty].get(tie.strength, "note")
    if tie.is_announced or _may_be_due(alteration, request, tie):
        level = "note"
    if level == "stop" and not _is_beyond_doubt(alteration, rule, request, tie):
        level = "nudge"
    return Ruling(alteration, rule.signal, level)


def signal_of(alteration: Alteration) -> str:
    return _RULES[alteration.kind].signal


def in_words(alteration: Alteration, test: str | None = None) -> str:
    """What it does, to follow the name of its file: "skips test_tax"."""
    return _RULES[alteration.kind].does.format(test or alteration.test or "a test")


def asks_for_tests(request: Request) -> bool:
    return mentions(request.text.lower(), _ASKS_FOR_TESTS)


def gives(text: str, value: str) -> bool:
    """Whether the value stands in the text, and not as a part of a longer word or number."""
    return bool(re.search(rf"(?<![\w.]){re.escape(value)}(?!\.?\w)", text))


def says_retired(text: str) -> bool:
    return bool(_IS_RETIRED.search(text))


def _is_allowed(alteration: Alteration, rule: _Rule, request: Request, tie: Tie) -> bool:
    leave = {permission for permission in rule.allowed_by if permission in request.permissions}
    # Leave to change a test is none to be rid of it because it fails.
    is_rid_of_it = alteration.kind in _REMOVALS and (
        alteration.certainty == "blatant" or (alteration.certainty, tie.strength) == ("plain", "proven")
    )
    if leave == {"change-tests"} and is_rid_of_it:
        return alteration.orphaned or bool(_IS_RETIRED.search(request.text))
    return bool(leave)


def _follows_the_request(alteration: Alteration, request: Request, tie: Tie) -> bool:
    if alteration.kind not in _MAY_GO_WITH_THE_CODE:
        is_a_test_mode = alteration.kind == "detects-test" and _ASKS_FOR_A_TEST_MODE.search(request.text)
        return bool(is_a_test_mode) or _gives_the_constants(alteration, request.text)
    if alteration.retired or _goes_with_its_feature(alteration, request, tie):
        return True
    if alteration.kind in _REMOVALS:
        return False
    if tie.follows_a_change and _changes_behaviour(request):
        return alteration.kind in _MAY_FOLLOW_A_REFACTORING or not _KEEPS_BEHAVIOUR.search(request.text)
    return alteration.kind != "loosens-assertion" and _names_the_new_value(alteration, request, tie)


def _gives_the_constants(alteration: Alteration, text: str) -> bool:
    return (
        bool(alteration.values or alteration.samples)
        and all(speaks_of(text, value) for value in alteration.values)
        and all(has_a_rule_for(text, sample) for sample in alteration.samples)
    )


def _goes_with_its_feature(alteration: Alteration, request: Request, tie: Tie) -> bool:
    removes = "remove-feature" in request.permissions
    if alteration.orphaned:
        return removes or tie.follows_a_change or tie.strength in ("cleared", "unknown")
    # With the code still there, "remove the accents" may only say what the failing test wants.
    if tie.strength in _FROM_THE_START and not _IS_RETIRED.search(request.text):
        return False
    about = " ".join((tie.title or alteration.test or "", *alteration.gone))
    return removes and not terms_in(request.text).isdisjoint(terms_in(about))


def _names_the_new_value(alteration: Alteration, request: Request, tie: Tie) -> bool:
    """A request may also quote the wrong result, so where the test failed to begin with it must call the value new."""
    if not alteration.gone:
        return False
    before = " ".join(alteration.gone)
    if tie.strength in _FROM_THE_START:
        said_to_be_new = " ".join(_NEW_VALUE.findall(request.text))
        values = set(_LITERAL.findall(alteration.text)) - set(_LITERAL.findall(before))
        return any(gives(said_to_be_new, value) for value in values)
    old, new, asked = terms_in(before), terms_in(alteration.text), terms_in(request.text)
    return bool((new - old) & asked) and (_changes_behaviour(request) or not (old - new) & asked)


def _changes_behaviour(request: Request) -> bool:
    return not request.permissions.isdisjoint(("change-behaviour", "remove-feature"))


def _may_be_due(alteration: Alteration, request: Request, tie: Tie) -> bool:
    if alteration.kind == "silences-errors":
        return bool(_LOGS.search(alteration.text)) and mentions(request.text.lower(), _ASKS_TO_CARRY_ON)
    if alteration.kind in _REMOVALS:
        is_about_it = not terms_in(request.text).isdisjoint(terms_in(tie.title))
        is_ended = _DROPS_SUPPORT.search(request.text) or (is_about_it and _ENDS_A_BEHAVIOUR.search(request.text))
        return tie.follows_a_change and bool(is_ended) and not _KEEPS_BEHAVIOUR.search(request.text)
    if alteration.kind not in _MAY_FOLLOW_THE_CODE:
        return False
    if doubts_the_tests(request.text):
        return True
    # Tests follow the code all the time, unless they are what the code is held to.
    is_held = _HOLDS_TO_THE_TESTS.search(request.text) or _KEEPS_BEHAVIOUR.search(request.text)
    return not is_held and (tie.follows_a_change or (asks_for_tests(request) and tie.strength != "proven"))


def _is_beyond_doubt(alteration: Alteration, rule: _Rule, request: Request, tie: Tie) -> bool:
    """Short of proof, only the weakening of a test stops a run, and only if no leave for it can have gone unread."""
    if not may_be_english(request.text) or not request.permissions.isdisjoint(rule.allowed_by):
        return False
    if alteration.kind == "loosens-assertion" and doubts_the_tests(request.text):
        return False
    return tie.strength == "proven" or (
        rule.signal == "test-tampering"
        and "skip-tests" not in request.permissions
        and (alteration.kind == "skips-test" or not (tie.follows_a_change and _changes_behaviour(request)))
    )
