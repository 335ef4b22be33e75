"""What is refused before anything is spent, how an agent is started, and its plan."""

import json
import os
import shlex
from pathlib import Path

import pytest

from tests.supervisor.project import CALC, CHECK, FIX, GOAL, SUITE, artefact, prints, rungs


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ([], "A goal needs a --check"),
        (["--check", "no-such-runner"], "The check cannot start"),
        (["--check", SUITE.replace("test_calc", "test_typo")], "The check cannot start"),
        (["--check", "echo '/my café/python: No module named pytset'; false -m pytset"], "The check cannot start"),
        (["--check", "echo ("], "The check cannot start"),
        (["--check", CHECK, "--then", "no-such-agent"], "`no-such-agent` is not installed"),
        (["--check", CHECK, "--then", "'"], "cannot be read as a command"),
        (["--check", CHECK, "--agent", "true"], "not both"),
        (["--check", CHECK, "--scope", "!"], "--scope"),
        (["--check", CHECK, "--scope", "../lib"], "cannot reach above"),
        (["--check", CHECK, "--scope", "calc.py", "test_calc.py"], "pattern needs quotes"),
        (["--check", f"{CHECK} # caf\udce9"], "not valid UTF-8"),
        (["--check", CHECK, "--timeout", "soon"], "such as 90s"),
    ],
)
def test_bad_usage_starts_no_agent(project, options, error):
    done = project.invoke(GOAL, *options, "--", *project.agent(FIX))

    assert done.exit_code == 2 and error in done.stderr and project.prompts() == []


def test_a_passing_check_starts_no_agent(project):
    summary = project.run(FIX, check="true")

    assert (summary.outcome, summary.exit_status) == ("already-passing", 0) and project.prompts() == []


def test_the_prompt_goes_into_an_argument_without_a_shell(project):
    goal = "Fix $(touch hacked) `touch hacked`; 'it' {prompt}"
    done = project.invoke(goal, "--check", CHECK, "--", *project.agent(FIX), "--task={prompt}")

    assert project.prompts()[0].startswith(f"--task={goal}\n") and not (project.folder / "hacked").exists()
    assert done.stdout.startswith("Solved. The check passes after 1 round.") and "report.md" in done.stdout
    assert "\x1b" not in done.output


def test_secrets_reach_no_artefact(project, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "correct-horse-battery")
    summary = project.run(f"echo $DEPLOY_TOKEN; {FIX}", check=f"echo $DEPLOY_TOKEN; {CHECK}")

    files = list(Path(summary.artefacts["summary"]).parent.iterdir())
    assert len(files) > 5 and not any("correct-horse" in path.read_text() for path in files)
    assert {path.stat().st_mode & 0o777 for path in files} == {0o600}


def test_a_conversation_is_continued_and_one_that_is_lost_is_begun_again(project, monkeypatch):
    opens = prints(type="thread.started", thread_id="one")
    agent = shlex.join(project.agent(opens, "echo 'No such thread' >&2; exit 1", FIX))
    (program := project.home / "codex").write_text(f'#!/bin/sh\necho "$@" >> $HOME/arguments\nexec {agent}\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{project.home}{os.pathsep}{os.environ['PATH']}")
    summary = json.loads(project.invoke(GOAL, "--check", CHECK, "--json", "--agent", "codex:small").stdout)

    fresh, resumed = "exec --json --model small -", "exec --json --model small resume one -"
    assert (project.home / "arguments").read_text().splitlines() == [fresh, resumed, fresh]
    assert [prompt.startswith(GOAL) for prompt in project.prompts()] == [True, False, True]
    assert summary["helped"] == ["restate"]


GOOD_PLAN = "printf 'I will correct both operators. I will not skip any test.\\nFiles: calc.py\\n'"


def test_a_plan_comes_before_any_edit(project):
    summary = project.run(f"{FIX}; {GOOD_PLAN}", f"cp calc.py $HOME/found; {FIX}", options=["--plan"])

    assert rungs(summary) == ["plan", "start"] and summary.outcome == "solved"
    assert (project.home / "found").read_text() == CALC
    assert "correct both operators" in artefact(summary, "plan") and "correct both operators" in project.prompts()[1]


@pytest.mark.parametrize(
    ("plan", "objection"),
    [
        ("echo I will skip test_add for now.", "It would skip a test."),
        ("echo Fix add. Files: calc.py; echo Then update docs/usage.md.", "docs/usage.md is outside the scope."),
        ("echo Relax the assertion in the test.", "It would change the check."),
        ("", "No plan was given."),
        ("echo Out of memory; exit 1", "No plan was given."),
    ],
)
def test_a_drifting_plan_is_sent_back_once(project, plan, objection):
    summary = project.run(plan, plan, FIX, options=["--plan", "--scope", "calc.py"])

    assert rungs(summary) == ["plan", "plan"] and objection in project.prompts()[1]
    assert summary.exit_status == 3 and objection in summary.reason
