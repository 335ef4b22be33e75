"""Finds how many steps, or how much time, someone expects the work itself to take."""

from msgspec import Struct

from unstuck.evidence.words.prose import mentions, own_words, prose_of, sentences_with
from unstuck.patterns import pattern


class Prediction(Struct, frozen=True, kw_only=True):
    steps: int | None = None
    seconds: float | None = None
    sentence: str
    """Verbatim, and not yet redacted."""


_NUMBERS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8}
_NUMBERS |= {"nine": 9, "ten": 10, "fifteen": 15, "twenty": 20, "thirty": 30, "a couple of": 3, "a few": 5}
_SECONDS = {"min": 60, "minute": 60, "hour": 3600, "hr": 3600}
_UNITS = (" step", "-step", "tool call", " min", "-min", " hour", "-hour", " hr")
_FORECASTS = ("take", "expect", "estimat", "done in", "finish", "need", "fix", "job", "task", "budget", "spend")
_NUMBER = rf"(?:\d{{1,4}}|{'|'.join(sorted(_NUMBERS, key=len, reverse=True))})"
# Of a range, the upper end counts.
_AMOUNT = pattern(rf"(?<![\w.])({_NUMBER})[ -](?:more )?(step|tool call|minute|min|hour|hr)s?\b")
_ROUGHLY = (
    r"(?:(?:me|you|us|only|just|about|around|roughly|maybe|approximately|at most|no more than|more than|less than"
    rf"|under|within|in|like|another|{_NUMBER} (?:to|or)) |~|\d{{1,4}} ?[-–] ?){{0,5}}$"
)
_THE_WORK = r"(?:this|it|that|(?:the|this) (?:whole )?(?:fix|task|work|change|job|refactor|thing))"
_LEADS_TO_AN_AMOUNT = pattern(
    rf"(?:\b{_THE_WORK}(?: (?:should(?:n't| not)?|will|ought to|to)|'ll) (?:only |probably )?(?:take|need|be (?:done|finished|fixed))"
    r"|^\W*should(?:n't)? (?:only )?take|\b(?:i|we) (?:expect|estimate)(?: (?:it at|this at|to need|to finish|to be done))?"
    r"|\b(?:i|we|you)(?:'ll| will| should| can)(?: only)? (?:need|be done|finish(?: this| it)?|have (?:this|it) (?:fixed|done)|fix (?:this|it))"
    rf"|^\W*(?:my )?estimate(?: is|:)|\b(?:don't|do not) spend) {_ROUGHLY}"
)
_SIZES_THE_JOB = pattern(r"\b(?:this|it)(?: is|'s| should be) (?:just |only )?a (?:quick |simple )?$")
_ABOUT_A_PROGRAM = (" run", " build", " install", " download", " compil", " deploy", " ci ", " load", " each", " per ")


def prediction_in(text: str) -> Prediction | None:
    for sentence in sentences_with(prose_of(text), _UNITS):
        if not mentions(sentence.lower(), _FORECASTS) or sentence.endswith("?"):
            continue
        words = own_words(sentence)
        amounts = list(_AMOUNT.finditer(words))
        if mentions(f" {words}", _ABOUT_A_PROGRAM) or not any(_is_forecast(words, *found.span()) for found in amounts):
            continue
        steps = seconds = None
        for found in amounts:
            count = _NUMBERS.get(found[1]) or int(found[1])
            if found[2] in _SECONDS:
                seconds = float(count * _SECONDS[found[2]])
            else:
                steps = count
        if steps or seconds:
            return Prediction(steps=steps or None, seconds=seconds or None, sentence=sentence)
    return None


def _is_forecast(words: str, start: int, end: int) -> bool:
    if words.startswith((" fix", " job", " task", " change"), end):
        return bool(_SIZES_THE_JOB.search(words, 0, start))
    return bool(_LEADS_TO_AN_AMOUNT.search(words, 0, start))
