"""What the agent has done that could change a result."""

from functools import cached_property
from typing import Literal, cast

from msgspec import Struct

from unstuck.core.evidence.actions.action import Effect
from unstuck.core.evidence.changes import Change, Region, region_of, role_of
from unstuck.core.evidence.changes.roles import same_file
from unstuck.core.evidence.facts import Facts
from unstuck.core.progress.bounded import push, remember
from unstuck.quoting import quote

MoveKind = Literal["edit", "revert", "environment", "wait", "stash", "switch", "person", "unknown"]

_MOVES = 48
_FILES = 64
_KIND_OF_EFFECT: dict[Effect, MoveKind] = {
    "discard": "revert",
    "stash": "stash",
    "unstash": "stash",
    "switch": "switch",
    "install": "environment",
    "environment": "environment",
    "rewrite": "environment",
    "wait": "wait",
}


class Move(Struct, frozen=True, omit_defaults=True):
    step: int
    kind: MoveKind
    path: str = ""
    added: int = 0
    removed: int = 0
    before: int = 0
    after: int = 0
    # The rest is dear to work out, so it is filled in only while a defect is in play.
    text: str = ""
    role: str = ""
    shape: int = 0
    traits: frozenset[str] = frozenset()
    region: Region | None = None
    diff: str = ""
    undoes: bool = False
    """It puts back the code that an earlier edit took out."""

    @property
    def is_probe(self) -> bool:
        return "diagnostic" in self.traits

    @property
    def pares_down(self) -> bool:
        """A reproduction is made smaller, in the hope that it still fails."""
        return self.role == "scratch" and self.removed > 0 and not self.added


class Work(Struct, omit_defaults=True):
    moves: list[Move] = []
    touched: dict[str, int] = {}
    """How often each file was edited."""
    last_edit: int = 0
    """The latest step that edited a file; and likewise below."""
    last_move: int = 0
    last_look: int = 0
    last_move_batch: str | None = None
    stashed: bool = False
    """The agent's changes are put aside, so a check shows the baseline."""
    staged: list[str] = []
    """The arguments of `git add` since the last commit."""
    sketched: set[str] = set()
    """The test files that a shell line has edited since the tree was last seen. Its pattern may say little of how."""
    hypothesis: str | None = None
    hypothesis_step: int = 0
    break_announced: int | None = None
    """The number of steps before the agent said that it would break the code on purpose."""

    def since(self, step: int) -> list[Move]:
        """The moves made after the given step."""
        return [move for move in self.moves if move.step > step] if self.last_move > step else []

    def last_restored(self, since: int) -> int:
        """The latest step after which every edit since the given step had been taken back, or 0."""
        standing: list[Move] = []
        restored = 0
        for move in self.since(since):
            if move.kind == "edit" and not move.undoes:
                standing += [] if role_of(move.path) == "scratch" else [move]
            elif standing and (move.undoes or move.kind == "revert"):
                standing = [edit for edit in standing if not _takes_back(move, edit)]
                restored = restored if standing else move.step
        return restored

    def add(self, move: Move) -> None:
        push(self.moves, move, _MOVES)
        self.last_move = move.step

    def make_storable(self) -> None:
        self.moves = [
            Move(*(getattr(move, name) for name in Move.__struct_fields__)) if isinstance(move, _UnsavedEdit) else move
            for move in self.moves
        ]

    def record(self, step: int, facts: Facts, in_detail: bool) -> None:
        for change in facts.changes[-_MOVES:]:
            self.add(_edit(step, change, self.moves) if in_detail else _bare_edit(step, change))
            remember(self.touched, change.path, self.touched.get(change.path, 0) + 1, _FILES)
            self.last_edit = step
        action = facts.action
        if action.shell and action.edits and not facts.step.tree and len(self.sketched) < _FILES:
            replaced = (edit.path for edit in action.edits if edit.kind == "replace")
            self.sketched.update(path for path in replaced if role_of(path) == "test")
        if facts.looks:
            self.last_look = step
        if action.shell and "git " in action.summary:
            self._follow_index(facts)
        if action.effects:
            self._record_effects(step, facts, in_detail)
        elif action.kind in ("other", "delegate", "poll") and facts.outcome.ok is not False:
            # A call that we do not understand may have changed anything.
            kind: MoveKind = "wait" if action.kind == "poll" else "unknown"
            self.add(Move(step, kind, text=quote(action.summary, 60) if in_detail else ""))
        if self.last_move == step and not action.checks:
            self.last_move_batch = facts.step.batch

    def _follow_index(self, facts: Facts) -> None:
        for command in facts.action.commands:
            verb, *words = command.args or ("",)
            if command.program != "git":
                continue
            if verb == "add":
                self.staged = [*self.staged, *words][-_FILES:]
            elif verb in ("commit", "reset", "stash") or "--staged" in words:
                self.staged = []

    def _record_effects(self, step: int, facts: Facts, in_detail: bool) -> None:
        action = facts.action
        text = quote(action.summary, 60) if in_detail else ""
        for kind in sorted({_KIND_OF_EFFECT[effect] for effect in action.effects if effect in _KIND_OF_EFFECT}):
            paths = action.paths[:_MOVES] if kind == "revert" else ()
            for path in paths or ("",):
                self.add(Move(step, kind, path, text=text))
        if action.effects & {"stash", "unstash"}:
            self.stashed = "unstash" not in action.effects


def _takes_back(move: Move, edit: Move) -> bool:
    if move.kind == "revert":
        return move.path in ("", ".") or same_file(move.path, edit.path) or edit.path.startswith(f"{move.path}/")
    return move.path == edit.path and (move.after == edit.before or move.before == edit.after)


def _undoes(change: Change, moves: list[Move]) -> bool:
    """Whether it replaces what an earlier edit put in with what was there before the edits."""
    edits = [move for move in moves if move.path == change.path and move.kind == "edit" and not move.undoes]
    if not change.after:
        return bool(change.before) and any((edit.before, edit.after) == (0, change.before) for edit in edits)
    first = next((edit for edit in edits if change.after in (edit.before, edit.after)), None)
    is_original = first is not None and first.after != change.after
    return is_original and change.before != change.after and any(edit.after == change.before for edit in edits)


def _bare_edit(step: int, change: Change) -> Move:
    return Move(step, "edit", change.path, change.added, change.removed, change.before, change.after)


def _edit(step: int, change: Change, earlier: list[Move]) -> Move:
    return cast("Move", _UnsavedEdit(step, change, _undoes(change, earlier)))


class _UnsavedEdit:
    """Stands for a `Move`, and works out each dear field when it is first read. A scan never reads most of them."""

    kind = "edit"

    def __init__(self, step: int, change: Change, undoes: bool) -> None:
        self.step, self.path, self.role, self.undoes = step, change.path, role_of(change.path), undoes
        self.added, self.removed, self.before, self.after = change.added, change.removed, change.before, change.after
        self._change = change

    @cached_property
    def text(self) -> str:
        from unstuck.core.evidence.changes.describing import describe

        return describe(self._change)

    @cached_property
    def shape(self) -> int:
        from unstuck.core.evidence.changes.shape import shape_of

        return shape_of(self._change)

    @cached_property
    def traits(self) -> frozenset[str]:
        from unstuck.core.evidence.changes.traits import traits_of

        return traits_of(self._change)

    @cached_property
    def region(self) -> Region:
        return region_of(self._change)

    @cached_property
    def diff(self) -> str:
        from unstuck.core.evidence.changes.describing import diff_of

        return diff_of(self._change, 400)

    @cached_property
    def is_probe(self) -> bool:
        from unstuck.core.evidence.changes.traits import is_diagnostic

        # The first test settles most edits, far sooner than working out all their traits.
        return is_diagnostic(self._change) and "diagnostic" in self.traits

    pares_down = Move.pares_down
