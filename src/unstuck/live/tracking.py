"""Follows the working tree in a live run: who changed what, and a checkpoint when a check meets changed files.

This may start git, so it comes before the hook's transaction. A step that changes nothing loads none of the workspace.
"""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from unstuck.agents.payloads import Payload
from unstuck.core.evidence.actions import Action
from unstuck.core.evidence.actions.once import action_once
from unstuck.errors import UnstuckError
from unstuck.events import Event, Prompt, Step
from unstuck.live import errorlog
from unstuck.settings import Checkpoints
from unstuck.state.config import project_root
from unstuck.state.store import Run, Tracking
from unstuck.state.workspace.writing import edits_unnamed_files, files_shown, writes

if TYPE_CHECKING:
    from unstuck.state.workspace.checkpoints import Workspace

# After these, the tree differs by code that is put aside, put back or brought in. None of that is an attempt.
_MOVES_CODE = frozenset({"stash", "unstash", "discard", "switch"})
_MAY_CLEAN_THE_TREE = frozenset({"stash", "discard", "commit"})
_MAX_WATCHED = 300


class Tracked(Struct, frozen=True):
    """What one hook has learned about the tree."""

    before: Tracking
    after: Tracking
    steps: int = 0
    """So many of the last steps left the tree as the latest checkpoint has it."""
    diff: str | None = None
    skipped: str | None = None
    """Why the tree got no checkpoint, if it needed one and can have none."""

    def enrich(self, events: list[Event]) -> list[Event]:
        end = max((number for number, event in enumerate(events, 1) if isinstance(event, Step)), default=0)
        first = end - self.steps
        return [
            replace(event, tree=self.after.tree, diff=self.diff if number == first else None)
            if number >= first and isinstance(event, Step)
            else event
            for number, event in enumerate(events)
        ]

    def keep(self, run: Run) -> None:
        """Keeps only what this hook has changed, as another may have run meanwhile."""
        for name in Tracking.__struct_fields__:
            if getattr(self.after, name) != getattr(self.before, name):
                setattr(run.tracking, name, getattr(self.after, name))


def track(run: Run, payload: Payload, budget: Checkpoints) -> Tracked:
    if not (budget.enabled and os.path.isdir(run.project)):
        return Tracked(run.tracking, run.tracking)
    follower = _Follower(run, budget)
    try:
        return follower.follow(payload)
    except (OSError, UnstuckError) as error:
        errorlog.record(run.host, UnstuckError(f"the working tree was not recorded: {error}"))
        state = replace(follower.state, is_current=False, writing_since=None)
        return Tracked(run.tracking, state, skipped=f"it could not be recorded ({error})")


class _Follower:
    """Takes a copy of the run's tracking through one hook."""

    def __init__(self, run: Run, budget: Checkpoints) -> None:
        self._before = replace(run.tracking)
        self.state = replace(run.tracking, watched=dict(run.tracking.watched))
        self._run = run
        self._budget = budget
        self._skipped: str | None = None

    @property
    def _root(self) -> str:
        return self.state.worktree or self._run.project

    def follow(self, payload: Payload) -> Tracked:
        state, run, steps, diff = self.state, self._run, 0, None
        folder = payload.folder(run)
        if payload.moment == "call":
            self._before_call([action_once(use.tool_name, use.args, run.cwd, folder) for use in payload.uses])
            return Tracked(self._before, state)
        calls = [(step, action_once(step.tool, step.args, run.cwd, step.folder or folder)) for step in payload.steps]
        if calls:
            steps, diff = self._after_calls(calls, payload.cwd)
        state.writing_since = None
        if (payload.cwd != run.cwd or state.worktree) and self._move_to(payload.cwd):
            steps, diff = 0, None
        if payload.moment == "prompt" and run.parent is None:
            self._at_prompt(begins_turn=run.phase != "working" or isinstance(payload.meaning, Prompt))
        elif payload.moment == "stop" and state.turn_tree and not (state.is_current or run.supervisor):
            self._checkpoint(thrifty=True)
        return Tracked(self._before, state, steps, diff, self._skipped)

    def _at_prompt(self, begins_turn: bool) -> None:
        """Between two turns, every change is the person's. On record, it can never be taken for the agent's."""
        state, tree = self.state, self._checkpoint(thrifty=False)
        state.first_tree = state.first_tree or tree
        state.turn_tree = tree if begins_turn else state.turn_tree or tree
        if begins_turn and tree:
            from unstuck.state.workspace.uncommitted import persons_files

            idle_since = self._run.updated if self._before.first_tree else 0
            state.persons_files = persons_files(self._root, idle_since, state.persons_files)

    def _move_to(self, folder: str) -> bool:
        """Says whether the run has entered or left a linked worktree, which has checkpoints of its own."""
        state, root = self.state, project_root(folder)
        if root == self._root:
            return False
        from unstuck.state.workspace.identity import shared_repository

        worktree = None if root == self._run.project else root if shared_repository(root) else state.worktree
        if worktree == state.worktree:
            return False
        state.worktree, state.tree = worktree, None
        if tree := self._checkpoint(thrifty=False):
            state.entered = {self._root: tree} | state.entered
            state.turn_tree = state.turn_tree and tree
        return True

    def _before_call(self, actions: list[Action]) -> None:
        state = self.state
        if not any(map(writes, actions)):
            return
        if state.writing_since is None:
            self._note_files(_edited(actions))
            state.writing_since, state.being_written = time.time(), ()
        # A later call of a batch would find the work of the earlier ones in their files, which has not been noted yet.
        elif untouched := set(_overwritten(actions)).difference(state.being_written):
            self._note_files(untouched)
        state.being_written = tuple(dict.fromkeys((*state.being_written, *_edited(actions))))

    def _after_calls(self, calls: list[tuple[Step, Action]], folder: str) -> tuple[int, str | None]:
        """Gives how many of the last calls saw the latest checkpoint, and the agent's changes up to it."""
        state, actions = self.state, [action for _, action in calls]
        moves_code = any(action.effects & _MOVES_CODE for action in actions)
        if moves_code or any(action.kind in ("delegate", "poll") for action in actions):
            state.is_current = False
        if any(action.effects & _MAY_CLEAN_THE_TREE for action in actions):
            state.persons_files = ()
        writers = [number for number, action in enumerate(actions) if writes(action)]
        settled = calls[writers[-1] :] if writers else calls
        needed = moves_code or any(_is_check(action, self._run) for _, action in settled)
        if writers and (landed := [action for step, action in calls if _has_run(step, action)]):
            self._note_steps(landed, folder)
        self._watch(
            os.path.join(action.root, path)
            for step, action in calls
            for path in (*files_shown(action, step.output), *action.paths)
        )
        # A rollback returns to a defect's first sighting, and any call that fails may be one.
        if not (needed or (writers and any(_failed(step) for step, _ in settled))):
            return 0, None
        if state.is_current:
            return len(settled), None
        old, new = state.tree, self._checkpoint(thrifty=True)
        if old is None or new is None or moves_code:
            return len(settled) if new else 0, None
        within = os.path.join(os.path.realpath(self._run.cwd), "").removeprefix(os.path.join(self._run.project, ""))
        diff = self._workspace().diff(old, new, self._run.id, _is_program_text, within.rstrip(os.sep))
        return len(settled), diff or None

    def _note_steps(self, actions: list[Action], folder: str) -> None:
        from unstuck.state.workspace.notes import note_steps

        state, run = self.state, self._run
        state.is_current, state.written_in = False, self._root
        changed = self._workspace().changed_files() if any(map(edits_unnamed_files, actions)) else []
        state.watched |= {path: _changed_at(path) for path in _edited(actions)}
        note_steps(self._root, run.id, actions, folder, state.writing_since or run.updated, run.started, changed)

    def _watch(self, read: Iterable[str]) -> None:
        """Notes others' changes to the files that the agent knows, before it can copy them into a whole-file write."""
        state = self.state
        noted = dict(state.watched)
        for path in read:
            noted[path] = noted.pop(path, 0)  # The latest are kept.
        state.watched = {path: _changed_at(path) for path in list(noted)[-_MAX_WATCHED:]}
        if changed := [path for path, at in state.watched.items() if at != noted[path] and at > state.recorded > 0]:
            self._note_files(changed)

    def _note_files(self, paths: Iterable[str]) -> None:
        from unstuck.state.workspace.notes import note_start

        note_start(self._root, self._run.id, paths, self._run.started)

    def _checkpoint(self, thrifty: bool) -> str | None:
        from unstuck.state.workspace.expiry import expire
        from unstuck.state.workspace.files import CLOCK_TICK

        workspace, started = self._workspace(), time.time_ns()
        tree = workspace.checkpoint(thrifty)
        self.state.is_current = tree is not None
        if tree is None:
            self._skipped = workspace.skipped()
        else:
            self.state.tree, self.state.recorded = tree, started - CLOCK_TICK
        expire()
        return tree

    def _workspace(self) -> "Workspace":
        from unstuck.state.workspace.checkpoints import Workspace

        return Workspace(self._root, self._budget, self._run.started)


def _edited(actions: list[Action]) -> list[str]:
    return [os.path.join(action.root, edit.path) for action in actions for edit in action.edits]


def _overwritten(actions: list[Action]) -> list[str]:
    return [os.path.join(each.root, edit.path) for each in actions for edit in each.edits if edit.kind == "write"]


def _changed_at(path: str) -> int:
    with suppress(OSError, ValueError):
        return os.stat(path).st_ctime_ns
    return 0


def _is_check(action: Action, run: Run) -> bool:
    return bool(action.checks or (run.goal and run.goal.check and run.goal.check in action.summary))


def _failed(step: Step) -> bool:
    return step.status is None and bool(step.failed or step.exit_code)


def _has_run(step: Step, action: Action) -> bool:
    """A shell line that failed may have written all the same."""
    return step.status != "rejected" and (action.shell or not (_failed(step) or step.status == "cancelled"))


def _is_program_text(path: str) -> bool:
    """The logs, data and lock files that a command leaves behind are no edits of the agent's."""
    from unstuck.core.evidence.changes.languages import language_of

    suffixes = language_of(path).suffixes
    return bool(suffixes) and "json" not in suffixes
