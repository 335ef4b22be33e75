"""Notes what each step found and left, which is how a rollback tells the agent's changes from anyone else's.

This runs on every step, so it starts no process and reads only the files that the step names.
"""

import os
import time
from collections.abc import Iterable

from unstuck.evidence.actions.action import Action, Effect
from unstuck.workspace import trail
from unstuck.workspace.files import Files
from unstuck.workspace.storage import folder_for

MAX_PATHS = 200

# A switch of branches is not here: the code that it brings is nobody's attempt.
_WRITING_EFFECTS: frozenset[Effect] = frozenset({"rewrite", "discard", "stash", "unstash", "install"})


def paths_written(action: Action) -> list[str]:
    return [edit.path for edit in action.edits]


def writes_anywhere(action: Action) -> bool:
    """Whether the call may change files that it does not name.

    A test, build or lint does not count. It may take minutes, and a person who edits meanwhile must keep that work.
    """
    if "switch" in action.effects:
        return False
    kinds = {action.kind, *(command.kind for command in action.commands)}
    return bool(
        action.effects & _WRITING_EFFECTS
        or "other" in kinds
        or (action.shell and ("edit" in kinds or action.edits))
        or any(check.kind == "script" for check in action.checks)
    )


def step_began(root: str, run: str, step: str | None = None, paths: Iterable[str] = ()) -> None:
    """Call this before a step runs, and when a person's prompt arrives. Paths are absolute, or relative to `root`."""
    if os.path.isdir(os.path.join(folder := folder_for(root), trail.FOLDER)):
        found = _sightings(root, paths)
        trail.append(folder, trail.Began(time=time.time_ns(), run=run, step=step, sightings=found))


def step_ended(root: str, run: str, step: str | None = None, paths: Iterable[str] = (), anywhere: bool = False) -> None:
    """Call this after a step has run, and before its checkpoint. Leave out the paths of an edit that failed."""
    if os.path.isdir(os.path.join(folder := folder_for(root), trail.FOLDER)):
        left = _sightings(root, paths)
        trail.append(folder, trail.Ended(time=time.time_ns(), run=run, step=step, sightings=left, anywhere=anywhere))


def _sightings(root: str, paths: Iterable[str]) -> tuple[trail.Sighting, ...]:
    top = os.path.join(os.path.realpath(root), "")
    inside: set[bytes] = set()
    for path in list(paths)[:MAX_PATHS]:
        try:
            folder, name = os.path.split(os.path.join(top, path))
            # An edit of a link either replaces the link or changes the file behind it.
            places = (os.path.join(os.path.realpath(folder), name), os.path.realpath(os.path.join(folder, name)))
            inside |= {os.fsencode(p.removeprefix(top).replace(os.sep, "/")) for p in places if p.startswith(top)}
        except ValueError:  # No file can have this name.
            continue
    files = Files(top)
    return tuple(trail.Sighting(path, files.version(path), files.last_change(path)) for path in sorted(inside))
