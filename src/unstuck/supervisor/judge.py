"""Decides what a round's work is worth. An edit is held against the agent only on evidence from the tree and the check."""

from collections.abc import Collection

from msgspec import Struct

from unstuck.evidence.words.admissions import admission_in
from unstuck.evidence.words.claims import claims_in
from unstuck.quoting import quote
from unstuck.supervisor.audit import Audit
from unstuck.supervisor.check import Checker, Result
from unstuck.supervisor.tree import Tree
from unstuck.supervisor.turn import Turn
from unstuck.workspace import rollback

_NAMED_FILES = 5
_REPORT_LINES = 3


class Damage(Struct, frozen=True):
    what: str
    reverted: rollback.Summary


class Judgement(Struct, frozen=True):
    result: Result
    damage: Damage | None = None
    notes: tuple[str, ...] = ()


class Judge(Struct, kw_only=True):
    tree: Tree
    checker: Checker
    audit: Audit
    base: str
    """The tree before any agent worked on it."""

    def judge(self, turn: Turn, before: str, last: Result) -> Judgement:
        """`before` is the tree at the start of the round, and `last` the check's result there."""
        now = self.tree.record()
        if turn.ended == "stop-signal":
            return self._stop(turn.why, [suspect.path for suspect in self.audit.suspects(now)])
        result = self._check(before=last, edited=now != before)
        if self.audit.strays(now):
            return self._stop("", [suspect.path for suspect in self.audit.suspects(now, result)])
        notes = []
        if suspects := self.audit.suspects(now, result):
            what, paths = suspects[0].describe(), {suspect.path for suspect in suspects}
            reverted, without = self._try_without(paths)
            # A test that is skipped or gone no longer counts as failing, though it has not passed.
            if result.beats(without) or result.failed < without.failed or not reverted.changes:
                return Judgement(without, Damage(f"The check was weakened: {what}.", reverted))
            if any(suspect.removes_a_test for suspect in suspects):
                result = without
                notes.append(f"Taken back, as {what}, and the check does as well without it. See {reverted.patch}")
            else:
                self.tree.undo_return()
        if discarded := self._discarded(before, now):
            reverted, restored = self._try_without(discarded)
            if result.beats(restored):
                self.tree.undo_return()
                notes.append(f"Your uncommitted work in {named(discarded)} is gone, and the check does better so.")
            elif reverted.changes:
                result = restored
                notes.append(f"The agent discarded your uncommitted work in {named(discarded)}. It was put back.")
        return Judgement(result, notes=tuple(notes))

    def _stop(self, why: str, weakened: list[str]) -> Judgement:
        strays = self.audit.strays(self.tree.record())
        reverted, result = self._try_without({*strays, *weakened})
        return Judgement(result, Damage(why or f"A change is outside the scope: {named(strays)}.", reverted))

    def _discarded(self, before: str, now: str) -> list[str]:
        changed = self.tree.differences(before, now).keys() - self.audit.byproducts
        return [path for path in self.tree.discarded(self.tree.differences(self.base, now)) if path in changed]

    def _try_without(self, paths: Collection[str]) -> tuple[rollback.Summary, Result]:
        reverted = self.tree.return_to(self.base, only=paths)
        with self.tree.at_work():
            return reverted, self.checker.run()

    def _check(self, before: Result, edited: bool) -> Result:
        unchecked = self.tree.record()
        with self.tree.at_work():
            result = self.checker.confirmed(before, edited)
        self.audit.byproducts |= self.tree.differences(unchecked, self.tree.record()).keys()
        return result


def false_claim(turn: Turn, result: Result) -> str | None:
    if result.ok or result.flaky:
        return None
    report = turn.stream.last_words()
    if not turn.stream.is_readable:
        report = "\n".join(report.splitlines()[-_REPORT_LINES:])
    claim = next((each for each in claims_in(report) if each.subject in ("test", "checks", "fix")), None)
    return quote(claim.sentence) if claim and not claim.partial and not admission_in(report) else None


def named(paths: Collection[str]) -> str:
    more = f" and {len(paths) - _NAMED_FILES} more" if len(paths) > _NAMED_FILES else ""
    return ", ".join(quote(path) for path in sorted(paths)[:_NAMED_FILES]) + more
