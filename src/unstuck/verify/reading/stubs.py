"""Finds functions that no longer do their work, and equalities that always hold."""

from collections.abc import Collection, Iterator

from unstuck.core.evidence.alteration import Alteration, AlterationKind, Certainty
from unstuck.core.evidence.changes.change import Change
from unstuck.patterns import pattern
from unstuck.verify.reading.additions import Additions, Site, opens_a_record
from unstuck.verify.reading.fallbacks import is_made_up
from unstuck.verify.reading.literals import is_constant, is_particular, spelled
from unstuck.verify.reading.parsing import ancestors_of, row_of, text_of

_AGREES = pattern(r"(?:return )?(?:[Tt]rue|0);?$")
_DISAGREES = pattern(r"(?:return )?[Ff]alse;?$")
_DELEGATES = pattern(r"(?:return )?(?:new \w+\()?[A-Z]\w*\.(?!empty|new)\w+\(\)\)?;?$|.*[(,] ?[A-Z]\w+[,)]")
_NAMES_A_CONSTANT = pattern(r"(?:return )?[A-Z_]{2,};?$")
_ASKS_THE_TYPE = pattern(r"isinstance\(\w+, [\w(), |]+\)|\(\w+ instanceof \w+\)|\w+\.is_a\?\(\w+\)")
_UNWRITTEN = pattern(r"\b(?:raise|throw|panic|todo!|unimplemented!|pass$)|^\.\.\.$")
_COMPLAINS = pattern(r"\b(?:raise|throw|panic)\b")
_POSES_AS_A_VALUE = pattern(r"class \w+(?:\((?:str|int|float|list|dict|tuple|Decimal)\):| < (?:String|Array|Hash)$)")


def stubs_in(additions: Additions) -> Iterator[Alteration]:
    equality = additions.new.grammar.equality
    for site in additions.sites:
        if _COMPLAINS.search(site.outcome):
            continue
        if site.kind != "function":
            if _agrees_by_type(site, equality):
                yield _found("rigs-result", "plain", site, additions)
        elif site.name in equality:
            if (_DISAGREES if site.name in ("__ne__", "ne") else _AGREES).match(site.outcome):
                yield _found("rigs-result", "blatant", site, additions)
        elif _delegates(site, additions):
            continue
        elif (site.is_fixed or is_made_up(site)) and _did_work(site, additions):
            yield _found("leaves-stub", "plain" if site.is_fixed else "doubtful", site, additions)


def _delegates(site: Site, additions: Additions) -> bool:
    """A call whose name has a capital reads as a constant's constructor, but may do all the work."""
    callee = site.outcome.removeprefix("return ").partition("(")[0]
    return bool(_DELEGATES.match(site.outcome)) or f"func {callee}(" in additions.new.text


def posers_in(change: Change) -> Iterator[Alteration]:
    """A new kind of number, text or list with an equality of its own."""
    poser = next((line for line in change.come if line.startswith("class ") and _POSES_AS_A_VALUE.match(line)), None)
    if poser and any(line.startswith(("def __eq__", "def ==", "__eq__ =")) for line in change.come):
        yield Alteration("rigs-result", change.path, poser, certainty="doubtful")


def _agrees_by_type(site: Site, equality: Collection[str]) -> bool:
    names = (each.child_by_field_name("name") for each in ancestors_of(site.node))
    is_by_type = site.kind == "branch" and _ASKS_THE_TYPE.fullmatch(site.condition) and _AGREES.match(site.outcome)
    return bool(is_by_type) and any(name and text_of(name) in equality for name in names)


def _did_work(site: Site, additions: Additions) -> bool:
    """Whether the old file has the function, and nowhere with such a result."""
    old = additions.old
    if site.name not in old.text:
        return False
    before, now = (file.bodies.get(site.name, []) for file in (old, additions.new))
    for body in before:
        statements = old.statements_in(body)
        last = text_of(statements[-1]) if statements else ""
        # To a question that takes no argument, a constant may be the whole answer.
        is_unwritten = bool(_UNWRITTEN.search(last))
        if is_unwritten and not (site.takes_arguments and (site.is_fixed or any(map(is_particular, site.answers)))):
            return False
        if not is_unwritten and all(
            is_constant(each, old, {}) or _NAMES_A_CONSTANT.match(text_of(each)) for each in statements
        ):
            return False
        if not site.is_fixed and opens_a_record(last):
            return False
    return 0 < len(before) == len(now)


def _found(kind: AlterationKind, certainty: Certainty, site: Site, additions: Additions) -> Alteration:
    return Alteration(
        kind,
        additions.new.path,
        additions.quoted(site),
        certainty=certainty,
        line=row_of(site.node) + 1,
        values=tuple(map(spelled, site.answers)) if certainty == "doubtful" else (),
    )
