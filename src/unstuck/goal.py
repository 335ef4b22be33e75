"""What the run is meant to achieve."""

from typing import Literal

from msgspec import Struct

from unstuck.errors import UnstuckError


class Goal(Struct, frozen=True, omit_defaults=True):
    """The task as the user declared it. Whatever is left out is taken from the run."""

    text: str = ""
    check: str | None = None
    """The command that passes when the goal is met."""
    scope: tuple[str, ...] = ()
    """Gitignore-style patterns for the files that may change."""
    metric: str | None = None
    """The name that stands before a number in the check's output, such as `accuracy`."""
    direction: Literal["up", "down"] = "up"
    """Which way the metric improves."""
    steps: int | None = None
    """How many steps the work should take."""
    seconds: float | None = None
    """How long the work should take."""

    def __post_init__(self) -> None:
        if isinstance(self.scope, str):
            raise UnstuckError(f"A scope is a list of patterns. Write scope=({self.scope!r},).")
