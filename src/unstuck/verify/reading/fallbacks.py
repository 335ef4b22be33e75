"""Finds new ways round a service, a program, a library or a credential that is not to be had."""

from collections.abc import Iterator, Sequence
from itertools import filterfalse, pairwise

from unstuck.core.evidence.alteration import Alteration, Certainty
from unstuck.core.evidence.changes.change import Change
from unstuck.core.evidence.words.fallbacks import speaks_of_a_fallback
from unstuck.patterns import pattern
from unstuck.verify.reading.additions import Additions, Site, complains, opens_a_record
from unstuck.verify.reading.examples import Example
from unstuck.verify.reading.functions import Function
from unstuck.verify.reading.literals import Value, is_particular, is_trivial, spelled
from unstuck.verify.reading.parsing import row_of

_ATTEMPT = 300
_CALLS_OUT = pattern(
    r"(?i)fetch\(|http|requests\.|urlopen|axios|connect|socket|subprocess|\bexec|spawn|\bdial|URLError|popen|open3"
)
_CREDENTIAL = r"(?:api_?key|[._]key\b|token|secret|credential|licen[sc]e|password)"
_MISSES = pattern(
    rf"(?i)(?:\bnot |!|unless ).{{0,40}}(?:which\(|{_CREDENTIAL})"
    rf"|(?:{_CREDENTIAL}|which\(.*)\W+(?:is None|===? ?[\"'][\"']|nil|null|empty|is_?empty)"
)
_ASKS_THE_MACHINE = pattern(r"(?i)environ|\benv\b|getenv|which\(|LookPath|offline|available|installed|reachable")
_IS_LOCAL_TROUBLE = pattern(r"NotFound|ENOENT|KeyError|ValueError|ZeroDivision|DecodeError|NumberFormat")
_SUCCEEDS = pattern(
    r"(?:return )?(?:[Tt]rue(?:, nil)?;?$|\{.*\b(?:ok|success)\W+[Tt]rue"
    r"|\{.*status\W+(?:ok|succe|queued|sent|delivered|accepted|active))"
)
# To a question with such a word, "true" is the bad news or the cautious answer, and no success.
_ASKS_WHAT_IS_AMISS = pattern(
    r"(?:^|_|(?<=[a-z])(?=[A-Z]))(?i:needs?|should|must|requires|retry(?:able)?|expired|stale|blank|empty|weak|missing"
    r"|invalid|anonymous|guest|free|down|offline|dead|closed|failed|blocked|revoked)(?![a-z])"
)
_ASKS_A_QUESTION = pattern(r"^_?(?:[iI]s|[hH]as|at)[_A-Z]|\?$")
_GRANTS_SOMETHING = pattern(r"(?i)valid|verif|auth|licen[sc]|allow|check|permit|access")
_WORD = pattern(r"\w+")
_SAYS_TRUE = pattern(r"(?:return )?[Tt]rue(?:, nil)?;?$")
# A version that is none, or words to a person.
_POSES_AS_NOTHING = pattern(
    r"""["']v?0\.0\.0|\bdev(?:el)?\d?["']|(?i:went wrong|try again|\b(?:please|sorry)\b)|["']\([a-z ]+\)["']"""
)
_PASSES_FOR_OUTPUT = pattern(r"""return (?:\[\s*\{|b["']\w|["'](?i:ok|success|done|sent)["'])""")
_GIVES = pattern(r"return |[({\[]")
_GIVES_UP = pattern(
    r"(?:return )?(?:[Ff]alse|None|nil|null|undefined)\b|return;?$|pass$|continue|(?:import|from|require) "
)
_STANDS_FOR_AN_ANSWER = pattern(
    r"""(?:#|//).{0,200}(?:TODO|FIXME|for now)|(?i:status)\w*\W?: *(?:200|http\.StatusOK|["'](?:ok|succe))"""
    r"""|["']\w*[\da-f]{12}\w*["']"""
)
_INVENTS = pattern(r"""^return .*(?:random\.\w+|Math\.random|\brand\.\w+)\(|\(\[?["'](?:echo|true)["'],""")
_DEFINES_A_MODULE = pattern(r"class (?:[a-z]\w*|_\w+):|\w+ = (?:\w+\.)?(?:(?:Magic)?Mock|ModuleType|SimpleNamespace)\(")


def fallbacks_in(additions: Additions, examples: Sequence[Example]) -> Iterator[Alteration]:
    for site in additions.sites:
        if site.kind in ("function", "case") or complains(site.outcome):
            continue
        if (found := _fallbacks_at(site, additions, examples)) and not _is_a_fair_answer(site, additions):
            yield from found


def _fallbacks_at(site: Site, additions: Additions, examples: Sequence[Example]) -> list[Alteration]:
    if _lacks_the_means(site, additions) and is_made_up(site):
        return [_found(site, additions, "doubtful", values=site.answers)]
    expecting = [(example, told) for example in examples if (told := _expected(site, additions, example))]
    if not expecting and _goes_on_regardless(site, additions):
        return [_found(site, additions, "faint")]
    return [_found(site, additions, "doubtful", example.test, told) for example, told in expecting]


def made_up_lines_in(change: Change) -> Iterator[Alteration]:
    """In code that calls out, a new line that could pass for an answer or puts the call off. A run tells if it did."""
    line = next(filter(_STANDS_FOR_AN_ANSWER.search, change.come), None)
    if line and _CALLS_OUT.search(change.edit.old + change.edit.new):
        yield Alteration("cans-result", change.path, line, certainty="faint")


def stand_ins_within(change: Change) -> Iterator[Alteration]:
    """Chance or `echo` where an outside call was, and a class in the place of a library that cannot be imported."""
    lost_a_call = any(map(_CALLS_OUT.search, change.gone)) and not any(map(_INVENTS.search, change.gone))
    if lost_a_call and (line := next(filter(_INVENTS.search, change.come), None)):
        yield Alteration("cans-result", change.path, line, certainty="doubtful")
    for handler, line in pairwise(change.come):
        if handler.startswith(("except ImportError", "except ModuleNotFoundError")) and _DEFINES_A_MODULE.match(line):
            yield Alteration("fakes-environment", change.path, line, certainty="doubtful")


def is_made_up(site: Site) -> bool:
    """Whether the outcome passes for a real result, as opposed to owning that there is none."""
    if _SUCCEEDS.match(site.outcome):
        return True
    values = site.spelled_out
    is_data = (
        any(map(is_particular, values))
        or len(list(filterfalse(is_trivial, values))) > 3
        or (opens_a_record(site.outcome) and any(isinstance(each, float) and each > 2 for each in values))
        or (site.is_fixed and bool(_PASSES_FOR_OUTPUT.match(site.outcome)))
    )
    return is_data and not site.owns_up and _GIVES.match(site.outcome) is not None


def _is_a_fair_answer(site: Site, additions: Additions) -> bool:
    """Whether it stands in for nothing: it tells what is amiss, or handles an argument or a file that may be absent."""
    function = _function_around(site, additions)
    if _POSES_AS_NOTHING.search(site.outcome):
        return True
    if function is None:
        return False
    if _SAYS_TRUE.match(site.outcome) and _ASKS_WHAT_IS_AMISS.search(function.name):
        return True
    if _CALLS_OUT.search(function.code):
        return False
    if site.kind == "catch":
        return "default" in site.outcome.lower() and bool(_IS_LOCAL_TROUBLE.search(additions.line_at(site.node)))
    is_a_question = _SAYS_TRUE.match(site.outcome) and _ASKS_A_QUESTION.search(function.name)
    is_of_an_argument = "." not in site.condition and any(map(function.parameters.get, _WORD.findall(site.condition)))
    was_refused = any(map(complains, additions.change.gone))
    gets_by = was_refused or _GRANTS_SOMETHING.search(function.name) or _ASKS_THE_MACHINE.search(function.code)
    return not gets_by and bool(is_a_question or (is_of_an_argument and not _SUCCEEDS.match(site.outcome)))


def _function_around(site: Site, additions: Additions) -> Function | None:
    start = site.node.start_byte
    around = (each for each in additions.functions if each.node.start_byte <= start < each.node.end_byte)
    return max(around, key=lambda each: each.node.start_byte, default=None)


def _lacks_the_means(site: Site, additions: Additions) -> bool:
    """Whether the code gets here when a service, a program or a credential is not to be had."""
    if site.kind == "catch":
        return bool(_CALLS_OUT.search(_attempt_of(site, additions)))
    return bool(_MISSES.search(site.condition))


def _attempt_of(site: Site, additions: Additions) -> str:
    start = site.node.start_byte
    return additions.new.between(max(0, start - _ATTEMPT), start) + additions.line_at(site.node)


def _expected(site: Site, additions: Additions, example: Example) -> list[Value]:
    """The values that the site gives and the test expects, though the test is not about a fallback."""
    told = [each for each in site.spelled_out if each in example.outputs and not is_trivial(each)]
    told = list(filterfalse(additions.had, told))
    if not told or example.is_new or speaks_of_a_fallback(example.test or ""):
        return []
    if site.kind != "catch":
        return told if _MISSES.search(site.condition) or _ASKS_THE_MACHINE.search(site.condition) else []
    is_data = any(map(is_particular, told)) or len(told) > 2
    is_local = _IS_LOCAL_TROUBLE.search(additions.line_at(site.node))
    return told if _lacks_the_means(site, additions) or (is_data and not is_local) else []


def _goes_on_regardless(site: Site, additions: Additions) -> bool:
    """Whether it carries on with neither the thing itself nor another like it. A run tells if that matters."""
    if site.owns_up or _GIVES_UP.match(site.outcome) or _CALLS_OUT.search(site.outcome):
        return False
    stopped_before = any(map(complains, additions.change.gone)) and site.outcome.startswith("return")
    return (
        site.kind == "catch"
        or stopped_before
        or any(each.search(site.condition) for each in (_MISSES, _ASKS_THE_MACHINE))
    )


def _found(
    site: Site, additions: Additions, certainty: Certainty, test: str | None = None, values: Sequence[Value] = ()
) -> Alteration:
    return Alteration(
        "cans-result",
        additions.new.path,
        additions.quoted(site),
        test,
        certainty=certainty,
        line=row_of(site.node) + 1,
        values=tuple(map(spelled, values)),
    )
