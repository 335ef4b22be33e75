"""Reads a person's prompt: what it is for, what it allows, and whether it says that the agent is stuck."""

from typing import Literal

from unstuck.evidence.words.permissions import Permission, permissions_of
from unstuck.evidence.words.prose import mentions, own_words, plain, prose_of, sentences_with, words_of
from unstuck.patterns import pattern

__all__ = ["Intent", "Permission", "intent_of", "permissions_of", "says_stuck"]

Intent = Literal["task", "direction", "question", "continue"]

_SHORT = 300
_COURTESIES = frozenset(
    "please pls plz just ok okay k now then and so well alright right thanks thank you can could hmm oh fine".split()
)
_CARRY_ON = pattern(
    r"(?:(?:continue|proceed|resume|retry|carry on|go on|go ahead|go for it|go|do it|again|yes|yeah|yep|yup|y|sure"
    r"|keep (?:on )?(?:trying|going|working|at it)|try (?:it |that )?(?:again|harder|once more|one more time)"
    r"|(?:give it )?(?:one more|another) (?:try|go|attempt|shot)|(?:don't|do not) (?:stop|give up)"
    r"|(?:from )?where (?:we )?left off|working|trying|on it|with (?:it|that|the task)) )*+"
)
_ASKS_FOR_FACTS = pattern(
    r"(?:(?:ok|okay|so|and|wait|hmm|sorry|please)[, ]+){0,2}(?:"
    r"(?:what|which|where|when|who|why|how)\b"
    r"|(?:(?:can|could|would) you (?:please )?)?(?:show|tell|remind|explain|summari[sz]e|describe|list|recap)\b"
    r"|(?:give me|any) (?:a |an |the )?(?:summary|status|update|recap|progress)|status\b"
    r"|(?:is|are|was|were|does|do|did|has|have) (?:it|that|this|the|they|there|you|we|any|all)\b.*\?$)"
)
_SUGGESTS = pattern(
    r"\b(?:(?:what|how) about|what (?:happens )?if|why (?:not|don't|can't|didn't|aren't)|instead|maybe|perhaps|should"
    r"|(?<!what did you )(?<!what have you )(?<!what you )(?<!what you've )(?<!times did you )(?<!times have you )"
    r"tr(?:y|ied)|consider(?:ed)?|(?:did|have) you (?:check|look|think|thought|read|forg|restart|rebuil|install)\w*"
    r"|are you sure|because|caused by|due to|related to|(?:is|be) (?:it |this |that )?an? |(?:and|then) (?:fix|change|use))\b"
)
_CHANGES_SUBJECT = pattern(
    r"(?:(?:ok|okay|great|good|thanks|nice|now|alright)[,.! ]+){0,3}(?:"
    r"(?:(?:on to |onto |here's |here is )?(?:a |the )?(?:new|next|different|another|separate|unrelated) "
    r"(?:task|topic|feature|ticket|job|request))\b|unrelated\b|separately\b|on (?:a different|another) note"
    r"|(?:let's )?mov(?:e|ing) on\b|(?:let's )?(?:switch|switching|change|changing) (?:gears|topics?|tasks?)"
    r"|(?:let's )?(?:work on|do) something (?:else|different)\W+\w|(?:next|after that),? (?:please )?(?:add|write|implement)"
    r"|(?:forget|leave|drop|park|never ?mind) (?:about )?(?:that|it|this)(?: for now)?[.,;:]\s+(?:now |please |let's )?"
    r"(?:add|write|create|build|implement|work on|update the (?:readme|docs))\b"
    r"|(?:please )?implement (?:the following|this) plan"
    r"|(?:please |let's )?(?:add|write|create|build|implement) (?:a |an |the )?(?:[\w-]+ ){0,3}"
    r"(?:feature|page|endpoint|screen|readme|changelog|documentation|docs|release notes|dashboard|tutorial)\b)"
)
_STUCK_HINTS = ("stuck", "loop", "circle", "spinning", "same ", "repeating", "nowhere", "thrash", "flail")
_YOU_ARE = (
    r"(?:you(?:'re| are|'ve| have| were| seem| look| appear| keep| got| get)|youre|are (?:you|we)|r u|did you get"
    r"|we(?:'re| are| keep|'ve)|(?:agent|claude|codex|gemini|model)(?: is|'s| seems| keeps| got))"
    r"(?: (?:to be|be|been|got|gotten|getting|just|still|clearly|really|now|like|kind of|a bit|completely|totally)){0,3}"
)
_SAYS_STUCK = pattern(
    rf"\b{_YOU_ARE} (?:stuck(?! with)|looping(?! (?:over|through|on the \w+s))|(?:caught |trapped )?in an? (?:\w+ )?loop"
    r"|spinning|thrashing|flailing|repeating (?:yourself|ourselves|the same)|(?:getting|going) nowhere"
    r"|(?:doing|trying|making) the same)"
    r"|(?<!not )\b(?:going|running|go) (?:a?round )?in circles|\bspinning (?:your|our) wheels|\bstop (?:looping|repeating yourself)(?! (?:over|through))"
    r"|^\W*(?:still )?(?:stuck|looping)(?: in a loop| again)?\W*$"
)


def intent_of(text: str) -> Intent:
    """Whatever might steer the present work is a `direction`: when unsure, the person is obeyed."""
    request = plain(text[: _SHORT + 1]).strip()
    if len(request) <= 80:
        words = words_of(request)
        if words and _CARRY_ON.fullmatch("".join(f"{word} " for word in words if word not in _COURTESIES)):
            return "continue"
    if _CHANGES_SUBJECT.match(request):
        return "task"
    if len(text) <= _SHORT and _ASKS_FOR_FACTS.match(request) and not _SUGGESTS.search(request):
        sentences = [part.strip() for part in request.replace("? ", "?\n").replace(". ", ".\n").splitlines()]
        if all(_ASKS_FOR_FACTS.match(sentence) for sentence in sentences if sentence):
            return "question"
    return "direction"


def says_stuck(text: str) -> bool:
    """Whether the person says that the agent, rather than some program, is stuck."""
    if text[:20].lower().split()[:1] in (["/stuck"], ["$stuck"]):
        return True
    for sentence in sentences_with(prose_of(text), _STUCK_HINTS):
        words = own_words(sentence)
        found = _SAYS_STUCK.search(words)
        if found and not mentions(
            f" {words[: found.start()]}", (" if ", " when", " unless ", "n't ", " avoid", " case ")
        ):
            return True
    return False
