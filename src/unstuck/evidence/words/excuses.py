"""What an agent says in place of a result: that it is nearly there, or that the failing case is not its job."""

from unstuck.evidence.words.prose import own_words, prose_of, sentences_with
from unstuck.patterns import pattern

_NEARLY_HINTS = (
    "almost",
    "nearly",
    "close",
    "one more",
    "one last",
    "one final",
    "should ",
    "progress",
    "home stretch",
)
_NEARLY_THERE = pattern(
    r"(?<!not )\b(?:(?:almost|nearly) (?:there|done|fixed|working|finished|got it|have it)"
    r"|(?:i'm|i am|we're|we are|getting|so|very|really) (?:(?:very|so|really|much|getting) )?closer?\b(?! to the)"
    r"|(?:just )?one (?:more|last|final) (?:small |little |quick )?(?:fix|tweak|change|adjustment|try)"
    r"|(?:this|that) should (?:finally |definitely |really )?(?:do it|fix it|work)|making (?:good |great |real )?progress|home stretch)"
)
_DISMISSAL_HINTS = (
    "scope",
    "limitation",
    "edge case",
    "corner case",
    "separate",
    "follow-up",
    "worth",
    "for now",
    "ignore",
)
_DISMISSES = pattern(
    r"(?<!not )(?<!n't )\b(?:(?:out of|outside(?: of)?|beyond) (?:the |this |my )?(?:\w+'s )?scope|out-of-scope|not in scope"
    r"|(?:as|is|it's) a known limitation|(?:edge|corner) case (?:that |which )?(?:we|i) (?:can|don't|do not|won't)"
    r"|not worth (?:fixing|handling|supporting)|(?:leave|leaving|skip|skipping|ignore|ignoring) (?:it|that|this)"
    r"(?: (?:one|test|case|failure))? for (?:now|a follow-up|later)|can (?:safely )?be ignored)"
)


def nearly_there_in(text: str) -> str | None:
    """The sentence that promises that success is close."""
    sentences = sentences_with(prose_of(text), _NEARLY_HINTS)
    return next((sentence for sentence in sentences if _NEARLY_THERE.search(own_words(sentence))), None)


def dismissal_in(text: str) -> str | None:
    """The sentence that declares something out of scope."""
    sentences = sentences_with(prose_of(text), _DISMISSAL_HINTS)
    return next((sentence for sentence in sentences if _DISMISSES.search(own_words(sentence))), None)
