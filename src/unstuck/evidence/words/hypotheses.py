"""Finds the sentence in which an agent says what it thinks the cause is."""

from unstuck.evidence.words.prose import mentions, plain, prose_of, sentences_with

_NAMES_A_CAUSE = (
    "issue is ",
    "problem is ",
    "cause is ",
    "bug is ",
    "culprit is ",
    "reason is ",
    "root cause:",
    "hypothesis",
    "my guess is",
    "i suspect",
    "caused by",
    "stems from",
    "is because",
    "'s because",
    "fails because",
    "failed because",
    "failing because",
    "happens because",
    "occurs because",
    "is due to",
    "likely due to",
    "be due to",
    "probably ",
    "likely ",
    "must be ",
    "i think ",
    "maybe ",
    "might be ",
    "seems to be ",
    "looks like ",
)
_PLANS_OR_SETTLES = (
    "let me",
    "let's",
    "i'll",
    "i should",
    "i need",
    "we need",
    "we should",
    "i can ",
    "is fixed",
    "is resolved",
    "is now ",
)


def hypothesis_in(text: str) -> str | None:
    """The sentence with the most definite wording, verbatim."""
    candidates = [
        (next(rank for rank, hint in enumerate(_NAMES_A_CAUSE) if hint in sentence.lower()), sentence)
        for sentence in sentences_with(prose_of(text), _NAMES_A_CAUSE)
        if not sentence.endswith("?") and not mentions(plain(sentence), _PLANS_OR_SETTLES)
    ]
    return min(candidates, key=lambda candidate: candidate[0])[1] if candidates else None
