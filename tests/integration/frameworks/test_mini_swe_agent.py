import json
import shlex
from uuid import uuid4

from minisweagent.agents import interactive
from minisweagent.environments.local import LocalEnvironment
from minisweagent.models.test_models import DeterministicToolcallModel, make_toolcall_output
from minisweagent.run import mini
from typer.testing import CliRunner

from tests.examples import examples
from tests.integration.frameworks.script import TASK, Model, Reply, runs
from tests.integration.frameworks.stories import SOLVED, TEST, Stories, guesses, rewrite
from unstuck.frameworks.mini_swe_agent import InteractiveAgent

SUBMIT = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
CONFIG = {"system_template": "You fix code.", "instance_template": "{{task}}", "cost_limit": 0}


class Scripted(DeterministicToolcallModel):
    def __init__(self, script):
        super().__init__(outputs=[])
        self.script = script

    def query(self, messages, **kwargs):
        for index, message in enumerate(messages):
            count = len(message.get("extra", {}).get("actions", ()))
            assert [each["role"] for each in messages[index + 1 :][:count]] == ["tool"] * count
        reply = self.script.answer(message["content"] for message in messages)
        actions = [{"command": command, "tool_call_id": uuid4().hex} for command in reply.commands or [SUBMIT]]
        return make_toolcall_output(reply.words, [], actions)


def stopped(status):
    assert status in ("Stuck", "Submitted")
    return status == "Stuck"


class TestTheDocumentedClass(Stories):
    def run(self, model):
        [example] = examples("mini-swe-agent")
        names = {"model": Scripted(model), "env": LocalEnvironment(), "config": CONFIG, "task": TASK}
        exec(example, names)
        return stopped(names["result"]["exit_status"])

    def test_a_pass_in_the_batch_that_submits_backs_the_report(self):
        model = Model([runs(TEST), Reply((rewrite("a - b", "a + b"), TEST, SUBMIT), SOLVED.words)])
        assert not self.run(model)
        assert model.heard == {}


def test_the_documented_command_stops_at_the_cap(monkeypatch, tmp_path):
    model, trajectory = Model(guesses(4)), tmp_path / "run.json"
    monkeypatch.setenv("MSWEA_CONFIGURED", "1")
    monkeypatch.setattr(mini, "get_model", lambda config: Scripted(model))
    [command] = examples("mini-swe-agent", "sh")
    options = ["--task", TASK, "--yolo", "--exit-immediately", "--cost-limit", "0", "--output", str(trajectory)]
    result = CliRunner().invoke(mini.app, [*shlex.split(command)[1:], *options], catch_exceptions=False)
    assert (result.exit_code, model.asked) == (0, 7)
    assert json.loads(trajectory.read_text())["info"]["exit_status"] == "Stuck"


def test_a_person_is_asked_at_the_cap_and_their_direction_lifts_it(monkeypatch):
    answers = iter(["Try the plus operator instead.", ""])
    monkeypatch.setattr(interactive.prompt_session, "prompt", lambda _: next(answers))
    model = Model([*guesses(4), runs(rewrite("a // b", "a + b"), TEST), SOLVED])
    agent = InteractiveAgent(Scripted(model), LocalEnvironment(), mode="yolo", **CONFIG)
    assert agent.run(TASK)["exit_status"] == "Submitted"
    assert (model.asked, list(answers)) == (11, [])
