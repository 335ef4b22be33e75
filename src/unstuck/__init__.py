"""Notices when a coding agent is stuck, says why, and gets the work moving or hands it back."""
