"""The plain examples in docs/api.md, and what happens without an extra."""

import re
import shlex
import sys
from importlib import import_module
from pathlib import Path

import pytest

import unstuck
from tests.examples import PAGE, examples
from unstuck import Call, UnstuckError

TEST = f"{shlex.quote(sys.executable)} -B -S check.py"
LOOP, SAVING = examples("Your own loop")


def rewrite(old, new):
    return f"sed -i.old 's|return {old}|return {new}|' calc.py"


GUESSES = [TEST, rewrite("a - b", "b - a"), TEST, rewrite("b - a", "a % b"), TEST, rewrite("a % b", "a // b"), TEST]


def work(commands, report="Fixed. All tests pass."):
    """Run the example with a model that sends these commands. Return its names, and what the model was told."""
    Path("calc.py").write_text("def add(a, b):\n    return a - b\n")
    Path("check.py").write_text("from calc import add\n\nassert add(2, 3) == 5\n")
    script, seen = iter(commands), []

    def ask(messages):
        seen[:] = messages
        command = next(script, None)
        return ("" if command else report), command

    names = {"ask": ask}
    exec(LOOP, names)
    return names, [message["content"] for message in seen if message["content"].startswith("[unstuck]")]


def test_the_loop_leaves_a_healthy_run_alone():
    names, told = work([TEST, rewrite("a - b", "a + b"), TEST])
    assert (names["outcome"], told) == ("Fixed. All tests pass.", [])


def test_the_loop_nudges_caps_refuses_and_halts():
    names, (nudge, cap, *refusals) = work([*GUESSES, *[rewrite("a // b", "a ^ b")] * 5])
    assert "after 2 attempts" in nudge and "after 3 attempts" in cap
    assert [refusal.startswith("[unstuck] Refused.") for refusal in refusals] == [True, True]
    assert "3 refusals" in names["outcome"]
    assert "a // b" in Path("calc.py").read_text()


def test_the_loop_sends_a_false_report_back_once():
    _, [objection] = work(GUESSES[:3])
    assert 'The report says "Fixed."' in objection


def test_a_restored_monitor_keeps_the_cap():
    names, _ = work(GUESSES, report="I could not fix it.")
    before = names["monitor"]
    exec(SAVING, names)
    assert names["monitor"] is not before
    assert not names["monitor"].before(Call("bash", {"command": TEST})).allowed


def test_every_public_name_is_documented():
    assert set(unstuck.__all__) <= set(re.findall(r"`(\w+)", PAGE.read_text()))


@pytest.mark.parametrize(
    ("adapter", "package", "dependency"),
    [
        ("gptme", "gptme", "gptme"),
        ("langchain", "langchain", "langchain"),
        ("mini_swe_agent", "minisweagent", "mini-swe-agent"),
        ("openhands", "openhands", "openhands-sdk"),
    ],
)
def test_a_missing_extra_names_the_dependency_to_install(adapter, package, dependency, monkeypatch):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(UnstuckError, match=rf"-m pip install '?{dependency}") as caught:
        import_module(f"unstuck.frameworks.{adapter}")
    assert isinstance(caught.value, ImportError)
    assert "unstuck[" not in str(caught.value)
