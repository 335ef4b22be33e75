import json
import sys
from contextvars import Context
from importlib import import_module
from uuid import uuid4

import pytest

from tests.integration.frameworks.script import TASK, Model, runs
from tests.integration.frameworks.stories import CAP, NUDGE, SOLVED, TEST, Stories, guesses, rewrite


def markdown(command):
    return command if command.startswith("```") else f"```shell\n{command}\n```"


def tool_call(command):
    return f"@shell({uuid4().hex}): {json.dumps({'command': command})}"


@pytest.fixture
def gptme(monkeypatch):
    """Runs the `gptme` command, which loads the plugin by its entry point. Returns the conversation's messages."""
    monkeypatch.setattr("gptme.util.tokens._TIKTOKEN_TIMEOUT", 0)  # It would download a tokenizer.
    monkeypatch.setattr("gptme.hooks.workspace_agents.scan_agents", lambda **_: [])  # It would read other processes.
    monkeypatch.setattr(import_module("gptme.init"), "_init_done", False)
    monkeypatch.setattr(import_module("gptme.init"), "init_logging", lambda *_, **__: None)
    monkeypatch.setattr(import_module("gptme.chat"), "try_auto_name", lambda *_: None)
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr("gptme.util.prompt.add_history", lambda _: None)
    monkeypatch.setattr("atexit.register", lambda function, *_: function)  # Each run would say goodbye at the end.
    main = import_module("gptme.cli.main")

    def run(model, *, spell=markdown, ending="```complete\n```", person=None):
        def generate(messages, _):
            reply = model.answer(message.content for message in messages)
            return "\n\n".join([reply.words, *([spell(command) for command in reply.commands] or [ending])]) + "\n"

        def command():
            options = ["--model", "mock/echo", "--no-stream", "--workspace", ".", "--tools", "shell,patch,save"]
            options += ["--tool-format", "tool" if spell is tool_call else "markdown", "--no-confirm"]
            options += [] if person else ["--non-interactive"]
            if person:
                monkeypatch.delenv("PYTEST_CURRENT_TEST")
                monkeypatch.setattr(import_module("gptme.chat"), "prompt_user", person)
            main.main([*options, TASK], standalone_mode=False)
            import_module("gptme.tools.shell").get_shell().close()
            return [message.content for message in import_module("gptme.logmanager").LogManager.get_current_log().log]

        monkeypatch.setattr("gptme.llm.llm_mock._generate", generate)
        return Context().run(command)

    return run


def stopped(log):
    return log[-1].startswith("[unstuck]")


class TestThePlugin(Stories):
    @pytest.fixture(autouse=True)
    def _command(self, gptme):
        self.gptme = gptme

    def run(self, model):
        return stopped(self.gptme(model))


def test_native_tool_calls_are_watched_too(gptme):
    model = Model(guesses(4))
    assert stopped(gptme(model, spell=tool_call))
    assert (model.when_told(NUDGE), model.asked) == ([5], 7)


def test_a_patch_that_keeps_missing_is_stopped(gptme):
    patch = "```patch calc.py\n<<<<<<< ORIGINAL\n    return {}\n=======\n    return a + b\n>>>>>>> UPDATED\n```"
    model = Model([runs(patch.format(number)) for number in range(6)])
    assert stopped(gptme(model))
    assert (model.when_told("stale-edit"), model.asked) == ([3], 4)


@pytest.mark.parametrize("spell", [markdown, tool_call])
def test_an_interactive_session_returns_to_the_person_and_goes_on(gptme, spell, project):
    model = Model([*guesses(4)[:-1], runs(TEST), SOLVED, runs(rewrite("a ** b", "a + b"), TEST), SOLVED])
    prompts = []

    def person():
        prompts.append((model.asked, (project / "calc.py").read_text().split("return ")[1].strip()))
        if prompts[1:]:
            raise EOFError
        return "Try the plus operator instead."

    gptme(model, spell=spell, ending="", person=person)
    assert prompts == [(8, "a ** b"), (12, "a + b")]
    assert (model.when_told(CAP), model.when_told("The report says")) == ([7], [10])
