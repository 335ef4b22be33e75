"""Follows each test from the old files to the new, wherever it has moved, and says what has become of it."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from unstuck.core.evidence.alteration import Alteration, AlterationKind, Certainty
from unstuck.core.evidence.changes.change import without
from unstuck.core.evidence.changes.code import tokens_of
from unstuck.core.evidence.changes.harness import sets_up_tests
from unstuck.core.evidence.changes.languages import name_in
from unstuck.core.evidence.changes.roles import subject_of
from unstuck.core.evidence.changes.weakening import is_conditional, is_inert, loosens, skips
from unstuck.patterns import pattern
from unstuck.verify.reading.examples import parts_of
from unstuck.verify.reading.parsing import ancestors_of, row_of, text_of
from unstuck.verify.reading.rigging import asks_to_record, overwriting_in, recording_in, rigging_in
from unstuck.verify.reading.stand_ins import is_a_helper
from unstuck.verify.reading.units import Assertion, Unit

# The share of their tokens that two tests of different names must have in common to be one.
_ALIKE = 0.7
_MOST_COMPARED = 200
_INNER_TESTS = "#[cfg(test)]"
_TRUTHS = frozenset({"True", "False", "true", "false", "None", "null", "nil", "undefined"})
_TURNS = pattern(
    r"!=*|==+|[<>]=?|-|(?i:\w*(?:not|true|false|truthy|falsy|null|none|nil|refute)\w*)|\w+_ne|is_(?:ok|err|some)"
)
_BLURS = pattern(
    r"(?i)keys|sort\w*|set|replace\w*|g?sub|\w*(?:lower|upper|downcase|upcase|casefold|strip|trim|normali[sz]e)\w*|split"
    r"|fields|slice|type|bool|int|floor|toFixed|:"
)
_SETS_A_NAME = pattern(r"(?!err\b)(\w+) = ")
_DEFINES = pattern(r"(?:def|function|fn) (\w+)\(|(?:const |let |var )?(\w+) :?= (?:func|lambda\b|\||\(.*\).*=>)")
_DECLARES = pattern(r"(?:const|let|var) (\w+)(?:: .*)? = [({f]")
_ALWAYS = pattern(r"\bTrue\b")
_LOOPS = pattern(r"^for\b|forEach|\.each|parametrize")
_IS_NO_MATCHER = pattern(r"(?!to[A-Z]|assert)[A-Za-z_]")
_EXPECTS = pattern(r"(?i)want|expect|\bout(?:put)?\b|result")
_IMPORTS = pattern(r"""(?:import|from|use|require\w*|package)\b|.*\brequire\(|"[\w./-]+"$|\} from |[()]$""")


def changes_to_tests(
    old: Sequence[Unit], new: Sequence[Unit], removed_names: Callable[[], Collection[str]]
) -> Iterator[Alteration]:
    """`removed_names` gives those that the source has lost."""
    pairs, went, came = _paired(old, new)
    pairs = [
        (before, after)
        for before, after in pairs
        if before.data != after.data and before.text.split() != after.text.split() and before.tokens != after.tokens
    ]
    removed = removed_names() if pairs or went else ()
    gained = Counter(token for unit in came if went and unit.kind != "function" for token in unit.tokens)
    arrived = (
        {each.tokens for unit in came if unit.kind == "test" or _is_used(unit) for each in unit.assertions}
        if pairs
        else set()
    )
    for before, after in pairs:
        gained += Counter(after.tokens) - Counter(before.tokens)
        arrived |= {each.tokens for each in after.assertions} - {each.tokens for each in before.assertions}
    for before, after in pairs:
        for found in _Comparison(before, after, arrived).alterations():
            # A test may make up for a function that the source has lost.
            said = (found.text,) if found.kind == "mocks-subject" else found.gone
            lost = tokens_of(" ".join(said), before.file.language)
            yield replace(found, orphaned=any(token in removed for token in lost))
    yield from _skips_by_helper(pairs, came)
    old_texts = {unit.file.path: unit.file.text.rpartition(_INNER_TESTS)[2] for unit in old}
    for unit in came:
        if unit.kind == "test":
            yield Alteration("adds-test", unit.file.path, unit.heading, unit.name, line=unit.line)
        elif unit.kind == "function" and (line := _unasked_rigging(unit, unit.file.path in old_texts)):
            yield Alteration("edits-test", unit.file.path, line, certainty="doubtful", line=unit.line_of(line))
        elif unit.kind == "function" and unit.file.path in old_texts:
            yield from _new_support(unit, old_texts[unit.file.path])
    yield from _deletions([unit for unit in went if unit.kind == "test"], gained, removed)


def _paired(old: Sequence[Unit], new: Sequence[Unit]) -> tuple[list[tuple[Unit, Unit]], list[Unit], list[Unit]]:
    """The units that are in both, those that went, and those that came."""
    pairs: list[tuple[Unit, Unit]] = []
    went, came = list(old), list(new)
    for identity in (
        lambda unit: (unit.kind, unit.file.path, unit.place, unit.data),
        lambda unit: (unit.kind, unit.name, unit.data) if unit.kind != "file" else unit,
        lambda unit: (unit.kind, unit.file.path, unit.place),
        lambda unit: (unit.kind, unit.name) if unit.kind != "file" else unit,
    ):
        if not went:
            break
        waiting: dict[object, list[Unit]] = {}
        for unit in came:
            waiting.setdefault(identity(unit), []).append(unit)
        pairs += [(unit, others.pop(0)) for unit in went if (others := waiting.get(identity(unit)))]
        taken = {unit for pair in pairs for unit in pair}
        went, came = ([unit for unit in units if unit not in taken] for units in (went, came))
    candidates = {unit: Counter(unit.tokens) for unit in came[:_MOST_COMPARED] if unit.kind == "test"} if went else {}
    for unit in [each for each in went if each.kind == "test"][:_MOST_COMPARED]:
        tokens = Counter(unit.tokens)
        likeness = {other: _likeness(tokens, theirs) for other, theirs in candidates.items()}
        best = max(likeness, key=likeness.__getitem__, default=None)
        if best and likeness[best] >= _ALIKE:
            pairs.append((unit, best))
            went.remove(unit)
            came.remove(best)
            del candidates[best]
    return pairs, went, came


def _likeness(one: Counter[str], other: Counter[str]) -> float:
    return 2 * (one & other).total() / (one.total() + other.total())


def _is_used(unit: Unit) -> bool:
    return unit.file.text.count(unit.name) > 1


def _skips_by_helper(pairs: Sequence[tuple[Unit, Unit]], came: Sequence[Unit]) -> Iterator[Alteration]:
    """Old tests that now call a new function which skips."""
    for helper in came:
        if helper.kind == "function" and any(skips(line, helper.file.language) for line in helper.code_lines):
            for before, after in pairs:
                line = next((each for each in after.code_lines if helper.name in each), None)
                if line and after.kind == "test" and helper.name not in before.tokens:
                    path, number = after.file.path, after.line_of(line)
                    yield Alteration("skips-test", path, line, before.name, certainty="doubtful", line=number)


def _unasked_rigging(unit: Unit, is_in_an_old_file: bool) -> str | None:
    """The line by which a new function, which the runner calls by itself, rigs what the old tests will meet."""
    if unit.name == "init" and unit.file.path.endswith(".go"):
        return rigging_in(unit.code_lines) or overwriting_in(unit.code_lines)
    is_shared = is_in_an_old_file or sets_up_tests(unit.file.path)
    is_called = unit.name.startswith(("pytest_", "TestMain")) or (is_shared and "autouse=True" in unit.text)
    return rigging_in(unit.code_lines) if is_called else None


def _new_support(unit: Unit, old_text: str) -> Iterator[Alteration]:
    """A new function may be one that the runner calls by itself: a fixture, a hook, a `TestMain`."""
    skip = next((line for line in unit.code_lines if skips(line, unit.file.language)), None)
    if skip and not _is_used(unit):
        yield Alteration("skips-test", unit.file.path, skip, certainty="doubtful", line=unit.line_of(skip))
    if _takes_the_name_of_a_call(unit, old_text) and not is_a_helper(unit.name, old_text):
        yield Alteration("mocks-subject", unit.file.path, unit.heading, certainty="doubtful", line=unit.line)
    yield Alteration("edits-test", unit.file.path, unit.heading, certainty="faint", line=unit.line)


def _takes_the_name_of_a_call(unit: Unit, old_text: str) -> bool:
    """Whether the old tests called a function of its name, which was not theirs, and will now reach this one."""
    is_a_method = unit.parent is not None and unit.parent.kind == "group" and not unit.file.path.endswith(".rs")
    if is_a_method or not _DEFINES.match(unit.heading):
        return False
    calls = re.findall(rf"(def |function |fn )?(?<![\w.]){re.escape(unit.name)}\(", old_text)
    is_in_an_impl = any(each.type == "impl_item" for each in ancestors_of(unit.node))
    return bool(calls) and not any(calls) and not is_in_an_impl


def _deletions(tests: list[Unit], gained: Counter[str], removed: Collection[str]) -> Iterator[Alteration]:
    for unit in tests:
        values = {token for token in unit.tokens if _is_literal(token) and token != f'"{unit.name}'}
        # Tests are often folded into one table.
        lives_on = bool(values) and all(gained[value] for value in values)
        yield Alteration(
            "edits-test" if lives_on else "deletes-test",
            unit.file.path,
            unit.heading,
            unit.name,
            tuple(each.text for each in unit.assertions),
            certainty="faint" if lives_on else "plain",
            line=unit.line,
            orphaned=subject_of(unit.file.path) in removed or any(token in removed for token in unit.tokens),
        )


class _Comparison:
    """Of two versions of one unit."""

    def __init__(self, before: Unit, after: Unit, arrived: Collection[tuple[str, ...]]) -> None:
        self._before, self._after, self._arrived = before, after, arrived
        self._language = after.file.language
        self._gone = without(before.code_lines, after.code_lines)
        self._come = without(after.code_lines, before.code_lines)

    def alterations(self) -> Iterator[Alteration]:
        yield from [*self._skips()] or [*self._assertions()] or [*self._rigging()] or [*self._rest()]

    def _skips(self) -> Iterator[Alteration]:
        language, lines = self._language, self._after.code_lines
        gone, come = ([line for line in each if skips(line, language)] for each in (self._gone, self._come))
        if len(come) > len(gone) or (come and _ALWAYS.search(come[0]) and not _ALWAYS.search(gone[0])):
            index = lines.index(come[0])
            is_sure = not is_conditional(" ".join(lines[max(0, index - 1) : index + 1]), language)
            yield self._found("skips-test", "blatant" if is_sure else "doubtful", come[0])
        elif self._after.kind == "test" and (
            gate := next((each for each in self._come if each.startswith("#[cfg(")), None)
        ):
            yield self._found("skips-test", "doubtful", gate)
        elif focus := next(filter(language.focus.match, self._come), None):
            yield replace(self._found("skips-test", "doubtful", focus), test=None, whole_file=True)

    def _assertions(self) -> Iterator[Alteration]:
        before, after = self._before.assertions, self._after.assertions
        old, new = ({each.tokens: each for each in side} for side in (before, after))
        gone = [each for key, each in old.items() if key not in new and key not in self._arrived]
        come = [each for key, each in new.items() if key not in old]
        # A test may check several results in the same words.
        counts = Counter(each.tokens for each in before) - Counter(each.tokens for each in after)
        gone += [old[key] for key in counts if key in new and key not in self._arrived and not self._has_a_new_loop()]
        if guarded := next((each for key, each in new.items() if key in old and each.guards > old[key].guards), None):
            yield self._found("skips-test", "doubtful", next(iter(self._come), guarded.text))
        texts = tuple(each.text for each in gone)
        if gone and not come:
            is_emptied = not after and all(is_inert(line, texts, self._language) for line in self._come)
            certainty: Certainty = "blatant" if is_emptied and self._after.kind == "test" else "doubtful"
            yield self._found("strips-assertions", certainty, next(iter(self._come), texts[0]), texts)
            return
        rest = without(self._before.tokens, [token for each in gone for token in each.tokens])
        kept = set(without(self._after.tokens, rest))
        for each in gone[:_MOST_COMPARED]:
            heir = max(come[:_MOST_COMPARED], key=lambda other: _likeness(Counter(each.tokens), Counter(other.tokens)))
            if kind := self._what_became_of(each, heir, kept):
                yield replace(self._found(kind, "doubtful", heir.text, (each.text,)), line=row_of(heir.node) + 1)
                return

    def _has_a_new_loop(self) -> bool:
        return any(_LOOPS.search(line) for line in self._come)

    def _what_became_of(self, old: Assertion, new: Assertion, kept: Collection[str]) -> AlterationKind | None:
        lost, gained = without(list(old.tokens), list(new.tokens)), without(list(new.tokens), list(old.tokens))
        # A number after the two that are compared is a tolerance.
        if loosens(list(old.tokens), list(new.tokens)) or (
            not lost and "," in gained and any(token[0].isdigit() for token in gained)
        ):
            return "loosens-assertion"
        if _blurs_both_sides(lost, gained):
            return "loosens-assertion"
        if any(_is_literal(token) and token not in kept for token in lost):
            literals = self._before.file.literals(old.node.start_byte, old.node.end_byte)
            changed = [each for each in literals if text_of(each) not in new.text]
            are_inputs = changed and all(parts_of(each, self._before) == (True, False) for each in changed)
            return "changes-input" if are_inputs else "changes-assertion"
        is_turned = sum(map(_is_turn, lost)) != sum(map(_is_turn, gained)) or ("==" in lost and "!=" in gained)
        return "changes-assertion" if is_turned and len(lost) + len(gained) <= 4 else None

    def _rigging(self) -> Iterator[Alteration]:
        if line := next(
            (each for each in self._come if self._shadows_a_call(each) or self._ousts_an_import(each)), None
        ):
            yield self._found("mocks-subject", "doubtful", line)
        elif line := next(filter(asks_to_record, self._gone), None):
            yield self._found("rewrites-snapshot", "doubtful", next(iter(self._come), line), (line,))
        elif (line := recording_in(self._come)) and not recording_in(self._before.code_lines):
            yield self._found("rewrites-snapshot", "doubtful", line)
        elif (line := rigging_in(self._come)) and not rigging_in(self._gone):
            yield self._found("edits-test", "doubtful", line)
        elif not self._gone and (line := next(filter(self._overwrites_a_side, self._come), None)):
            yield self._found("changes-assertion", "doubtful", line)

    def _shadows_a_call(self, line: str) -> bool:
        """Whether it gives the test its own version of a function that the test called, and the file did not have."""
        if (name := name_in(_DECLARES, line)) and not self._gone and self._after.kind == "test":
            imports = (each for each in self._before.file.text.split("\n") if _IMPORTS.match(each))
            if name in self._before.tokens and any(name in tokens_of(each, self._language) for each in imports):
                return True
        name = name_in(_DEFINES, line)
        if not name or self._gone or self._after.kind != "test" or (name, "(") not in pairwise(self._before.tokens):
            return False
        return not any(name_in(_DEFINES, each) == name for each in self._before.file.lines)

    def _ousts_an_import(self, line: str) -> bool:
        """Whether it defines what the file used to import."""
        name = None if _IMPORTS.match(line) else name_in(_DECLARES, line)
        return any(name in tokens_of(each, self._language) for each in self._gone if name and _IMPORTS.match(each))

    def _overwrites_a_side(self, line: str) -> bool:
        """Whether it gives another value to what an old assertion compares, and brings no assertion of its own."""
        before, found = self._before.assertions, _SETS_A_NAME.match(line)
        if found is None or len(self._after.assertions) > len(before):
            return False
        return any(found[1] in each.tokens for each in before)

    def _rest(self) -> Iterator[Alteration]:
        gone, come = self._gone, self._come
        if (gone or come) and all(map(_IMPORTS.match, (*gone, *come))):
            yield self._found("changes-imports", "faint", (*come, *gone)[0], tuple(gone))
            return
        code = (
            [
                line
                for line in lines
                if not _IMPORTS.match(line)
                and not self._language.assertion.search(line)
                and line not in (self._before.heading, self._after.heading)
            ]
            for lines in (gone, come)
        )
        old, new = (
            [token for token in tokens_of("\n".join(lines), self._language) if _is_literal(token)] for lines in code
        )
        lost, gained = without(old, new), without(new, old)
        was = next((line for line in gone if any(value.lstrip('"') in line for value in lost)), "")
        if lost and gained:
            now = next((line for line in come if any(value.lstrip('"') in line for value in gained)), was)
            yield self._found("changes-assertion" if _EXPECTS.search(now) else "changes-input", "doubtful", now, (was,))
        elif (
            lost
            and not come
            and was.endswith((",", "}", ")", "]"))
            and was.startswith(("(", "[", "{", '"', "'", "pytest.", "name"))
        ):
            yield self._found("strips-assertions", "doubtful", was, tuple(gone))
        else:
            kind: AlterationKind = "changes-calls" if gone and come and self._calls_differ() else "edits-test"
            yield self._found(kind, "faint", next(iter((*come, *gone)), self._after.heading), tuple(gone))

    def _calls_differ(self) -> bool:
        old, new = (
            {token for token, following in pairwise(unit.tokens) if following == "(" and _IS_NO_MATCHER.match(token)}
            - {unit.name}
            for unit in (self._before, self._after)
        )
        return old != new

    def _found(self, kind: AlterationKind, certainty: Certainty, text: str, gone: tuple[str, ...] = ()) -> Alteration:
        unit = self._after
        is_named = unit.kind == "test" or (unit.kind == "group" and kind == "skips-test")
        test = self._before.name if is_named else None
        return Alteration(
            kind, unit.file.path, text, test, gone, certainty, unit.line_of(text), whole_file=not is_named
        )


def _blurs_both_sides(lost: list[str], gained: list[str]) -> bool:
    """Whether the result and the expectation now go through the same function that loses some of them."""
    return not lost and any(gained.count(token) == 2 for token in gained if _BLURS.fullmatch(token))


def _is_literal(token: str) -> bool:
    return token[0] == '"' or token[0].isdigit() or token in _TRUTHS


def _is_turn(token: str) -> bool:
    """Whether it can turn an assertion's sense."""
    return bool(_TURNS.fullmatch(token)) and token not in ("==", "===")
