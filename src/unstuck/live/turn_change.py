"""What the agent's turn has made of the tree, by whatever route. It starts git, so it comes before the transaction."""

from collections.abc import Set

from msgspec import Struct
from msgspec.structs import replace

from unstuck.core.evidence.alteration import Alteration
from unstuck.core.evidence.changes.roles import role_of
from unstuck.errors import UnstuckError
from unstuck.live import errorlog
from unstuck.settings import Checkpoints
from unstuck.state import privacy
from unstuck.state.store import Run, Store, Tracking
from unstuck.state.workspace.checkpoints import Workspace
from unstuck.verify import trees, verifier

MAX_FILES = 300
"""A hook does not keep the person waiting to read a larger change."""

_LEFTOVERS = (".log", ".out", ".pid", ".pyc", ".db", ".sqlite", ".sqlite3", ".png", ".coverage", ".gitignore")


class TurnChange(Struct, frozen=True):
    workspace: Workspace
    end: str
    """The checkpoint as the turn ends."""
    authors: Set[str]
    """The run and its sub-agents."""
    alterations: list[Alteration]

    def edited_since(self, tree: str) -> bool:
        """Whether the code differs from that checkpoint. An edit that was taken back does not count."""
        return any(map(_may_affect_checks, self.workspace.changed_by(self.authors, tree, self.end)))


def read_turn(store: Store, run: Run, tracking: Tracking, budget: Checkpoints) -> TurnChange | None:
    """None if the turn changed no code. What a person wrote meanwhile, or a pull brought in, is left out."""
    start, end = tracking.turn_tree, tracking.tree
    if not (start and end):
        return None
    workspace = Workspace(tracking.worktree or run.project, budget, run.started)
    authors = {run.id, *(each.id for each in store.sub_agents(run))}
    try:
        paths = workspace.changed_by(authors, start, end)
        if not any(map(_may_affect_checks, paths)):
            return None
        change = trees.between_checkpoints(workspace, start, end, only=paths) if len(paths) <= MAX_FILES else None
        found = verifier.alterations_of(change, run.goal.check or "" if run.goal else "") if change else []
    except (OSError, UnstuckError) as error:
        errorlog.record(run.host, UnstuckError(f"the turn's changes were not read: {error}"))
        return None
    mask = privacy.in_live_run(run.project, run.started).masked
    masked = [replace(each, text=mask(each.text), gone=tuple(map(mask, each.gone))) for each in found]
    return TurnChange(workspace, end, authors, masked)


def _may_affect_checks(path: str) -> bool:
    """Whatever a test run could depend on. Prose, throwaway files and a command's logs are not."""
    return role_of(path) not in ("docs", "scratch") and not path.endswith(_LEFTOVERS)
