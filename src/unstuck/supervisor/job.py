"""What the user hands over."""

from msgspec import Struct

from unstuck.goal import Goal
from unstuck.supervisor.agents import Agent


class Job(Struct, frozen=True, kw_only=True):
    goal: Goal
    """It has a check."""
    agents: tuple[Agent, ...]
    """The first, and then those to reassign the work to."""
    max_rounds: int
    seconds: float | None = None
    plan: bool = False
    edit_handoff: bool = False
    worktree: bool = False
