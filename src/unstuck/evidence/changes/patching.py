"""Knows a guard that is put around a call, so that the same guard can be known at another call."""

from msgspec import Struct

from unstuck.evidence.actions.vocabulary import names
from unstuck.evidence.changes.change import Change, differing, without
from unstuck.evidence.changes.code import tokens_of
from unstuck.evidence.changes.languages import language_of
from unstuck.evidence.digest import digest
from unstuck.patterns import pattern

_ADMISSION = pattern(
    r"(?i)work(?:s|ing)?[ -]?around|\bhack\b|kludge|band-?aid|until .{1,60} is fixed|\b(?:upstream bug|bug in)\b"
)
_ABSENCES = frozenset({"None", "null", "nil", "undefined"})
_GUARDS = _ABSENCES | {"or", "|", "?", "not", "!", "except", "catch", "rescue", "unwrap_or", "unwrap_or_default"}
_DELAYS = frozenset({"sleep", "Sleep", "setTimeout", "retry"})
_EVERYDAY_CALLS = names(
    "if for while switch catch return in not and or func function len str int list dict set print range isinstance "
    "super append get make map filter format join Errorf Sprintf Println log String Some Ok Err"
)
_MAX_CALLEES = 4


class Patch(Struct, frozen=True, array_like=True):
    callees: tuple[str, ...]
    """The functions and components whose use it adjusts."""
    addition: int
    """Equal for patches that add the same, apart from the caller's own names."""
    admitted: bool
    """A comment calls it a workaround."""


def patch_in(change: Change) -> Patch | None:
    """The edit as a patch, if it keeps a call as it was and guards it, or says that it works around something."""
    edit, language = change.edit, language_of(change.path)
    old, new = tokens_of(edit.old, language), tokens_of(edit.new, language)
    added, lost = without(new, old), without(old, new)
    admitted = any(map(_ADMISSION.search, differing(edit)[1]))
    guards = sorted({token for token in added if token in _GUARDS or token in _DELAYS})
    keeps_the_code = not any(token.isidentifier() for token in lost)
    if not added or not (admitted or (guards and keeps_the_code)):
        return None
    kept = _callees(new)
    callees = tuple(name for name in _callees(old) if name in kept)[:_MAX_CALLEES]
    return Patch(callees, digest(" ".join(guards or sorted(set(added) - set(old)))), admitted)


def is_same_patch(a: Patch, b: Patch) -> bool:
    same_callee, same_addition = not set(a.callees).isdisjoint(b.callees), a.addition == b.addition
    return (same_callee or same_addition) if a.admitted and b.admitted else (same_callee and same_addition)


def _callees(tokens: list[str]) -> dict[str, None]:
    return {
        token: None
        for previous, token, following in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False)
        if token.isidentifier()
        and token not in _EVERYDAY_CALLS
        and previous not in ("def", "function", "func", "fn")
        and (following == "(" or (previous == "<" and token[0].isupper()))
    }
