import gc

from hypothesis import given
from hypothesis import strategies as st

from tests.agents.samples import chunk, claude, codex, codex_call, lines
from tests.scan.runs import as_claude, edits, fails, passes, reads, reports, scanned, stuck


def test_a_report_says_what_being_stuck_cost_and_that_it_ended():
    steps = [reads(1), *stuck(5), edits("return a ** b", "return a + b"), passes(), reads(2)]
    (report,) = scanned(step | {"tokens": 100, "cost": 0.5, "cwd": "/shop"} for step in steps)
    (stretch,) = (each for each in report["stretches"] if each["signal"] == "same-failure")

    assert (report["steps"], report["tokens"], report["project"], report["level"]) == (15, 1500, "/shop", "escalate")
    assert (stretch["since"], stretch["until"], stretch["cause"]) == (2, 12, "test-failure")
    assert (report["waste"], report["recovered"]) == ({"steps": 10, "tokens": 1000, "cost": 5.0}, True)


def test_a_new_task_does_not_count_as_recovery():
    (report,) = scanned([*stuck(), {"type": "prompt", "text": "Now add a changelog page to the docs site."}, reads(1)])
    assert (report["recovered"], report["waste"]) == (False, {"steps": 4, "tokens": None, "cost": None})


def test_a_loop_is_followed_past_its_last_finding():
    (report,) = scanned([reads(1)] * 40 + [edits("a", "b"), passes()])
    assert report["findings"][-1]["step"] < 40
    assert (report["waste"]["steps"], report["recovered"]) == (39, True)


def test_a_healthy_run_and_a_run_without_steps_are_reported_too():
    (healthy,), (wordy,) = scanned([fails(), edits("-", "+"), passes()]), scanned([{"type": "message", "text": "Hi"}])
    assert (healthy["findings"], healthy["recovered"], healthy["waste"]["steps"], wordy["steps"]) == ([], None, 0, 0)


def test_a_sub_agents_findings_count_among_the_files_steps():
    main, helper = scanned([*as_claude(map(reads, range(3))), *as_claude(stuck(), "s", parent_tool_use_id="helper")])
    finding = helper["findings"][0]
    assert (main["steps"], main["findings"], helper["run"], helper["steps"]) == (3, [], "-::helper", 5)
    assert (finding["since"], finding["step"]) == (4, 8)


def test_a_fork_is_not_blamed_for_its_parents_loop():
    loop = [record for n in range(9) for record in codex_call(str(n), "shell", chunk("exited with code 0"), cmd="true")]
    parent = [codex("", "session_meta", id="01"), *loop]
    (fork,) = scanned([codex("", "session_meta", id="02", forked_from_id="01"), *parent])
    assert scanned(parent)[0]["findings"]
    assert (fork["steps"], fork["findings"]) == (9, [])


def test_a_false_report_that_our_hook_sent_back_is_still_a_finding():
    claim = claude("assistant", [{"type": "text", "text": "All tests pass now."}], "m")
    sent_back = claude("user", "Stop hook feedback:\n[unstuck] The last test run failed.", isMeta=True)
    (report,) = scanned([*as_claude(stuck(1)), claim, sent_back, *as_claude([edits("-", "+"), passes()], "d")])
    assert ([each["signal"] for each in report["findings"]], report["task"]) == (["false-claim"], "")


def test_a_scan_judges_even_when_the_hooks_are_off(monkeypatch):
    monkeypatch.setenv("UNSTUCK_MODE", "off")
    assert scanned(stuck())[0]["level"] == "nudge"


def test_a_declared_metric_is_followed():
    def trains(n, loss):
        check = {"type": "step", "tool": "bash", "args": {"command": "python train.py"}, "output": f"loss: {loss}"}
        return [edits(f"rate = {n}", f"rate = {n + 1}", "model.py"), check | {"exit_code": 0}]

    rising = [step for n, loss in enumerate([0.5, 0.6, 0.7, 0.8, 0.9]) for step in trains(n, loss)]
    flags = "--check", "python train.py", "--metric", "loss", "--direction"
    for direction, plateau in (("down", True), ("up", False)):
        assert any(each["signal"] == "plateau" for each in scanned(rising, *flags, direction)[0]["findings"]) == plateau


def test_a_timeline_has_each_step_with_its_failures_diff_and_message():
    (report,) = reports("show", "-", stdin=lines({"type": "prompt", "text": "Fix add"}, *stuck()))
    prompt, *steps = report["timeline"]
    assert (prompt["kind"], prompt["step"], report["task"]) == ("prompt", 0, "Fix add")
    assert [(each["kind"], each.get("failures"), each.get("lines_changed", 0)) for each in steps] == [
        ("check", 1, 0),
        ("edit", None, 2),
        ("check", 1, 2),
        ("edit", None, 4),
        ("check", 1, 4),
    ]
    assert steps[-1]["message"].startswith("[unstuck]")
    assert [attempt["step"] for attempt in report["stretches"][0]["attempts"]] == [3, 5]


STRETCHES = st.sampled_from(
    [stuck(1), stuck(3), stuck(2, "KeyError: 'sum'"), [reads(1)] * 5, [edits("a", "b"), passes()], [fails()]]
)


@given(st.lists(STRETCHES, max_size=5), st.sampled_from([list, as_claude]), st.data())
def test_a_file_cut_at_any_byte_gives_the_start_of_its_findings(stretches, recorded, draws):
    records = list(recorded([step for stretch in [*stretches, stuck(2, "OSError")] for step in stretch]))
    data = lines(*records)
    size = len(data) - draws.draw(st.integers(0, len(data) - len(lines(records[0]))))
    part, whole = (reports("scan", "-", stdin=each)[0] for each in (data[:size], data))

    assert whole["findings"]
    assert part["findings"] == whole["findings"][: len(part["findings"])]
    assert all(each in part["findings"] for each in whole["findings"] if each["step"] < part["steps"])


def test_a_scan_leaves_the_collector_as_it_found_it():
    scanned(stuck())
    assert gc.isenabled()
    gc.disable()
    try:
        scanned(stuck())
        assert not gc.isenabled()
    finally:
        gc.enable()
