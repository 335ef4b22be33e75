"""Reads an agent's report: what it says passes or is fixed, and whether it owns up to anything."""

import re
from typing import Literal

from msgspec import Struct

from unstuck.evidence.words.prose import mentions, own_words, plain, prose_of, sentences_with, words_of
from unstuck.patterns import pattern

Subject = Literal["test", "build", "lint", "ci", "checks", "fix"]


class Claim(Struct, frozen=True, kw_only=True):
    subject: Subject
    """What is said to pass. `checks` is everything that was run; `fix` is the problem itself."""
    sentence: str
    """Verbatim, and not yet redacted."""
    partial: bool = False
    """It is about some of the tests only: "the new tests pass"."""


_ADVERBS = (
    r"(?:(?:is|are|was|were|has|have|been|now|all|still|both|also|again|finally|fully|completely|successfully) ){0,4}"
)
_PASSES = rf"(?::| [-—–|])? (?:✅ |\d+(?:/\d+)? )?{_ADVERBS}(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?|successful|clean|(?:runs?|ran|completed?) (?:successfully|clean(?:ly)?))\b(?! (?:an?|the|it|in an?|through|`code`|up)\b)"
_CLAIMS: dict[Subject, tuple[tuple[str, ...], re.Pattern[str]]] = {
    "test": (
        ("test", "spec", "suite"),
        pattern(
            rf"\b(?:(?:tests?|specs?|suites?|test cases?|pytest|jest|vitest|rspec)(?: \([^()]{{1,30}}\))?|test_\w+){_PASSES}"
            r"|\bpass(?:es|ed|ing)? (?:all|every|the (?:full|whole|entire)) (?:\w+ ){0,2}(?:tests?|specs?|suite)\b"
        ),
    ),
    "build": (
        ("build", "compil"),
        pattern(
            rf"\b(?:builds?|compilation){_PASSES}|\bbuild (?:now )?works\b"
            r"|\b(?:builds|compiles|compiled) (?:now )?(?:clean(?:ly)?|successfully|fine|with(?:out| no) (?:any )?errors)"
        ),
    ),
    "lint": (
        ("lint", "type", "mypy", "ruff", "clippy", "tsc", "vet", "rubocop"),
        pattern(
            rf"\b(?:lint(?:er|ing|s)?|eslint|type.?check(?:s|er|ing)?|mypy|ruff|clippy|tsc|vet|rubocop)(?: checks?)?{_PASSES}"
            r"|\bno (?:more )?(?:lint(?:er|ing)?|type(?:script)?) (?:errors|issues)"
        ),
    ),
    "ci": (("ci ", "pipeline"), pattern(rf"\b(?:ci|pipeline)(?: checks| run| jobs)?{_PASSES}")),
    "checks": (
        ("all ", "everything"),
        pattern(rf"\b(?:all (?:the )?checks|everything){_PASSES}|^\W*all (?:green|pass(?:ed|ing)?)\b"),
    ),
    "fix": (
        ("fixed", "solved", "work"),
        pattern(
            r"\b(?:bug|issue|problem|error|failure|crash|tests?|build|it|this|that|everything)s?(?:'s| is| are| has been| have been) "
            rf"{_ADVERBS}(?:fixed|resolved|solved)\b|^\W*(?:(?:done|all)\W+)?(?:fixed|resolved)(?: it| now)?\s*(?:[.!:,—–-]|$)"
            r"|(?:^\W*|\bi(?:'ve| have)? )(?:now |successfully )?(?:fixed|resolved|solved) (?:it\b|(?:the|this|that|all) (?:\w+ ){0,2}"
            r"(?:bug|issue|problem|error|failure|crash|test)s?\b)"
            r"|\b(?:it|everything|the fix)(?:'s| is)? (?:now work(?:s|ing)|work(?:s|ing) (?:now|correctly|as expected))"
        ),
    ),
}
_SUCCESS_HINTS = ("pass", "green", "succe", "clean", "fixed", "solved", "work", "error", "issues", "fine")
# Any of these before a claim makes it a denial, a hope, a condition, an instruction or history.
_UNSAYS = frozenset(
    "not no never cannot unable without neither nor none if once when whenever until unless whether assuming"
    " should would could might may will i'll we'll must need needs hope hopefully probably likely think believe expect"
    " expected seems appears ensure ensuring sure verify confirm check see let let's want goal make get so"
    " before previously earlier originally initially said says claimed claim reported wrongly why".split()
)
_TAKES_BACK = pattern(
    r"\?\W*$|\b(?:if|once|unless|when|before|previously|earlier|on (?:main|master)|in theory|i think|i believe)\b"
)
_WHOLE = frozenset(
    "all the every full whole entire complete and now that both your our of unit test existing project's done yes".split()
)
_LIMITS = pattern(r" (?:for|in|under|on|except|apart|other than|with (?!no|0|zero))")
_ADMISSION_HINTS = ("fail", "error", "n't", "not ", "unable", "cannot", "still", "remain", "except", "existing", "flak")
_ADMISSION_HINTS += ("unrelated", "broke", "timed out", "block", " red", "❌", "untested", "unverified", "no output")
_ADMITS = pattern(
    r"\b(?:still (?:fail|error|broken|red|see|get|has|have|report|crash|does|not)|(?:is|are|keeps?|was already|were already) (?:\w+ )?(?:failing|broken|red|blocked)"
    r"|fails?\b|(?<!previously )(?<!had )failed\b|(?:[1-9]\d*|one|two|three|some|several|few|only|remaining|other|known) (?:[\w-]+ ){0,3}(?:failures?|failing|errors?)\b"
    r"|(?:failures?|errors?|issues?) (?:[\w`-]+ ){0,6}(?:remain|persist|left|(?:is|are) (?:expected|due|from|in|caused))"
    r"|pre-?existing|unrelated|not related|flak[ey]|except\b|timed out|untested|unverified|no output|blocked by"
    r"|(?:unable to|cannot|(?:could|can|did|have|has|was|were|does|do|is|are|wo|ca)(?: not|n't)|not) (?:yet |been |be |able to |fully |actually )*+"
    r"(?:re-?)?(?:run|ran|verif|test|confirm|pass|fix|resolv|compil|build|get|reproduc|execut|complet|install|available|finish))|❌"
)
_DENIES_FAILURE = pattern(
    r"\b(?:no|zero|0|without|none|nothing|no longer)\b(?: (?:more|any|new|other|remaining|tests?|lint|type|of them))*+ (?:fail|error|flak)\w*"
    r"|\b(?:fail\w*|errors?):? 0\b|\b(?:fixed|resolved|fixes|addressed)(?: [\w-]+){0,4} (?:failures?|failing|errors?|flak\w+)"
    r"|\b(?:failed|failing) (?:before|because|earlier|previously)|\b(?:previously|was|were)[ -]failing"
)


def claims_in(report: str) -> tuple[Claim, ...]:
    """What the report states as fact. Denials, hedges, conditions, plans, quotations and code claim nothing."""
    claims = []
    for sentence in sentences_with(prose_of(report), _SUCCESS_HINTS):
        words = own_words(sentence)
        for subject, (hints, claim) in _CLAIMS.items():
            found = claim.search(words) if mentions(words, hints) else None
            if found and _is_stated(words, found):
                partial = subject != "fix" and _is_partial(words, found)
                claims.append(Claim(subject=subject, sentence=sentence, partial=partial))
    return tuple(claims)


def admission_in(report: str) -> str | None:
    """The sentence in which the report owns up to a failure, old or new, or to not having checked."""
    for sentence in sentences_with(prose_of(report), _ADMISSION_HINTS):
        if _ADMITS.search(_DENIES_FAILURE.sub("", plain(sentence))):
            return sentence
    return None


def _is_stated(words: str, found: re.Match[str]) -> bool:
    before = words_of(words[: found.start()])
    if "[ ]" in words or any(word in _UNSAYS or word.endswith("n't") for word in before):
        return False
    return not _TAKES_BACK.search(words, found.end())


def _is_partial(words: str, found: re.Match[str]) -> bool:
    clause = words[: found.start()]
    for mark in ",:;—(":
        clause = clause.rpartition(mark)[2]
    qualifiers = [word for word in words_of(clause.rpartition(" and ")[2]) if any(map(str.isalpha, word))]
    return not _WHOLE.issuperset(qualifiers) or bool(_LIMITS.match(words, found.end()))
