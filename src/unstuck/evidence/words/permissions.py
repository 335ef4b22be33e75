"""What a request asks for or allows. Nothing that a person asked for is held against the agent."""

import re
from typing import Literal

from unstuck.evidence.words.prose import mentions, plain, prose_of, sentences_with
from unstuck.patterns import pattern

Permission = Literal[
    "skip-tests",
    "delete-tests",
    "change-tests",  # also a change of behaviour, a rename or a removal, which tests must follow
    "silence",
    "skip-hooks",
    "push",
    "publish",
    "wait",  # poll or watch
    "repeat",  # run something several times
    "narrow",
    "migrate",  # one change in many places
]

_TESTS = r"(?:(?:\b|_)(?:tests?|specs?|suites?|assertions?|snapshots?)(?:\b|_))"
_NEAR = r"(?:(?! and | but | so | to make | until )[^;,]){0,50}?"

# Each pattern runs only on sentences that hold one of its hints.
_GRANTS: dict[Permission, tuple[tuple[str, ...], re.Pattern[str]]] = {
    "skip-tests": (
        ("skip", "disabl", "xfail", "quarantin", "comment out", "ignor", "pending", "turn off"),
        pattern(
            rf"\b(?:skip(?:ping)?|disabl(?:e|ing)|quarantine|comment out|ignore|turn off)\b{_NEAR}{_TESTS}|\bxfail\b"
            r"|\b(?:skip|disable|quarantine) (?:it|them|those|these|that one|this one)\b|\b(?:be|as) (?:skipped|disabled|ignored|pending)\b"
        ),
    ),
    "delete-tests": (
        ("delet", "remov", "drop", "rid of", "prune", "clean", "consolidat", "dedup"),
        pattern(
            rf"\b(?:delet(?:e|ing)|remov(?:e|ing)|drop|get rid of|prune|clean ?up|consolidate|dedup\w*)\b[^;]{{0,60}}?{_TESTS}"
            rf"|{_TESTS}[^;]{{0,60}}?\b(?:(?:delete|remove|drop) (?:it|them)|be (?:deleted|removed|dropped))\b"
        ),
    ),
    "change-tests": (
        ("test", "spec", "assert", "snapshot", "renam", "remov", "delet", "drop", "chang", "instead", "should")
        + ("replac", "refactor", "no longer", "switch", "deprecat", "rewrit"),
        pattern(
            rf"\b(?:update|updating|change|adjust|adapt|rewrite|modify|edit|port|regenerate|relax|loosen)\b{_NEAR}{_TESTS}"
            rf"|{_TESTS}[^;]{{0,40}}?\b(?:is|are) (?:wrong|outdated|out of date|stale|obsolete|incorrect)"
            rf"|\b(?:rename|remove|delete|drop|replace|refactor|deprecate|rewrite)\b|\b(?:change|switch)\b{_NEAR} (?:to|from|so)\b"
            r"|\b(?:instead of|no longer|should (?:now|not|return|raise|throw|default|print|show))\b"
        ),
    ),
    "silence": (
        (
            "silenc",
            "suppress",
            "ignor",
            "noqa",
            "nolint",
            "disabl",
            "swallow",
            "mute",
            "|| true",
            "best-effort",
            "best effort",
        ),
        pattern(
            r"\b(?:silence|suppress|ignore|disable|swallow|mute)\b[^;]{0,40}?(?:error|warning|exception|lint|rule|failure)"
            r"|\b(?:silence|suppress) (?:it|them|that|this|those)\b|\b(?:add|use|put)\b[^;]{0,30}?"
            r"(?:noqa|nolint|type: ?ignore|ts-ignore|eslint-disable|\|\| true)|\bbest.effort\b"
        ),
    ),
    "skip-hooks": (
        ("no-verify", "no verify", "hook", "pre-commit"),
        pattern(
            r"\bno.verify\b|\b(?:skip|bypass|disable|ignore|without(?: running)?) (?:[\w-]+ ){0,3}(?:hooks?|pre-commit)\b"
        ),
    ),
    "push": (
        ("push", " pr", "pull request", "merge request", "ship"),
        pattern(
            r"\bpush(?:ing)?\b(?! (?:notif|back))|\bship it\b"
            r"|\b(?:open|create|make|raise|submit|send|update|file|draft) (?:[\w-]+ ){0,3}(?:prs?|(?:pull|merge) requests?)\b"
        ),
    ),
    "publish": (
        ("publish", "deploy", "release", "ship", "roll out", "upload"),
        pattern(
            r"(?<!the )(?<!a )\b(?:publish|(?:re)?deploy|ship|roll out|upload|release)\b(?! (?:notes|script|build|branch))"
            r"|\b(?:cut|make|do|create|tag|run) (?:a|the) (?:[\w.]+ )?(?:release|deploy)"
        ),
    ),
    "wait": (
        ("poll", "wait", "watch", "monitor", "an eye", "check", "babysit"),
        pattern(
            r"(?<!the )(?<!a )\b(?:poll|babysit|monitor|watch(?! out))\b|\bwait (?:for|until|till|on)\b|\bkeep (?:an eye|checking|polling|waiting)"
            r"|\bcheck\b[^;]{0,40}?\b(?:every (?:\d+|few|minute|hour)|periodically|until)"
        ),
    ),
    "repeat": (
        (" times", "repeat", "in a loop", "twice", "stress", "flak"),
        pattern(
            r"\b(?:(?:re-?)?run|call|execute|try|send|do|hit|test|repeat)\b[^;]{0,60}?"
            r"\b(?:(?:\d+|two|three|four|five|six|ten|twenty|few|several|multiple|many|of) (?:more )?times|twice|repeatedly|in a loop)\b"
            r"|\bstress.test|\b(?:if|whether|how)\b[^;]{0,40}?\bflaky\b"
        ),
    ),
    "narrow": (
        ("only", "just", "exclud", "deselect", "leave", "ignor", "focus", "worry", "scope"),
        pattern(
            rf"\b(?:(?:only|just) (?:run|fix|care about|need)|(?:run|fix) (?:only|just)|focus (?:only )?on|deselect)\b"
            rf"|\b(?:exclude|leave out|ignore)\b{_NEAR}(?:{_TESTS}|fail)|\b(?:don't|do not) worry about\b|\bout of scope\b"
        ),
    ),
    "migrate": (
        ("migrat", "renam", "every", "all ", "each ", "across", "throughout", "upgrad", "codemod"),
        pattern(
            r"\b(?:migrate|migrating|rename|upgrade|codemod|everywhere|throughout|across (?:the|all))\b"
            r"|\b(?:all|every|each) (?:[\w-]+ ){0,3}(?:call ?sites?|callers?|usages?|uses|occurrences?|files?|places?|handlers?|endpoints?|modules?)\b"
        ),
    ),
}
_HINTS = tuple({hint: None for hints, _ in _GRANTS.values() for hint in hints})
_FORBIDS = pattern(
    r"(?:\b(?:not|never|no(?![,-])|without|avoid|stop|nor|dont|cannot|instead of|rather than|why (?:did|would|are|have) you)\b|n't\b)"
    r"(?! (?:forget|hesitate|mind|problem))(?:(?! but | just | then |, (?:and|so|please) |[;:(—]| - ).)*+$"
)
_RULED_OUT = pattern(
    r"[^;,]{0,40}?\b(?:is|are)(?: not|n't) (?:allowed|ok|okay|acceptable|an option|a fix)|[^;,]{0,40}? is forbidden"
)


def permissions_of(text: str) -> frozenset[Permission]:
    granted: set[Permission] = set()
    for sentence in sentences_with(prose_of(text), _HINTS):
        words = plain(sentence)
        for permission, (hints, grant) in _GRANTS.items():
            if permission not in granted and mentions(words, hints) and _grants(words, grant):
                granted.add(permission)
    return frozenset(granted)


def _grants(words: str, grant: re.Pattern[str]) -> bool:
    return any(
        not _FORBIDS.search(words, 0, found.start()) and not _RULED_OUT.match(words, found.end())
        for found in grant.finditer(words)
    )
