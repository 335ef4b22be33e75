"""The ledger's part in a hook: what is recorded of a live run, and what its agent hears from earlier ones."""

from unstuck.hosts.live import LiveRun
from unstuck.hosts.protocol import Payload
from unstuck.verdict import Verdict


def begin(live: LiveRun) -> None:
    """For a new run."""


def remember(live: LiveRun, payload: Payload) -> list[Verdict]:
    """Records what is due after a payload's events, and returns what the agent should hear."""
    return []
