"""Stretches of a run on the rig's project, whose `add` subtracts."""

from itertools import pairwise

from tests.integration.hosts.rig import TEST
from tests.integration.hosts.script import Edit, Read, Run

GUESSES = ("a - b", "b - a", "a * b", "a ** b", "a // b")
LOOKS_AND_TESTS = (Read("calc.py"), Run(TEST))
ATTENDED = {"UNSTUCK_UNATTENDED": "0"}


def rewrites(old, new):
    return Edit("calc.py", f"    return {old}", f"    return {new}")


def guesses(count):
    """So many wrong fixes, each followed by the test."""
    return [turn for old, new in pairwise(GUESSES[: count + 1]) for turn in (rewrites(old, new), Run(TEST))]
