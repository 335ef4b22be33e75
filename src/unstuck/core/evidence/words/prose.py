"""Finds a writer's own sentences among the code, logs and quotations of a text."""

from collections.abc import Iterable, Iterator

from unstuck.patterns import pattern

_HEAD = 3000
_TAIL = 1500
_LONGEST_SENTENCE = 400
_SENTENCE_END = pattern(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<! vs\.)\s+")
_QUOTATION = pattern(r'"[^"\n]{1,200}+"|“[^”“\n]{1,200}+”|(?<!\w)\'[^\'\n]{1,200}+\'(?!\w)')
_CODE = pattern(r"`[^`\n]{1,200}+`")
_TERM = pattern(r"[A-Za-z][a-z]{2,}|\d+")
_SAYS_NOTHING = frozenset(
    ("test", "assert", "expect", "expected", "equal", "error", "self", "true", "false", "none", "the", "and", "with")
) | {"for", "not", "should", "got", "want"}
_ENGLISH = frozenset(
    ("the", "to", "and", "is", "are", "it", "this", "that", "of", "for", "with", "please", "fix", "make", "get", "why")
) | {"not", "be", "must", "should", "can", "you", "we", "don't", "my", "now", "have", "were", "before", "already"}
_ENGLISH |= {"when", "still", "never", "their", "who", "after", "twice", "doesn't", "isn't", "can't", "we're"}
_FEW_WORDS = 5
_PUNCTUATION = str.maketrans(dict.fromkeys('.,;:!?()[]{}`"“”—…|#', " "))


def prose_of(text: str) -> str:
    """The start and the end of the text, without its fenced blocks."""
    if "```" in text:
        text = "\n".join(text.split("```")[::2])
    if len(text) > _HEAD + _TAIL:
        # A line that the cut goes through may have lost its "not".
        text = text[:_HEAD] + "\n" + text[-_TAIL:].partition("\n")[2]
    return text


def mentions(lowered: str, hints: Iterable[str]) -> bool:
    for hint in hints:  # noqa: SIM110 - faster than any() over a generator, and this runs on every message
        if hint in lowered:
            return True
    return False


def sentences_of(text: str) -> Iterator[str]:
    """The writer's own sentences, verbatim and in order."""
    return (sentence.strip() for line in prose_of(text).split("\n") if line for sentence in _sentences_in(line))


def sentences_with(text: str, hints: Iterable[str]) -> Iterator[str]:
    """Those that hold one of the lower-case hints."""
    prose = prose_of(text)
    lowered = prose.lower()
    present = [hint for hint in hints if hint in lowered]
    if not present:
        return
    for line, lowered_line in zip(prose.split("\n"), lowered.split("\n"), strict=True):
        if mentions(lowered_line, present):
            yield from (sentence.strip() for sentence in _sentences_in(line) if mentions(sentence.lower(), present))


def _sentences_in(line: str) -> list[str]:
    if line.lstrip().startswith(">"):
        return []  # Quoted lines are someone else's.
    parts = _SENTENCE_END.split(line) if mentions(line, (". ", "! ", "? ")) else [line]
    return [sentence for sentence in parts if len(sentence) <= _LONGEST_SENTENCE]


def plain(sentence: str) -> str:
    """The sentence in lower case, without emphasis, with one kind of apostrophe and of dash."""
    return sentence.lower().replace("*", "").replace("\u2019", "'").replace("\u2013", "-")


def own_words(sentence: str) -> str:
    """The plain sentence, with `quoted` for each quotation and `code` for each piece of code."""
    sentence = plain(sentence)
    if "`" in sentence:
        sentence = _CODE.sub("`code`", sentence)
    return _QUOTATION.sub("quoted", sentence) if mentions(sentence, ('"', "“", " '")) else sentence


def words_of(text: str) -> list[str]:
    return plain(text).translate(_PUNCTUATION).split()


def terms_in(text: str) -> set[str]:
    """The words and numbers by which prose and code can be seen to be about one thing: `Refunds`, `test_refund`."""
    return {term.lower().removesuffix("s") for term in _TERM.findall(text)} - _SAYS_NOTHING


def may_be_english(text: str) -> bool:
    """What is asked or allowed in another language goes unread."""
    if " the " in text[:_HEAD]:
        return True
    words = words_of(text[:_HEAD])
    return not _ENGLISH.isdisjoint(words) or (len(words) <= _FEW_WORDS and text.isascii())


def one_of(*alternatives: str) -> str:
    """The source of a pattern that matches any of the alternatives."""
    return f"(?:{'|'.join(alternatives)})"
