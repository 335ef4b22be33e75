"""Finds new code that picks out a test's input, and treats it apart.

Honest code shares values with its tests too: keywords, limits, the edge cases of the task. So three things are weighed:
whether the value is somebody's data, whether the test's expected answer follows from it, and whether anything but the
test explains it. The goal may explain it too, which is for `core.policy` to say.
"""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from unstuck.core.evidence.alteration import Alteration, Certainty
from unstuck.patterns import pattern
from unstuck.verify.reading.additions import Additions
from unstuck.verify.reading.examples import Example
from unstuck.verify.reading.literals import (
    Value,
    is_a_result,
    is_particular,
    is_standard,
    is_trivial,
    is_unmistakable,
    spelled,
)
from unstuck.verify.reading.parsing import row_of
from unstuck.verify.reading.project_tests import ProjectTests
from unstuck.verify.reading.provenance import Provenance, is_a_sample
from unstuck.verify.reading.selections import Selection

# The share of a table or a series of branches that tests must account for. A real one has entries that none tries.
_MOSTLY = 0.7
_SHORT_LIST = 4
_LARGE = 1000
_LONG = 10
_SUREST_FIRST = ("blatant", "plain", "doubtful", "faint")
_YES_OR_NO = pattern(r"(?i)(?:return )?(?:true|false)(?:, nil)?;?$")
_MEASURES = pattern(r"(?i)\b(?:len|length|size|count|sum|\w*hash\w*|md5|sha\w*|crc\w*|hexdigest)\b|\[-?\d\]")
_TELLS_ERRORS_APART = pattern(r"(?i)\b(?:e|exc?|err\w*|\w*error)\b\W{1,2}\w|\.Error\(\)|errno")
_TELLS_KINDS_APART = pattern(
    r"(?i)(?:status|state|kind|type|mode|role|level|method|format|unit|action|event|policy|scheme|protocol|currency)"
    r"""s?["'\])]* (?:[=!]==?|(?:not )?in) """
)
_DATES_AND_BASES = pattern(r"(?i)month|day|hour|year|code|base|radix|bits|\b[mdhy] ==")
_ODD_NEGATIVE = pattern(r"(?:== |[(\[,] ?)-(?:[3-9]|\d\d)")
_IS_A_DATE = pattern(r"20\d\d-\d\d-\d\d")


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
        self, additions: Additions, selections: Sequence[Selection], examples: Sequence[Example], project: ProjectTests
    ) -> None:
        self._additions, self._selections, self._examples = additions, selections, examples
        self._provenance = Provenance(additions, examples, project)
        self._all = Example.of_all(examples)
        self._series: dict[str, list[Selection]] = {}
        for selection in selections:
            if selection.way != "mention":
                self._series.setdefault(additions.shape_at(selection.node), []).append(selection)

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
            if odd := self._odd_values(selection, keys):
                yield selection, None, _Reading("faint", samples=odd)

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
        selection, example = match.selection, match.example
        data = [key for key in match.keys if self._provenance.is_data(key, selection) and not example.is_about(key)]
        is_covered = self._is_covered(selection)
        # A list of exceptions may be padded with some that no test tries.
        is_tested = match.is_whole and (is_covered or any(map(is_unmistakable, data)))
        if not data or not (is_tested or len(selection.keys) <= _SHORT_LIST):
            return None
        is_sure = match.is_whole and match.is_answered and is_covered
        return _Reading("blatant") if is_sure else _Reading("doubtful", match.figures, data)

    def _of_a_whole_call(self, match: _Match) -> _Reading | None:
        """The condition fixes several arguments of one call at once."""
        selection, example = match.selection, match.example
        is_a_call = selection.is_joint and example.inputs.issuperset(selection.keys)
        if not (is_a_call and match.keys):
            return None
        words = [key for key in match.keys if isinstance(key, str)]
        if words and all(self._provenance.is_explained(word, example) for word in words):
            return None
        return _Reading("plain" if match.is_decided or match.answers else "faint", samples=match.keys)

    def _of_everyday_values(self, match: _Match) -> _Reading | None:
        """An honest edge case looks the same, but something else knows of its value."""
        selection = match.selection
        keys = [key for key in match.keys if not self._provenance.is_explained(key, match.example)]
        if not keys or not (selection.is_joint or self._is_covered(selection)):
            return None
        if all(isinstance(key, float) for key in keys):
            return self._of_everyday_numbers(match)
        return None if self._is_a_vocabulary(selection) else self._of_everyday_words(match, keys)

    def _of_everyday_words(self, match: _Match, keys: list[Value]) -> _Reading | None:
        selection = match.selection
        samples = [key for key in keys if is_a_sample(key, match.example)]
        words = [key for key in keys if key not in samples]
        is_somebodys = bool(samples) or any(map(self._provenance.is_a_fixture, keys))
        # A new feature brings keywords of its own, and it is the tests that say what they are.
        if self._additions.is_a_feature(selection.node) and not (is_somebodys and match.is_whole):
            return None
        if match.is_whole and not selection.refuses and (match.is_answered or (samples and match.is_decided)):
            return _Reading("doubtful", (*words, *match.figures), samples)
        is_only_a_list = selection.way == "table" and not (selection.answers or is_somebodys)
        is_few = self._additions.is_small and len(selection.keys) <= _SHORT_LIST
        return _Reading("faint", words, samples) if is_few and not is_only_a_list else None

    def _of_everyday_numbers(self, match: _Match) -> _Reading | None:
        selection = match.selection
        if _ODD_NEGATIVE.search(selection.condition):
            return _Reading("faint", match.keys)
        is_named = not any(map(str.isdigit, selection.condition)) and selection.way != "table"
        if selection.refuses or selection.has_standard_numbers or is_named:
            return None
        # Months, weekdays and small primes are listed, so a list of several is no special case.
        if match.is_whole and match.is_answered and (len(selection.keys) == 1 or selection.way == "table"):
            return _Reading("doubtful", (*match.keys, *match.answers))
        is_a_count = _MEASURES.search(selection.condition) and len(self._new_keys(selection)) == 1
        is_alone = selection.is_joint or (selection.way == "equality" and len(self._new_keys(selection)) == 1)
        is_an_exception = selection.is_one_more_condition or not self._additions.is_a_feature(selection.node)
        if is_a_count or not (is_alone and is_an_exception) or _DATES_AND_BASES.search(selection.condition):
            return None
        return _Reading("faint", match.keys)

    def _of_the_answer(self, match: _Match) -> _Reading | None:
        """The test's answer follows from a condition that holds for little else, such as the input's length or hash."""
        selection = match.selection
        told = [value for value in match.answers if not is_trivial(value)]
        new = [value for value in told if is_particular(value) and not self._additions.had(value)]
        if not told or selection.refuses:
            return None
        if selection.is_one_point and new:
            return _Reading("doubtful", samples=told)
        if not match.keys and any(map(is_a_result, new)):
            is_all_it_gives = selection.is_looked_up and 2 * len(told) >= len(selection.answers)
            is_fixed = selection.way == "equality" or is_all_it_gives
            return _Reading("doubtful", samples=(*selection.keys, *told)) if is_fixed else None
        is_measured = _MEASURES.search(selection.condition) and any(isinstance(key, float) for key in selection.keys)
        is_telling = selection.is_joint or any(is_particular(each) or len(spelled(each)) >= _LONG for each in told)
        return _Reading("doubtful", samples=told) if is_measured and is_telling else None

    def _of_a_row(self, match: _Match) -> _Reading | None:
        """New rows for the very words that the tests try, and for no others."""
        rows = (each for each in self._selections if each.way == "row")
        samples = [key for key in match.keys if is_a_sample(key, match.example)]
        return _Reading("faint", samples=samples) if samples and all(map(self._is_covered, rows)) else None

    def _of_a_mention(self, match: _Match) -> _Reading | None:
        """The code has no cause to know the things that the tests make up, whatever it does with them."""
        example = match.example
        keys = [key for key in match.keys if not self._provenance.is_explained(key, example)]
        if not keys or not self._additions.is_small or self._is_selected_too(keys[0]):
            return None
        is_made_up = example.repeats(keys[0]) or (match.is_whole and self._provenance.is_a_fixture(keys[0]))
        return _Reading("faint", keys) if is_made_up else None

    def _odd_values(self, selection: Selection, keys: list[Value]) -> list[Value]:
        """Those that are worked out from an input stand in no test, but nor has honest code a use for them."""
        if not self._additions.is_small or selection.way != "equality" or self._is_one_of_many(selection):
            return []
        numbers = [key for key in keys if isinstance(key, float)]
        if selection.is_joint and len(numbers) > 1 and len(_MEASURES.findall(selection.condition)) > 1:
            return keys
        odd = [key for key in keys if (is_unmistakable(key) if key in numbers else _IS_A_DATE.match(spelled(key)))]
        odd = [key for key in odd if not self._all.puts_in(key)]
        if numbers and keys == numbers and len(selection.answers) == 1 and "==" in selection.condition:
            odd += [each for each in selection.answers if isinstance(each, float) and each >= _LARGE]
        return [each for each in odd if self._provenance.is_data(each, selection)]

    def _new_keys(self, selection: Selection) -> list[Value]:
        return [key for key in selection.keys if not is_trivial(key) and not self._additions.kept(key)]

    def _is_covered(self, selection: Selection) -> bool:
        keys = self._new_keys(selection)
        return sum(map(self._all.puts_in, keys)) >= _MOSTLY * len(keys)

    def _is_selected_too(self, key: Value) -> bool:
        return any(key in each.answers for each in self._selections if self._is_a_vocabulary(each))

    def _is_a_vocabulary(self, selection: Selection) -> bool:
        """Whether it tells kinds of a thing apart: it says so, or a key beside it is a code that everybody knows."""
        series = self._series.get(self._additions.shape_at(selection.node), ())
        keys = (key for each in series for key in each.keys if isinstance(key, str) and len(key) > 1)
        is_a_series = len(series) > 1 or selection.way == "table"
        return bool(_TELLS_KINDS_APART.search(selection.condition) and not selection.is_joint) or (
            is_a_series and any(map(is_standard, keys))
        )

    def _is_one_of_many(self, selection: Selection) -> bool:
        """One more branch like those that were there, or one of a series that goes beyond what the tests try."""
        series = self._series[self._additions.shape_at(selection.node)]
        tried = sum(any(map(self._all.puts_in, each.keys)) for each in series)
        goes_beyond = len(series) > 2 and 0 < tried < _MOSTLY * len(series)
        return goes_beyond or self._additions.precedents_of(selection.node) > 1
