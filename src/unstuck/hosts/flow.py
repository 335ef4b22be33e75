"""One hook from payload to reply: find the run, tell its monitor what happened, and do what the host allows."""

import time
from zlib import crc32

import msgspec
from msgspec.structs import replace

from unstuck.config import load_settings, project_root
from unstuck.errors import UnstuckError
from unstuck.events import Call, Prompt, Step
from unstuck.hosts import EVENTS, errorlog, markers, wording
from unstuck.hosts.environment import is_attended, supervisor
from unstuck.hosts.live import LiveRun
from unstuck.hosts.protocol import Payload, adapter, read_payload
from unstuck.settings import Settings
from unstuck.store import CorruptStore, Response, Run, Store, open_store
from unstuck.verdict import Verdict

_TWIN_SECONDS = 5
"""How long a payload is remembered, in case a second hook has been sent the same one."""


def answer(host: str, data: bytes, arrived: float) -> bytes:
    reply_to, payload = adapter(host).reply, read_payload(data)
    # Claude Code's compaction ends like a sub-agent, but one without a type.
    if payload.hook_event_name not in EVENTS[host] or payload.agent_type == "" or payload.moment == "start":
        return b""
    project = project_root(payload.cwd)
    settings = load_settings(project)
    if settings.mode == "off":
        return b""
    if settings.mode == "enforce" and supervisor():
        settings = replace(settings, mode="advise")
    try:
        verdict = _guard(host, payload, project, settings, crc32(data), arrived)
    except CorruptStore as error:
        errorlog.record(host, UnstuckError(f"the store was corrupt, and is kept as {error.set_aside()}"))
        verdict = _guard(host, payload, project, settings, crc32(data), arrived)
    reply = reply_to(payload, verdict)
    return msgspec.json.encode(reply) if reply else b""


def _guard(host: str, payload: Payload, project: str, settings: Settings, checksum: int, arrived: float) -> Verdict:
    # Other hooks wait for this transaction, so slow work belongs before or after it.
    with open_store(create=True) as store, store.transaction():
        run = store.run(payload.run_id) or _new_run(store, host, payload, project, settings)
        if run.answered.get(checksum, 0) > arrived:
            return Verdict()  # Installed for both the user and the project, the hook runs twice at once.
        run.updated = time.time()
        live = LiveRun(store, run, settings)
        verdict = _together([_carry_out(live, payload, verdict) for verdict in _judge(live, payload)])
        run.answered = {key: when for key, when in run.answered.items() if when > arrived - _TWIN_SECONDS}
        run.answered[checksum] = time.time()
        live.save()
    if payload.moment == "call":
        markers.sweep()
    if settings.notify and live.escalations and settings.mode != "watch" and not run.supervisor:
        from unstuck.hosts.notify import notify

        notify(settings.notify, run, live.escalations)
    return verdict


def _new_run(store: Store, host: str, payload: Payload, project: str, settings: Settings) -> Run:
    now = time.time()
    store.expire(now)
    parent = store.run(payload.parent) if payload.parent else None
    run = Run(
        id=payload.run_id,
        host=host,
        project=project,
        cwd=parent.cwd if parent and parent.project == project else payload.cwd,
        started=now,
        updated=now,
        parent=payload.parent,
        attended=parent.attended if parent else is_attended(host, payload),
        supervisor=supervisor(),
    )
    store.save_run(run, settings.keep_days)
    return run


def _judge(live: LiveRun, payload: Payload) -> list[Verdict]:
    run, moment = live.run, payload.moment
    if moment == "prompt" or (moment in ("call", "results") and run.phase in ("waiting", "ended")):
        run.phase = "working"
    if moment not in ("stop", "end"):
        live.take_goal()
    verdicts = []
    for event in adapter(run.host).events(payload, run):
        if isinstance(event, Prompt) and run.parent is None:
            run.sent_back, run.halt, run.attended = False, None, is_attended(run.host, payload)
        verdicts.append(live.observe(event))
    if moment == "call":
        return [*verdicts, *_before(live, payload)]
    if moment == "stop":
        return _end_turn(live, verdicts)
    if moment == "end":
        run.phase = "ended"
        return [Verdict(findings=verdict.findings) for verdict in verdicts]
    return [*_reminders(live, payload), *verdicts]


def _reminders(live: LiveRun, payload: Payload) -> list[Verdict]:
    """What the agent has not heard yet, or has lost in a compaction."""
    if live.settings.mode == "watch" or not (live.run.goal_untold or payload.moment == "compaction"):
        return []
    live.run.goal_untold = False
    return [wording.goal_brief(live.run.goal)] if live.run.goal else []


def _before(live: LiveRun, payload: Payload) -> list[Verdict]:
    call = Call(payload.tool_name, payload.args, live.run.cwd)
    halting = live.run.phase == "halting" and live.settings.mode == "enforce"
    verdict = wording.STOP_NOW if halting else live.monitor.before(call)
    if verdict.allowed:
        return [verdict]
    # Most hosts never report a refused call, yet it is a step in their transcripts.
    refused = Step(call.tool, call.args, verdict.message or "", status="rejected", id=payload.tool_use_id)
    live.run.refusals += 1
    return [verdict, live.observe(refused)]


def _end_turn(live: LiveRun, verdicts: list[Verdict]) -> list[Verdict]:
    run = live.run
    verdicts = [*verdicts, live.monitor.end_turn()]
    # Not every host limits how often a report may be sent back, or says truly that it was.
    if run.sent_back or run.halt or run.supervisor:
        verdicts = [wording.unspoken(verdict) for verdict in verdicts]
    if any(verdict.message for verdict in verdicts):
        run.sent_back = True
    elif run.phase != "halted":
        run.phase = "ended" if run.parent else "waiting"
    return verdicts


def _carry_out(live: LiveRun, payload: Payload, verdict: Verdict) -> Verdict:
    """Fits the verdict to what the host can do, and records what is really done."""
    response: Response = "recorded"
    if verdict.halt:
        halts = adapter(live.run.host).HALTS_MID_TURN
        response = live.run.halt = "halted" if halts else "halt-unavailable"
        live.run.phase = "halted" if halts else "halting"
        verdict = wording.halted(verdict) if halts else wording.not_halted(verdict)
    elif not verdict.allowed:
        response = "refused"
    elif verdict.message:
        response = "sent-back" if payload.moment == "stop" else "told"
    live.record(verdict, response)
    return verdict


def _together(verdicts: list[Verdict]) -> Verdict:
    """A hook may see several events, but replies once."""
    return Verdict(
        message="\n\n".join(verdict.message for verdict in verdicts if verdict.message) or None,
        notice="\n".join(verdict.notice for verdict in verdicts if verdict.notice) or None,
        allowed=all(verdict.allowed for verdict in verdicts),
        halt=any(verdict.halt for verdict in verdicts),
    )
