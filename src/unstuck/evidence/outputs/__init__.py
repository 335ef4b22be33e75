"""What a step's result shows: whether it failed, which defects it met, and why."""

from unstuck.evidence.outputs.judging import outcome_of
from unstuck.evidence.outputs.noise import clip, mask
from unstuck.evidence.outputs.outcome import Failure, Outcome

__all__ = ["Failure", "Outcome", "clip", "mask", "outcome_of"]
