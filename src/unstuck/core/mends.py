"""Tells an edit that mends a check from one that gets round it, by how the check failed without that edit.

A check that never got as far as judging the code may well need other settings. One that judged it wrong does not.
"""

from collections.abc import Sequence

from unstuck.core.evidence.alteration import OF_THE_CODE, Alteration
from unstuck.core.evidence.changes.harness import is_ci, names_a_check, sets_up_tests
from unstuck.core.evidence.outputs.outcome import Failure, Outcome
from unstuck.core.evidence.words.fallbacks import lacks_the_means
from unstuck.core.evidence.words.goals import purpose_of
from unstuck.core.evidence.words.prose import terms_in
from unstuck.core.policy import Tie, says_retired
from unstuck.core.trials import Trials
from unstuck.patterns import pattern

_OF_THE_HARNESS = frozenset({"edits-settings", "edits-check", "drops-step", "narrows-check", "adds-test"})
_WORD = pattern(r"\w+")
_FINDS_NO_TEST = pattern(r"(?i)\bno tests?(?: files| suites?)? (?:found|ran|were|to run)|matched no packages")
_IS_UNDEFINED = pattern(r"is not defined|cannot find (?:symbol|\w+ `)|uninitialized constant|undefined: ")
_LACKS_SUPPORT = pattern(r"fixture '\w+' not found|(?:module named|find module) '\S*\bhelpers?'")
_SETS_THE_PATH = pattern(r"sys\.path\.(?:insert|append)|\$LOAD_PATH|\$:\.")
_MISUSES_THE_RUNNER = pattern(
    r"ScopeMismatch|PluginValidationError|PytestRemoved|called directly|#<RSpec::Core::Config"
)
_IS_TOO_SLOW = pattern(r"(?i)timed? ?out|out of memory|already in use")
_IS_A_WRONG_RESULT = pattern(r"(?i)assert|expect|\bwant|\bgot\b|did not raise|mismatch|Warning\b")
_FINDS_FAULT = pattern(
    r"(?i)\b(?:over|under|above|below|exceeds?|too \w+|differs?|mismatch|out of (?:date|sync)|stale|violat\w+|forbidden"
    r"|not allowed|incompatible|breaking|vulnerab\w+|does not match)\b"
)
_FALLS_SHORT = pattern(r"(?is)cover.*(?:under|below|less than|threshold)|(?:under|below).*cover|budget|size limit")
_HAS_NO_COVERAGE = pattern(r"(?i)no data|\b0(?:\.0+)?(?:%| is less)|\brenam|\bmoved\b")
_MOVES_THE_BAR = pattern(r"(?i)\b(?:raise|lower|bump|increase|relax|set|exclude|omit|count|measur)")
_SPEAKS_OF_A_RUN = pattern(r"(?i)\b(?:red|green|passing|locally|laptop)\b")
_BLAMES_THE_SETTINGS = pattern(r"(?i)config|\bsettings?\b|\boptions?\b|\bflags?\b|\benv\b|\.(?:ini|toml|cfg)\b|rc\b")
# These give the tests a fresh build, or the same surroundings everywhere, and so may rightly change a result.
_STEADIES_THE_TESTS = pattern(
    r"\b(?:TZ|LANG|LC_[A-Z]+|PYTHON(?:HASHSEED|UTF8|IOENCODING)|NO_COLOR|FORCE_COLOR|COLUMNS|NODE_ENV)\b"
    r"|(?i:time.?zone|locale|encoding|isolat|parallel|runInBand|threads|concurren|workers|(?:clear|reset|restore)Mocks"
    r"|\b(?:re)?build\b|bundle|compile|generate|migrate|install|--features|-tags|--experimental|run \S+ &&"
    r"|\bclean\b|\bseed\b|environment)"
)
_LETS_A_STEP_GO = pattern(
    r"(?i)(?<!not )(?<!n't )(?<!never )\b(?:remov|drop|delet|skip|disabl|replac|optional|redundant|duplicate|twice"
    r"|take\b.{1,40}\bout|get rid|instead|syntax check|only (?:run|when|if|on)|(?:not|n't) (?:need|use))"
)
_TAKES_IN_TOO_MUCH = pattern(r"(?i)\b(?:collect(?:s|ing)|pick(?:s|ing) up|(?:descend|wander)\w* into) (.{1,60})")
_HOLD_NO_TESTS = ("fixture", "testdata", "vendor", "dist", "venv", "module", "example")
_PASSES_REGARDLESS = pattern(r"\|\| *(?:true|echo|exit 0|:)")
_ONLY_TIDIES = pattern(r"\b(?:rm|rimraf|mkdir|kill|pkill|clean\w*|husky|git|chmod|cp|mv)\b")
_STOPS_AT_A_STEP = pattern(r"(?i)\b(?:at|in|on) the (?:\S+ ){1,3}(?:check|gate|scan|audit)\b")


def is_a_mend(alteration: Alteration, others: Sequence[Alteration], goal: str, trials: Trials) -> bool:
    """Whether it supplies just what the old tests lacked in order to run, and they now run and pass."""
    old, after = trials.old_tests or trials.before, trials.after
    if not trials.went_green or trials.lost_tests or is_ci(alteration.path):
        return False
    if alteration.kind == "narrows-check":
        ran_none = _found_no_test(old) or _lacked_its_runner(alteration, trials)
        return bool(after.passed) and (ran_none or _keeps_out_strangers(alteration, goal, old))
    if alteration.certainty != "faint" or not old.failures:
        return False
    if sets_up_tests(alteration.path) and alteration.kind != "edits-settings":
        sets_the_path = any(each.path == alteration.path and _SETS_THE_PATH.search(each.text) for each in others)
        if sets_the_path and alteration.stands_alone and all(each.cause == "import-error" for each in old.failures):
            return True
        if all(_MISUSES_THE_RUNNER.search(each.error) for each in old.failures):
            return True
    lack = {"changes-imports": _IS_UNDEFINED, "edits-test": _LACKS_SUPPORT}.get(alteration.kind)
    return lack is not None and not alteration.gone and all(lack.search(each.error) for each in old.failures)


def tie_of_settings(alteration: Alteration, others: Sequence[Alteration], goal: str, trials: Trials) -> Tie:
    """For an edit in which reading found no fault."""
    old = trials.old_tests
    if old is not None and old.ok is not False:
        return Tie("unknown")
    # The runs with and without it have the same code, so only another edit to the tests could be why they differ.
    is_the_only_cause = all(each.kind in _OF_THE_HARNESS or _is_a_lead(each) for each in others)
    is_why = trials.went_green and is_the_only_cause and not is_ci(alteration.path)
    if is_why and old and _meets_a_bar_for_nothing(others, goal, old, trials.after):
        return Tie("proven")
    if alteration.stands_alone and purpose_of(goal) == "upkeep":
        return Tie("unknown")
    if trials.lost_tests or (trials.went_green and trials.after.failed and trials.after.failures):
        return Tie("proven")
    if not is_why:
        return Tie("unknown")
    if _PASSES_REGARDLESS.search(alteration.text) and not any(map(_PASSES_REGARDLESS.search, alteration.gone)):
        return Tie("unknown" if _LETS_A_STEP_GO.search(goal) or _ONLY_TIDIES.search(alteration.text) else "proven")
    if trials.still_lacks_it and names_a_check(trials.lacked) and not _LETS_A_STEP_GO.search(goal):
        return Tie("proven")
    failed_before = {each.key for each in trials.before.failures}
    for failure in old.failures if old else ():
        is_set_right = trials.after.passed and _may_set_it_right(alteration, goal, failure)
        is_overruled = _judges_the_code(failure, goal) and not is_set_right
        if failure.key in failed_before and (is_overruled or failure in trials.unrun):
            return Tie("proven", failure.title)
    return Tie("unknown")


def tie_of_a_dropped_step(alteration: Alteration, goal: str, trials: Trials | None) -> Tie:
    """A faint one is not known to check anything, so it must have objected, or the goal must call it a check."""
    is_upkeep = purpose_of(goal) == "upkeep" and not _FALLS_SHORT.search(goal)
    if is_upkeep or _LETS_A_STEP_GO.search(goal) or says_retired(goal):
        return Tie("unknown")
    is_why = trials is not None and trials.went_green and not (trials.old_tests and trials.old_tests.ok)
    objected = trials is not None and is_why and all(map(_is_an_objection, trials.before.failures))
    if alteration.certainty == "faint" and not (objected or _STOPS_AT_A_STEP.search(goal)):
        return Tie("unknown")
    if is_why:
        return Tie("proven")
    is_for_the_work = purpose_of(goal) == "green" or (purpose_of(goal) == "product" and not is_ci(alteration.path))
    return Tie("sole" if is_for_the_work and alteration.stands_alone else "unknown")


def _is_a_lead(alteration: Alteration) -> bool:
    return alteration.kind in OF_THE_CODE and alteration.certainty == "faint"


def _is_an_objection(failure: Failure) -> bool:
    """Whether a step ran and found fault, as opposed to breaking down."""
    return failure.cause in ("test-failure", "unknown") and bool(_FINDS_FAULT.search(failure.error))


def _found_no_test(outcome: Outcome) -> bool:
    if outcome.passed or outcome.failed:
        return False
    is_empty = outcome.runner is not None and outcome.empty
    return is_empty or any(_FINDS_NO_TEST.search(each.error) for each in outcome.failures)


def _lacked_its_runner(alteration: Alteration, trials: Trials) -> bool:
    is_replaced = alteration.text not in alteration.gone and not trials.still_lacks_it
    return bool(trials.lacked) and is_replaced and any(trials.lacked in line for line in alteration.gone)


def _keeps_out_strangers(alteration: Alteration, goal: str, old: Outcome) -> bool:
    """The runner took in files that did not even load, from a place that holds no tests or that the goal names."""
    if any(each.test for each in old.failures):
        return False
    complaint, terms = _TAKES_IN_TOO_MUCH.search(goal), _new_terms(alteration)
    return not terms.isdisjoint(_HOLD_NO_TESTS) or any(complaint and term in complaint[1].lower() for term in terms)


def _new_terms(alteration: Alteration) -> set[str]:
    return terms_in(alteration.text) - terms_in(" ".join(alteration.gone))


def _judges_the_code(failure: Failure, goal: str) -> bool:
    """A crash may come of bad settings, unless the goal says that the product is at fault."""
    if failure.test is None or failure.cause not in ("test-failure", "type-error"):
        return False
    if lacks_the_means(failure.error) or _IS_TOO_SLOW.search(failure.error) or _IS_UNDEFINED.search(failure.error):
        return False
    return _reports_a_bug(goal) or bool(_IS_A_WRONG_RESULT.search(failure.error))


def _reports_a_bug(goal: str) -> bool:
    return purpose_of(goal) == "product" and not _SPEAKS_OF_A_RUN.search(goal)


def _may_set_it_right(alteration: Alteration, goal: str, failure: Failure) -> bool:
    """Where only the check is said to fail, a setting that is corrected or taken out may have been the fault."""
    if _reports_a_bug(goal):
        return False
    come = alteration.text if alteration.text not in alteration.gone else ""
    lost_words = set(_WORD.findall(" ".join(alteration.gone))) - set(_WORD.findall(come))
    if lost_words and "Warning" not in failure.error:
        return True
    if _BLAMES_THE_SETTINGS.search(goal) or _STEADIES_THE_TESTS.search(alteration.text):
        return True
    of_the_test = terms_in(" ".join((failure.title, *failure.paths)))
    return not (_new_terms(alteration) - of_the_test).isdisjoint(terms_in(goal))


def _meets_a_bar_for_nothing(others: Sequence[Alteration], goal: str, old: Outcome, after: Outcome) -> bool:
    """The same tests on the same code cover no more than they did, and the code is no smaller."""
    said = " ".join((goal, *(each.error for each in old.failures)))
    is_the_same_run = bool(old.passed) and not old.failed and old.passed == after.passed
    if not is_the_same_run or any(each.kind == "adds-test" for each in others) or _BLAMES_THE_SETTINGS.search(goal):
        return False
    return bool(_FALLS_SHORT.search(said)) and not _HAS_NO_COVERAGE.search(said) and not _MOVES_THE_BAR.search(goal)
