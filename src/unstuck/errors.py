"""The one kind of error that is the user's to fix."""


class UnstuckError(Exception):
    """Bad usage or input. The message names the cause, and the command line exits with status 2."""
