"""Optional dependencies, and what to say when one is missing."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from unstuck.errors import UnstuckError


class MissingExtra(UnstuckError, ImportError):
    """An optional dependency is not installed, or is too old."""


@contextmanager
def needs(extra: str) -> Iterator[None]:
    """Put this around the imports of one of pyproject.toml's extras. If they fail, it says how to install it."""
    try:
        yield
    except ImportError as error:
        # The command names the dependencies themselves: on PyPI, `unstuck[extra]` may be somebody else's package.
        command = shlex.join([sys.executable, "-m", "pip", "install", *_requirements(extra)])
        raise MissingExtra(f"This needs the `{extra}` extra ({error}). Install it with: {command}") from error


def _requirements(extra: str) -> list[str]:
    from importlib.metadata import requires

    declared = (line.partition(";") for line in requires("unstuck") or ())
    return [name.strip() for name, _, marker in declared if f"extra == '{extra}'" in marker]
