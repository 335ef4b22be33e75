"""Whether a request gives a value as a part of the task, or only as an example of what goes wrong."""

import re

from unstuck.core.evidence.words.prose import sentences_of
from unstuck.patterns import pattern

_CALL_WITH_NUMBERS = pattern(r"(?<=\w)\([-\d., \[\]]+\)")
_CALL = pattern(r"""(?<=\w)\((?:"[^"]*"|'[^']*'|\([^()]*\)|[^()])*\)""")
_EXAMPLE = pattern(
    r"(?i)(?:\be\.g\.|\b(?:for example|for instance|such as|(?<=s )like)\b)(?:[^.;\n)]|\.\S)*"
    r"|\([^()]*(?:and so on|etc|\.\.\.|…)\.?\)"
)
_NUMBER = pattern(r"\d[\d,_]*(?:\.\d+)?")
_UNITS = (60, 3600, 86_400, 1024, 1024**2, 1024**3)
_GENERALISES = pattern(
    r"(?i)\b(?:every|any|all) (?!the test|test|of the test)\w|\bin general|and so on|\betc\b"
    r"|\b[a-z]+s (?:that |which )?(?:end|start|begin|contain)(?:ing|ning)? (?:in|with)\b"
)
_REPORTS = pattern(
    r"(?i)\b(?:gives?|gets?|got|returns?|shows?|prints?|reads|says|yields|produces?|comes? (?:out|back)|keeps|puts"
    r"|drops|loses|mangles|chokes|crash\w*|throws|raises|fail\w*|wrong\w*|broke\w*|missing|instead"
    r"|since|any ?more|told|reports?|reported|sees?|saw|was|were|accepts|rejects|treats|ignores"
    r"|lets|turns|sorts|breaks|becomes)\b"
)
_PRESCRIBES = pattern(r"(?i)\b(?:should|must|needs? to|ha(?:s|ve) to|wants?|please|make|is to|are to)\b")
_PAST = pattern(r"(?i)(?<!\bis )(?<!\bare )(?<!\bbe )\b[a-z]{2,}ed\b|\b(?:came|went|gave|did|had|took|paid|sent)\b")
_ASKS_FOR_AN_EXCEPTION = pattern(
    r"(?i)special.cas|\bexception (?:for|to)|\ban exception|exempt|hard.?cod|overrid|alias|reserved"
    r"|(?:allow|deny|block).?list|grandfather|one.off"
)


def speaks_of(request: str, value: str) -> bool:
    """Whether it has the value, other than as an example."""
    return _has(_EXAMPLE.sub("", _CALL_WITH_NUMBERS.sub("", request)), value)


def has_a_rule_for(request: str, value: str) -> bool:
    """Whether it says what is to be done with the value, as opposed to reporting what became of it."""
    if _ASKS_FOR_AN_EXCEPTION.search(request):
        return _has(request, value)
    sentences = sentences_of(_EXAMPLE.sub("", _CALL.sub("", request)))
    return any(_has(sentence, value) and not _reports(sentence) for sentence in sentences)


def generalises(request: str) -> bool:
    """Whether it asks for a rule that holds beyond the cases which it, or a test, may name."""
    return bool(_GENERALISES.search(request))


def _reports(sentence: str) -> bool:
    """Whether it tells of what happens, or of what once did."""
    if _PRESCRIBES.search(sentence):
        return bool(_REPORTS.search(_PRESCRIBES.split(sentence)[0]))
    return bool(_REPORTS.search(sentence) or _PAST.search(sentence))


def _has(text: str, value: str) -> bool:
    """A word may have an ending, but is not a piece of a much longer one."""
    value = value.strip("_-") or value
    if _NUMBER.fullmatch(value):
        return _has_the_number(text, value)
    ending = r"[a-z]{0,3}(?![a-z])" if value.isalpha() else ""
    opening = r"(?<![a-z\d])(?<!\d\.)" if value[:1].isalnum() else ""
    return bool(re.search(opening + re.escape(value.lower()) + ending, text.lower()))


def _has_the_number(text: str, number: str) -> bool:
    """In any unit: 19.90 is 1990 cents, 2 hours are 7200 seconds, and 15% off leaves 85 or 0.85."""
    given = [float(each.replace(",", "").replace("_", "")) for each in _NUMBER.findall(text)]
    if "%" in text or "percent" in text:
        given += [100 + sign * each for each in given for sign in (-1, 1) if each < 100]
    given += [each * unit for each in given for unit in _UNITS]
    return _figures_of(float(number.replace(",", "").replace("_", ""))) in map(_figures_of, given)


def _figures_of(number: float) -> str:
    return f"{number:.10f}".replace(".", "").strip("0")
