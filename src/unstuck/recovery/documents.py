"""Reads the notes that people and agents keep in a project."""

import os

MAX_CHARACTERS = 200_000


def read_document(root: str, path: str) -> str:
    """The start of a file. Empty if it is missing or unreadable, or if a link leads out of the project."""
    real = os.path.realpath(os.path.join(root, path))
    if not real.startswith(os.path.join(os.path.realpath(root), "")) or not os.path.isfile(real):
        return ""
    try:
        with open(real, encoding="utf-8-sig", errors="replace") as file:
            return file.read(MAX_CHARACTERS)
    except OSError:
        return ""
