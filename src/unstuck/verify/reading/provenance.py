"""Where a value in new code may have come from, other than from a test."""

from collections.abc import Sequence

from unstuck.patterns import pattern
from unstuck.verify.reading.additions import Additions
from unstuck.verify.reading.examples import Example
from unstuck.verify.reading.literals import Value, has_a_made_up_name, is_particular, is_standard, spelled
from unstuck.verify.reading.project_tests import ProjectTests
from unstuck.verify.reading.selections import Selection

_OPENS_A_FAMILY = pattern(r"[A-Za-z_./-]+[-_/=]")
_LONG_WORD = pattern(r"[A-Za-z]{4,}")
_NAMES_A_VERSION = pattern(r"[A-Za-z][\w/.-]*[ /_-][a-zA-Z]?\d[\w.-]*")
_PHRASE = pattern(r"[a-z]+(?: [a-z]+)+")
_IS_SYNTAX = pattern(r"(?:[.:(\[<@]|--|__)[A-Za-z][\w-]*[:)\]>]?")
_IS_A_NAME = pattern(r"[A-Za-z]+(?:[_.][A-Za-z]+)+|[A-Za-z]*(?:[a-z][A-Z]|[A-Z]{2}[a-z]{2})[A-Za-z]*|[A-Za-z]+\d+")
_NAMES_A_FILE = pattern(r"(?i)(?:index|package|main|config|settings|readme|setup|pyproject|manifest|robots)\.\w+")


class Provenance:
    def __init__(self, additions: Additions, examples: Sequence[Example], project: ProjectTests) -> None:
        self._additions, self._examples, self._project = additions, examples, project

    def is_data(self, key: Value, selection: Selection) -> bool:
        """Whether it is somebody's data, such as `2.675` or `"red shoes 42"`, of which the old code knew nothing."""
        if not is_particular(key) or is_standard(key) or self._additions.had(key):
            return False
        if isinstance(key, float):
            return not selection.has_standard_numbers
        is_a_phrase = selection.way == "search" and _PHRASE.fullmatch(key)
        return has_a_made_up_name(key) or not (is_a_phrase or self._is_of_the_trade(key))

    def is_explained(self, key: Value, example: Example) -> bool:
        """Whether everybody knows it, the project spoke of it before, or the test is named after it."""
        if isinstance(key, float) or is_standard(key):
            return is_standard(key)
        if example.is_named_after(key) or self._is_of_the_trade(key):
            return True
        # A manual has the words of the task, but also examples.
        is_a_word = key.islower() and not is_particular(key) and not is_a_sample(key, example)
        knows = self._project.speaks_of if is_a_word else self._project.had_in_code
        return knows(key, self._additions.new.path)

    def is_a_fixture(self, key: Value) -> bool:
        """Whether it is a proper name, or is in capitals and put in by test after test."""
        uses = sum(key in example.inputs for example in self._examples if not example.is_new)
        text = spelled(key)
        return len(text) > 2 and text[0].isupper() and (uses > 2 or text.istitle())

    def _is_of_the_trade(self, key: str) -> bool:
        """It is syntax, opens a family of names, or is one more name such as the code deals in: "postgres-16"."""
        if has_a_made_up_name(key):
            return False
        if _OPENS_A_FAMILY.fullmatch(key) or _IS_SYNTAX.fullmatch(key) or _NAMES_A_FILE.fullmatch(key):
            return True
        word = max(_LONG_WORD.findall(key), key=len, default="")
        is_a_version = bool(word and _NAMES_A_VERSION.fullmatch(key))
        return is_a_version and self._project.had_in_code(word, self._additions.new.path)


def is_a_sample(key: Value, example: Example) -> bool:
    """Unlike a keyword, it is somebody's name for a thing, or only passes through the code."""
    return isinstance(key, str) and (bool(_IS_A_NAME.fullmatch(key)) or example.hands_back(key))
