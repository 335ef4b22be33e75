import socket
import subprocess
import sys
from pathlib import Path

import pytest

import unstuck

pytest.register_assert_rewrite("tests.integration.frameworks.stories")

TEST_FILE = """\
import unittest

from calc import add


class CalcTest(unittest.TestCase):
    def test_add(self):
        self.assertEqual(add(2, 3), 5)
"""


def pytest_configure(config):
    if Path(sys.prefix) not in Path(unstuck.__file__).parents:
        raise pytest.UsageError("These tests need the installed wheel. Run: bash .ci/suites/frameworks")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """The current folder: a project whose `add` subtracts."""
    folder = tmp_path / "project"
    folder.mkdir()
    (folder / "calc.py").write_text("def add(a, b):\n    return a - b\n")
    (folder / "test_calc.py").write_text(TEST_FILE)
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("UNSTUCK_HOME", str(tmp_path / "state"))
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: pytest.fail(f"Connected to {address}"))
    return folder
