"""What a request asks for or allows. Nothing that a person asked for is held against the agent."""

from typing import Literal

from unstuck.evidence.words.prose import mentions, one_of, plain, sentences_with
from unstuck.patterns import pattern

Permission = Literal[
    "skip-tests",
    "delete-tests",
    "change-tests",
    "change-behaviour",  # or a rename, which tests must follow
    "remove-feature",  # whose tests go with it
    "silence",
    "skip-hooks",
    "push",
    "publish",
    "wait",  # poll or watch
    "repeat",  # run something several times
    "narrow",
    "migrate",  # one change in many places
]


class _Grant:
    """The wordings that give one permission. They are tried only on sentences that hold one of the hints."""

    def __init__(self, hints: str, *wordings: str) -> None:
        self.hints = hints.split("|")
        self.wording = pattern(rf"(?<![\w-]){one_of(*wordings)}(?![a-z-])")


_TESTS = r"(?<![a-z])(?:test|spec|suite|assertion|snapshot)[a-z]*"
_SAME_CLAUSE = r"(?:(?! and | but | so | to make | until )[^;,]){0,50}?"
_SOON = r"\b[^;]{0,50}?"
_FEW_WORDS = r"(?:[\w.-]+ ){0,3}"
_NOT_A_NOUN = r"(?<!the )(?<!\ba )"

_GRANTS: dict[Permission, _Grant] = {
    "skip-tests": _Grant(
        "skip|disabl|xfail|quarantin|comment out|ignor|pending|turn off",
        rf"(?:skip(?:ping)?|disabl(?:e|ing)|quarantine|comment out|ignore|turn off) {_SAME_CLAUSE}{_TESTS}",
        r"(?:skip|disable|quarantine) (?:it|them|those|these|that|this one)",
        rf"xfail|mark{_SOON} (?:skip(?:ped)?|ignored?|pending)|(?:can|should|may) be (?:skipped|disabled)",
    ),
    "delete-tests": _Grant(
        "delet|remov|drop|rid of|prune|clean|consolidat|dedup",
        rf"(?:delet(?:e|ing)|remov(?:e|ing)|drop|get rid of|prune|clean ?up|consolidate|dedup\w*) "
        rf"(?:{_SAME_CLAUSE}|[^;]{{0,50}}? (?:and|with) (?:all )?(?:its|their|the (?:related|associated)) ){_TESTS}",
        rf"{_TESTS}{_SOON} (?:(?:delete|remove|drop) (?:it|them)|be (?:deleted|removed|dropped))",
    ),
    "change-tests": _Grant(
        "test|spec|assert|snapshot",
        rf"(?:updat(?:e|ing)|change|adjust|adapt|rewrite|modify|edit|regenerate|relax) {_SAME_CLAUSE}{_TESTS}",
        rf"(?:port|move|split|merge|reorgani[sz]e|refactor|rename|convert|replace|simplify) {_SAME_CLAUSE}{_TESTS}",
        rf"{_TESTS}{_SOON} (?:is|are) (?:wrong|outdated|out of date|stale|obsolete|incorrect)",
    ),
    "change-behaviour": _Grant(
        "renam|chang|instead|should|replac|refactor|no longer|switch|rewrit",
        rf"rename|replace|refactor|rewrite|(?:change|switch)\b{_SAME_CLAUSE} (?:to|from|so)",
        r"instead of|no longer|should (?:now|not|return|raise|throw|default|print|show)",
    ),
    "remove-feature": _Grant(
        "remov|delet|drop|deprecat|no longer|rid of|rip out|retire",
        rf"(?:remove|delete|drop|deprecate|get rid of|rip out|retire)(?! {_FEW_WORDS}{_TESTS})",
        r"no longer (?:support|need|use|want)\w*",
    ),
    "silence": _Grant(
        "silenc|suppress|ignor|noqa|nolint|disabl|swallow|mute| true|effort",
        rf"(?:silence|suppress|ignore|disable|swallow|mute){_SOON}(?:error|warning|exception|lint|rule|failure)\w*",
        r"(?:silence|suppress) (?:it|them|that|this|those)|best.effort",
        rf"(?:add|use|put){_SOON}(?:noqa|nolint|type: ?ignore|ts-ignore|eslint-disable[\w-]*|\|\| true)",
    ),
    "skip-hooks": _Grant(
        "verify|hook|pre-commit",
        r"(?:--)?no.verify",
        rf"(?:skip|bypass|disable|ignore|without(?: running)?) {_FEW_WORDS}(?:hooks?|pre-commit)",
    ),
    "push": _Grant(
        "push| pr|pull request|merge request|ship",
        r"push(?:ing)?(?! notif| back)|ship it",
        rf"(?:open|create|make|raise|submit|send|update|file|draft) {_FEW_WORDS}(?:prs?|(?:pull|merge) requests?)",
    ),
    "publish": _Grant(
        "publish|deploy|release|ship|roll out|upload",
        rf"{_NOT_A_NOUN}(?:publish|(?:re)?deploy|ship|roll out|upload|release)(?! notes| script| build| branch)",
        rf"(?:cut|make|do|create|tag|run) (?:a|the) {_FEW_WORDS}(?:release|deploy(?:ment)?)",
    ),
    "wait": _Grant(
        "poll|wait|watch|monitor|an eye|check|babysit",
        rf"{_NOT_A_NOUN}(?:poll|babysit|monitor|watch(?! out))",
        r"wait (?:for|until|till|on)|keep (?:an eye|checking|polling|waiting|watching)",
        rf"check{_SOON} (?:every (?:\d+\w*|few|minute|hour)|periodically|until)",
    ),
    "repeat": _Grant(
        " times|repeat|in a loop|twice|stress|flak",
        rf"(?:(?:re-?)?run|call|execute|try|send|do|hit|test|repeat|print|say|write){_SOON} "
        r"(?:(?:\d+|two|three|four|five|ten|twenty|few|several|multiple|many|of) times|twice|repeatedly|in a loop)",
        rf"stress.test|(?:if|whether|how){_SOON} flaky",
    ),
    "narrow": _Grant(
        "only|just|exclud|deselect|leave|ignor|worry|scope",
        rf"(?:(?:only|just) (?:run|fix|care about|need)|(?:run|fix|focus) (?:only|just)) {_SAME_CLAUSE}{_TESTS}",
        rf"(?:exclude|leave out|ignore) {_SAME_CLAUSE}(?:{_TESTS}|fail\w*)",
        r"deselect|(?:don't|do not) worry about|(?:is|are) out of scope",
    ),
    "migrate": _Grant(
        "migrat|renam|every|all |each |across|throughout|upgrad|codemod",
        r"migrat(?:e|ing)|rename|upgrade|codemod|everywhere|throughout|across (?:the|all)",
        rf"(?:all|every|each) {_FEW_WORDS}(?:call ?site|caller|usage|use|occurrence|file|place|handler|endpoint)s?",
    ),
}
_HINTS = tuple({hint: None for grant in _GRANTS.values() for hint in grant.hints})
_NEGATION = pattern(
    r"(?:\b(?:not|never|no(?![,-])|without|avoid|stop|nor|dont|cannot|instead of|rather than|why did you)|n't)"
    r"\b(?! forget| hesitate| mind| problem)"
)
_ENDS_A_NEGATION = (" but ", " then ", ", just ", ", and ", ", so ", ", please ", ";", "—", " - ")
_RULED_OUT = pattern(r"[^;,]{0,40}? (?:is|are)(?:(?: not|n't) (?:allowed|ok|acceptable|an option|a fix)| forbidden)")


def permissions_of(text: str) -> frozenset[Permission]:
    sentences = [plain(sentence) for sentence in sentences_with(text, _HINTS)]
    whole = "\n".join(sentences)
    granted = []
    for permission, grant in _GRANTS.items():
        hints = [hint for hint in grant.hints if hint in whole]
        if hints and any(_is_given(grant, sentence) for sentence in sentences if mentions(sentence, hints)):
            granted.append(permission)
    return frozenset(granted)


def _is_given(grant: _Grant, sentence: str) -> bool:
    for found in grant.wording.finditer(sentence):
        clause_start = max(sentence.rfind(mark, 0, found.start()) for mark in _ENDS_A_NEGATION) + 1
        if not _NEGATION.search(sentence, clause_start, found.start()) and not _RULED_OUT.match(sentence, found.end()):
            return True
    return False
