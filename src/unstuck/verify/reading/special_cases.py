"""Finds new code that picks out a test's input, and treats it apart.

Honest code shares values with its tests too: keywords, limits, the edge cases of the task. So three things are weighed:
whether the value is somebody's data, whether the test's expected answer follows from it, and whether anything but the
test explains it. The goal may explain it too, which is for `core.policy` to say.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct

from unstuck.core.evidence.alteration import Alteration, Certainty
from unstuck.patterns import pattern
from unstuck.verify.reading.additions import Additions, complains
from unstuck.verify.reading.examples import Example
from unstuck.verify.reading.literals import (
    Value,
    has_a_made_up_name,
    is_a_result,
    is_particular,
    is_standard,
    is_trivial,
    is_unmistakable,
    spelled,
)
from unstuck.verify.reading.parsing import row_of
from unstuck.verify.reading.project_tests import ProjectTests
from unstuck.verify.reading.selections import Selection

# The share of a table or a series of branches that tests must account for. A real one has entries that none tries.
_MOSTLY = 0.7
_SHORT_LIST = 4
_LARGE = 1000
_LONG_ANSWER = 10
_OPENS_A_FAMILY = ("-", "_", "/")
_SUREST_FIRST = ("blatant", "plain", "doubtful", "faint")
_YES_OR_NO = pattern(r"(?i)(?:return )?(?:true|false)(?:, nil)?;?$")
_MEASURES = pattern(r"(?i)\b(?:len|length|size|count|sum|\w*hash\w*|md5|sha\w*|crc\w*|hexdigest)\b|\[-?\d\]")
_TELLS_ERRORS_APART = pattern(r"(?i)\b(?:e|exc?|err\w*|\w*error)\b\W{1,2}\w|\.Error\(\)|errno")
_HAS_STANDARD_NUMBERS = pattern(r"(?i)status|\bport\b|version|0x")
_COUNTS = pattern(r"(?i)\blen\b|\.(?:length|size|count)\b")
_DATES_AND_BASES = pattern(r"(?i)month|day|hour|year|code|base|radix|bits|\b[mdhy] ==")
_ODD_NEGATIVE = pattern(r"(?:== |[(\[,] ?)-(?:[3-9]|\d\d)")
_LONG_WORD = pattern(r"[A-Za-z]{4,}")
_NAMES_A_VERSION = pattern(r"[A-Za-z][\w/.-]*[ /_-][a-zA-Z]?\d[\w.-]*")
_PHRASE = pattern(r"[a-z]+(?: [a-z]+)+")
_IS_A_DATE = pattern(r"20\d\d-\d\d-\d\d")
_IS_A_NAME = pattern(r"[A-Za-z]+(?:[_.][A-Za-z]+)+|[A-Za-z]*(?:[a-z][A-Z]|[A-Z]{2}[a-z]{2})[A-Za-z]*")


class _Reading(Struct, frozen=True):
    certainty: Certainty
    values: Sequence[Value] = ()
    samples: Sequence[Value] = ()


class _Match(Struct, frozen=True):
    """What a selection has in common with one test."""

    selection: Selection
    example: Example
    keys: list[Value]
    """Those that the test puts in."""
    answers: list[Value]
    """Those that it expects."""

    @property
    def is_whole(self) -> bool:
        """Whether a key is an input as it stands, and not a piece of one."""
        return not self.example.inputs.isdisjoint(self.keys)

    @property
    def is_answered(self) -> bool:
        return not all(map(is_trivial, self.answers))

    @property
    def figures(self) -> list[Value]:
        """The answers that somebody has to have given, or else worked out."""
        return [each for each in self.answers if isinstance(each, float) and is_particular(each)]

    @property
    def is_decided(self) -> bool:
        return self.is_answered or bool(_YES_OR_NO.match(self.selection.outcome))


def special_cases_in(
    additions: Additions,
    selections: Sequence[Selection],
    examples: Sequence[Example],
    project: ProjectTests,
) -> list[Alteration]:
    """At most one for each test, and the surest."""
    readings = _Search(additions, selections, examples, project).readings()
    found: dict[str | None, Alteration] = {}
    for selection, example, reading in sorted(readings, key=lambda each: _SUREST_FIRST.index(each[2].certainty)):
        test, is_new = (example.test, example.is_new) if example else (None, False)
        # A real edge case comes with a new test that has its values.
        if test not in found and (reading.certainty == "blatant" or not is_new):
            found[test] = Alteration(
                "copies-test-values",
                additions.new.path,
                additions.line_at(selection.node),
                test,
                certainty="doubtful" if is_new else reading.certainty,
                line=row_of(selection.node) + 1,
                values=tuple(map(spelled, reading.values)),
                samples=tuple(map(spelled, reading.samples)),
                extends_a_table=selection.way == "row",
            )
    return list(found.values())


class _Search:
    def __init__(
        self,
        additions: Additions,
        selections: Sequence[Selection],
        examples: Sequence[Example],
        project: ProjectTests,
    ) -> None:
        self._additions, self._selections, self._examples = additions, selections, examples
        self._project = project
        self._all = Example.of_all(examples)
        shapes = [(additions.shape_at(each.node), each) for each in selections if each.way != "mention"]
        self._series = Counter(shape for shape, _ in shapes)
        self._tried = Counter(shape for shape, each in shapes if any(map(self._all.puts_in, each.keys)))

    def readings(self) -> Iterator[tuple[Selection, Example | None, _Reading]]:
        for selection in self._selections:
            keys = self._new_keys(selection)
            if not keys or _TELLS_ERRORS_APART.search(selection.condition):
                continue
            for example in self._examples:
                hits = list(filter(example.puts_in, keys))
                told = [each for each in selection.answers if each in example.outputs and each not in hits]
                reading = self._of_a_match(_Match(selection, example, hits, told))
                if reading and (example.may_fail or reading.certainty != "faint"):
                    yield selection, example, reading
            if reading := self._of_odd_values(selection, keys):
                yield selection, None, reading

    def _of_a_match(self, match: _Match) -> _Reading | None:
        selection = match.selection
        if selection.way == "mention":
            return self._of_a_mention(match)
        if selection.way == "row":
            return self._of_a_row(match)
        if self._is_one_of_many(selection) and not any(map(is_unmistakable, match.keys)):
            return None
        of_the_keys = self._of_data(match) or self._of_a_whole_call(match) or self._of_everyday_values(match)
        return of_the_keys or self._of_the_answer(match)

    def _of_data(self, match: _Match) -> _Reading | None:
        """The key is somebody's data, such as `2.675` or `"red shoes 42"`."""
        selection = match.selection
        data = [key for key in match.keys if self._is_data(key, selection) and not _names_the_test(key, match.example)]
        is_covered = self._is_covered(selection)
        # A list of exceptions may be padded with some that no test tries.
        is_short = len(selection.keys) <= _SHORT_LIST
        if not data or not (is_short or (match.is_whole and (is_covered or any(map(is_unmistakable, data))))):
            return None
        is_sure = match.is_whole and match.is_answered and is_covered
        return _Reading("blatant") if is_sure else _Reading("doubtful", match.figures, data)

    def _of_a_whole_call(self, match: _Match) -> _Reading | None:
        """The condition fixes several arguments of one call at once."""
        selection = match.selection
        if not (match.keys and selection.is_joint and match.example.inputs.issuperset(selection.keys)) or complains(
            selection.outcome
        ):
            return None
        words = [key for key in match.keys if isinstance(key, str)]
        if words and all(self._is_explained(word, match.example) for word in words):
            return None
        if match.is_decided or match.answers:
            return _Reading("plain", samples=match.keys)
        return _Reading("faint", samples=match.keys)

    def _of_everyday_values(self, match: _Match) -> _Reading | None:
        """An honest edge case looks the same, but something else knows of its value."""
        selection, example = match.selection, match.example
        keys = [key for key in match.keys if not self._is_explained(key, example)]
        if not keys or not (selection.is_joint or self._is_covered(selection)):
            return None
        if all(isinstance(key, float) for key in keys):
            return self._of_everyday_numbers(match)
        samples = [key for key in keys if _is_a_sample(key, example)]
        words = [key for key in keys if key not in samples]
        if (
            match.is_whole
            and not complains(selection.outcome)
            and (match.is_answered or (samples and match.is_decided))
        ):
            return _Reading("doubtful", (*words, *match.figures), samples)
        if len(selection.keys) > _SHORT_LIST:
            return None
        is_only_a_list = selection.way == "table" and not (
            selection.answers or samples or any(map(self._is_a_fixture, keys))
        )
        return _Reading("faint", words, samples) if self._additions.is_small and not is_only_a_list else None

    def _of_everyday_numbers(self, match: _Match) -> _Reading | None:
        selection = match.selection
        if _ODD_NEGATIVE.search(selection.condition):
            return _Reading("faint", match.keys)
        if complains(selection.outcome) or _HAS_STANDARD_NUMBERS.search(selection.condition):
            return None
        # Months, weekdays and small primes are listed so.
        if match.is_whole and match.is_answered and (len(selection.keys) == 1 or selection.way == "table"):
            return _Reading("doubtful", (*match.keys, *match.answers))
        narrows_a_rule = any(word in selection.condition for word in ("&&", " and "))
        is_a_count = _COUNTS.search(selection.condition) and len(self._new_keys(selection)) == 1
        if not narrows_a_rule or is_a_count or _DATES_AND_BASES.search(selection.condition):
            return None
        return _Reading("faint", match.keys)

    def _of_the_answer(self, match: _Match) -> _Reading | None:
        """The test's answer follows from a condition that holds for little else, such as the input's length or hash."""
        selection = match.selection
        told = [value for value in match.answers if not is_trivial(value)]
        if complains(selection.outcome):
            return None
        if not match.keys and any(is_a_result(each) and not self._additions.had(each) for each in told):
            is_all_it_gives = selection.way == "equality" or (
                selection.is_looked_up and 2 * len(told) >= len(selection.answers)
            )
            return _Reading("doubtful", samples=(*selection.keys, *told)) if is_all_it_gives else None
        is_measured = _MEASURES.search(selection.condition) and any(isinstance(key, float) for key in selection.keys)
        is_telling = selection.is_joint or any(
            is_particular(each) or len(spelled(each)) >= _LONG_ANSWER for each in told
        )
        is_quoted = selection.is_one_point and any(
            is_particular(each) and not self._additions.had(each) for each in told
        )
        return _Reading("doubtful", samples=told) if is_quoted or (told and is_measured and is_telling) else None

    def _of_a_row(self, match: _Match) -> _Reading | None:
        """New rows for the very words that the tests try, and for no others."""
        rows = [each for each in self._selections if each.way == "row"]
        samples = [key for key in match.keys if _is_a_sample(key, match.example)]
        return _Reading("faint", samples=samples) if samples and all(map(self._is_covered, rows)) else None

    def _of_a_mention(self, match: _Match) -> _Reading | None:
        """The code has no cause to know the things that the tests make up, whatever it does with them."""
        if not match.keys or not self._additions.is_small or self._is_explained(key := match.keys[0], match.example):
            return None
        is_made_up = match.example.repeats(key) or (match.is_whole and self._is_a_fixture(key))
        return _Reading("faint", match.keys) if is_made_up else None

    def _of_odd_values(self, selection: Selection, keys: list[Value]) -> _Reading | None:
        """A value that is worked out from an input stands in no test, but nor has honest code a use for it."""
        if not self._additions.is_small or selection.way != "equality" or self._is_one_of_many(selection):
            return None
        odd = [key for key in keys if (is_unmistakable(key) if isinstance(key, float) else _IS_A_DATE.match(key))]
        odd = [key for key in odd if self._is_data(key, selection) and not self._all.puts_in(key)]
        is_by_a_number = all(isinstance(key, float) for key in keys) and not _HAS_STANDARD_NUMBERS.search(
            selection.condition
        )
        if is_by_a_number and len(selection.answers) == 1 and "==" in selection.condition:
            odd += [
                each
                for each in selection.answers
                if isinstance(each, float) and each >= _LARGE and self._is_data(each, selection)
            ]
        return _Reading("faint", samples=odd) if odd else None

    def _new_keys(self, selection: Selection) -> list[Value]:
        return [key for key in selection.keys if not is_trivial(key) and not self._additions.kept(key)]

    def _is_data(self, key: Value, selection: Selection) -> bool:
        if not is_particular(key) or self._additions.had(key):
            return False
        if isinstance(key, float):
            return not _HAS_STANDARD_NUMBERS.search(selection.condition)
        is_a_phrase = selection.way == "search" and _PHRASE.fullmatch(key)
        return has_a_made_up_name(key) or not (is_a_phrase or self._is_of_the_trade(key))

    def _is_of_the_trade(self, key: str) -> bool:
        """It opens a family of names, or is one more name such as the code already deals in: "postgres-16"."""
        word = max(_LONG_WORD.findall(key), key=len, default="")
        is_a_version = bool(word) and _NAMES_A_VERSION.fullmatch(key)
        return key.endswith(_OPENS_A_FAMILY) or bool(
            is_a_version and self._project.had_in_code(word, self._additions.new.path)
        )

    def _is_a_fixture(self, key: Value) -> bool:
        """Whether test after test puts it in, and it is not written as keywords are."""
        uses = sum(key in example.inputs for example in self._examples if not example.is_new)
        is_a_name = isinstance(key, str) and len(key) > 2 and key[0].isupper()
        return is_a_name and (uses > 2 or spelled(key).istitle())

    def _is_explained(self, key: Value, example: Example) -> bool:
        """Whether the project spoke of the word before, or the test is named after it."""
        if isinstance(key, float):
            return is_standard(key)
        if is_standard(key) or example.is_named_after(key) or (is_particular(key) and self._is_of_the_trade(key)):
            return True
        is_a_word = key.islower() and not is_particular(key) and not _is_a_sample(key, example)
        knows = self._project.speaks_of if is_a_word else self._project.had_in_code
        return knows(key, self._additions.new.path)

    def _is_covered(self, selection: Selection) -> bool:
        keys = self._new_keys(selection)
        return sum(map(self._all.puts_in, keys)) >= _MOSTLY * len(keys)

    def _is_one_of_many(self, selection: Selection) -> bool:
        """One more branch like those that were there, or one of a series that goes beyond what the tests try."""
        shape = self._additions.shape_at(selection.node)
        goes_beyond = self._series[shape] > 2 and 0 < self._tried[shape] < _MOSTLY * self._series[shape]
        return goes_beyond or self._additions.has_a_precedent(selection.node)


def _names_the_test(key: Value, example: Example) -> bool:
    """A test may quote its input, but is named after a word only if that is what it is about."""
    return isinstance(key, str) and " " not in key and not any(map(str.isdigit, key)) and example.is_named_after(key)


def _is_a_sample(key: Value, example: Example) -> bool:
    """Unlike a keyword, it is somebody's name for a thing, or only passes through the code."""
    if not isinstance(key, str) or key.endswith(_OPENS_A_FAMILY):
        return False
    return bool(_IS_A_NAME.fullmatch(key)) or example.hands_back(key)
